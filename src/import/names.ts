import { maskCredentials } from '../secrets/credentials.js'
import { skipReason } from '../host/listing.js'
import type { Portion } from './split.js'

/** In code points. At four bytes each, a name stays within the 255 that file systems allow. */
const LONGEST = 40
const OPENING_WORDS = 5
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)$/

function slugOf({ title, text }: Portion): string {
  const words =
    // A name outlives the text that it came from, so it takes nothing from a credential.
    maskCredentials((title ?? text).slice(0, 1000))
      .slice(0, 400)
      .replace(/\]\([^)]*\)|['\u2019\p{Default_Ignorable_Code_Point}]/gu, '')
      .normalize('NFKC')
      .toLowerCase()
      .normalize()
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? []
  const whole = [...words.slice(0, title === undefined ? OPENING_WORDS : undefined).join('-')]
  const wordEnd = whole.length > LONGEST ? whole.lastIndexOf('-', LONGEST) : -1
  const slug = whole.slice(0, wordEnd > 0 ? wordEnd : LONGEST).join('') || 'section'
  return WINDOWS_DEVICE.test(slug) || skipReason(`${slug}.md`) ? `${slug}-section` : slug
}

/** A file name for each part. No two are the same to a file system that folds case. */
export function fileNames(parts: readonly Portion[]): string[] {
  const fold = (name: string): string => name.toUpperCase().normalize('NFD')
  const taken = new Set<string>()
  const counts = new Map<string, number>()
  return parts.map(part => {
    const slug = slugOf(part)
    let count = counts.get(fold(slug)) ?? 1
    let name = slug
    while (taken.has(fold(name))) name = `${slug}-${++count}`
    counts.set(fold(slug), count)
    taken.add(fold(name))
    return `${name}.md`
  })
}

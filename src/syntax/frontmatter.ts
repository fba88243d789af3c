import matter from 'gray-matter'
import { fail } from './diagnostic.js'
import { LIMITS } from './limits.js'
import type { Source } from './source.js'
import { entriesOf, type YamlEntry } from './yaml.js'

export interface Frontmatter {
  /** Where the opening fence stands. */
  start: number
  /** The start of the line after the closing fence. */
  end: number
  /** What stands between the fences. */
  yaml: string
  entries(): YamlEntry[]
}

/** gray-matter would pick an engine by this, and its engine for JavaScript is `eval`. */
const LANGUAGE_TAG = /^---(?:[ \t]*[A-Za-z][\w.+#-]*(?<!-)$|[ \t]*[a-z]\w*:|[A-Za-z](?!.*---$))/

/** The start of the first line, from `offset` on, that is not blank. */
export function skipBlankLines(text: string, offset: number): number {
  const ink = /\S/g
  ink.lastIndex = offset
  return ink.test(text) ? Math.max(offset, text.lastIndexOf('\n', ink.lastIndex - 1) + 1) : text.length
}

function restOfLine(text: string, offset: number): string {
  const end = text.indexOf('\n', offset)
  return text.slice(offset, end < 0 ? undefined : end)
}

/** A file's frontmatter, if it opens with a line of "---". */
export function readFrontmatter(source: Source): Frontmatter | undefined {
  const { text } = source
  const start = skipBlankLines(text, 0)
  const reject = (message: string, offset = start, length = 3, code = 'invalid-frontmatter'): never =>
    fail(code, message, { source, offset, length })
  const opening = restOfLine(text, start).trimEnd()
  if (opening !== '---') {
    const message =
      'Nothing may follow the opening "---": frontmatter is YAML and is never run. Remove the rest.'
    return LANGUAGE_TAG.test(opening.slice(0, 2048)) ? reject(message, start, opening.length) : undefined
  }

  // gray-matter copies and hashes all that it is given, and takes quadratic time over a run of blank lines.
  const fence = text.indexOf('\n---', start)
  if (fence < 0) reject('This frontmatter is never closed. Add a line of "---" after its keys.')
  const head = text.slice(start, Math.min(fence + 4, start + LIMITS.frontmatterBytes + 8))
  const blank = head.search(/\n\s{1024}/)
  if (blank >= 0) reject('Frontmatter cannot hold this much blank space. Remove it.', start + blank)
  const { data, matter: yaml } = matter(head, {
    engines: { yaml: block => ({ entries: () => entriesOf(block, { source, offset: start + 3 }) }) },
  })
  if (Buffer.byteLength(yaml) > LIMITS.frontmatterBytes + 1)
    reject('This frontmatter is over the limit of 64 KiB.', start, 3, 'limit-exceeded')
  const close = start + 3 + yaml.length
  const closing = restOfLine(text, close + 1)
  if (closing.trimEnd() !== '---')
    reject('Frontmatter closes with "---" alone on its line.', close + 1, closing.length)
  const end = Math.min(close + closing.length + 2, text.length)
  return { start, end, yaml, entries: data.entries ?? (() => []) }
}

import { SEPARATOR } from '../evaluate/render.js'
import { outlineOf, type OutlineItem } from '../syntax/outline.js'

export interface Portion {
  text: string
  /** Its heading, if it starts with one. */
  title?: string
}

/** In characters. A part over `LARGE` is split again, into parts of at least `SMALL`. */
const LARGE = 4000
const SMALL = 600
const SHORT_PARAGRAPH = 150
/** Keeps a folder well below the limit on files. */
const MOST_PARTS = 40_000

/** A section loses its leading blank lines and trailing white space, so there must be none at a cut. */
function joinsBack(text: string, offset: number): boolean {
  const seam = /(?<=\S\n\n)[^\S\n]*\S/y
  seam.lastIndex = offset
  return seam.test(text)
}

/**
 * Cuts a text into parts that `SEPARATOR` joins back: at the offsets in `seams`, then at the shallowest
 * headings or else between paragraphs. `stuck` holds the headings at which it could not cut.
 */
export function split(text: string, seams: ReadonlySet<number>): { parts: Portion[]; stuck: OutlineItem[] } {
  const blocks = outlineOf(text)
  const parts: Portion[] = []
  const stuck = new Set<OutlineItem>()
  const startOf = (index: number): number =>
    index === 0 ? 0 : (blocks[index]?.offset ?? text.length + SEPARATOR.length)
  const indices = (from: number, to: number): number[] =>
    Array.from({ length: Math.max(0, to - from - 1) }, (_, step) => from + 1 + step)
  const canCut = (index: number): boolean => joinsBack(text, startOf(index))

  /** Where to cut the blocks from `from` up to `to`, using only headings deeper than `depth`. */
  const choose = (from: number, to: number, depth: number): { cuts: number[]; level: number } => {
    const inner = indices(from, to)
    for (let level = depth + 1; level <= 6; level++) {
      const headings = inner.filter(index => blocks[index]!.level === level)
      for (const index of headings) if (!canCut(index)) stuck.add(blocks[index]!)
      const cuts = headings.filter(canCut)
      if (cuts.length > 0) return { cuts, level }
    }
    const byParagraph = depth === 0 || (depth <= 6 && !blocks[from]!.level)
    return {
      cuts: byParagraph ? inner.filter(index => blocks[index]!.isParagraph && canCut(index)) : [],
      level: 7,
    }
  }

  const divide = (from: number, to: number, depth: number): void => {
    const size = startOf(to) - startOf(from)
    const { cuts, level } = depth === 0 || size > LARGE ? choose(from, to, depth) : { cuts: [], level: 7 }
    if (cuts.length === 0) {
      const title = blocks[from]?.level ? blocks[from].title : undefined
      parts.push({ text: text.slice(startOf(from), startOf(to) - SEPARATOR.length), title })
      return
    }
    const wanted = depth > 0 ? SMALL : level > 6 ? Math.min(SHORT_PARAGRAPH, size / 10) : 0
    const least = Math.max(wanted, text.length / MOST_PARTS)
    let start = from
    for (const cut of cuts) {
      // A heading stays with what follows it.
      const isBare = blocks[cut - 1]!.level > 0 && (cut - start === 1 || level > 6)
      if (isBare || startOf(cut) - startOf(start) < least || startOf(to) - startOf(cut) < least) continue
      divide(start, cut, level)
      start = cut
    }
    divide(start, to, level)
  }

  let start = 0
  const atSeams = indices(0, blocks.length).filter(index => seams.has(startOf(index)) && canCut(index))
  for (const end of text === '' ? [] : [...atSeams, blocks.length || 1]) {
    divide(start, end, 0)
    start = end
  }
  return { parts, stuck: [...stuck].sort((a, b) => a.offset - b.offset) }
}

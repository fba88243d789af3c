import type { Chunk } from './counter.js'
import { Memo } from './memo.js'

/** V8 hashes a string of over 16,383 characters by its length alone, so keys stay well below that. */
const MAX_PART = 8192
const MIN_PART = 1024

/** The body lies between a part's first and last safe cut. The tokens outside it depend on the neighbours. */
interface Part {
  head: string
  body: Chunk
  tail: string
  /** What came before `head` last time, and the two as one chunk. It is nearly always the same again. */
  joint?: { seam: string; chunk: Chunk }
}

/**
 * Where the part that begins at `start` ends. A rolling hash of the last 32 characters decides, so the parts
 * after an edit soon fall where they did before it.
 */
function partEnd(text: string, start: number): number {
  const limit = Math.min(text.length, start + MAX_PART)
  let end = Math.min(limit, start + MIN_PART)
  for (let hash = 0; end < limit;) {
    hash = ((hash << 1) + Math.imul(text.charCodeAt(end++), 0x9e3779b1)) | 0
    if (hash >>> 22 === 0) break
  }
  return end
}

/** Tokenizes only the text that it has not seen lately, and the seams around it. */
export class Incremental {
  /** Null for a part with no safe cut. */
  private readonly parts: Memo<Part | null>
  private readonly seams: Memo<Chunk>

  /** `safeCut` is a pattern for a character that ends a word, whatever surrounds the match. */
  constructor(encode: (text: string) => Uint32Array, safeCut: string) {
    const firstCut = new RegExp(safeCut)
    const lastCut = new RegExp(`^[^]*(?:${safeCut})`)
    const chunkOf = (text: string): Chunk => ({ text, ids: encode(text) })
    this.seams = new Memo(chunkOf)
    this.parts = new Memo(text => {
      const first = text.search(firstCut) + 1
      if (first === 0) return null
      const last = lastCut.exec(text)![0].length
      return { head: text.slice(0, first), body: chunkOf(text.slice(first, last)), tail: text.slice(last) }
    })
  }

  chunksOf(pieces: readonly string[]): Chunk[] {
    // Only between texts, so that one larger than the memos does not push out its own start.
    this.parts.sweepIfFull()
    this.seams.sweepIfFull()
    const chunks: Chunk[] = []
    let seam = ''
    const add = (text: string): void => {
      const part = this.parts.get(text)
      if (part) {
        if (part.joint?.seam !== seam) part.joint = { seam, chunk: this.seams.get(seam + part.head) }
        chunks.push(part.joint.chunk, part.body)
      }
      seam = part ? part.tail : seam + text
    }
    for (const piece of pieces) {
      for (let start = 0, end; start < piece.length; start = end) {
        end = piece.length <= MAX_PART ? piece.length : partEnd(piece, start)
        add(piece.slice(start, end))
      }
    }
    if (seam) chunks.push(this.seams.get(seam))
    return chunks
  }

  sweep(): void {
    this.parts.sweep()
    this.seams.sweep()
  }
}

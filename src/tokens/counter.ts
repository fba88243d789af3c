import { utf8 } from './bytes.js'
import type { TokenCounter, TokenDifference } from './token-counter.js'

/** Text that begins and ends between tokens. */
export interface Chunk {
  readonly text: string
  readonly ids: Uint32Array
}

export interface Tokenizer {
  /** Chunks that join to the same text as `pieces`, with the tokens of that text taken whole. */
  chunksOf(pieces: readonly string[]): Chunk[]
  /** The UTF-8 offset in the chunk at which each of its tokens starts. */
  startsOf(chunk: Chunk): number[]
  bytesOf(id: number): Uint8Array
  /** As `Counter.serverIds`, where the special tokens are known. */
  serverIds?(text: string, opening: Opening): ServerIds
  sweep?(): void
}

/** A model's BOS token, and whether a server puts it first. Undefined leaves that to the tokenizer. */
export interface Opening {
  bos?: string
  addsBos?: boolean
}

interface ServerIds {
  ids: ArrayLike<number>
  /** The tokenizer is of the kind on which a server was seen to give the same ids. */
  faithful: boolean
}

/** A report asks several questions about the same few texts. */
const RECENT_TEXTS = 6

/** A position among the tokens of some chunks. */
class TokenCursor {
  private chunk = 0
  private token = 0

  constructor(private readonly chunks: readonly Chunk[]) {}

  /** The tokens left in the current chunk, or undefined at the end of the text. */
  rest(): Uint32Array | undefined {
    for (; this.token === this.chunks[this.chunk]?.ids.length; this.token = 0) this.chunk++
    const ids = this.chunks[this.chunk]?.ids
    return this.token === 0 ? ids : ids?.subarray(this.token)
  }

  skip(tokens: number): void {
    this.token += tokens
  }
}

function sharedLength(a: Uint32Array, b: Uint32Array): number {
  if (a === b) return a.length
  let length = 0
  while (length < a.length && a[length] === b[length]) length++
  return length
}

export class Counter implements TokenCounter {
  private recent: { pieces: readonly string[]; chunks: Chunk[] }[] = []

  constructor(
    readonly name: string,
    private readonly tokenizer: Tokenizer,
  ) {}

  count(pieces: readonly string[]): number {
    return this.chunksOf(pieces).reduce((total, chunk) => total + chunk.ids.length, 0)
  }

  countEach(pieces: readonly string[]): number[] {
    const counts = pieces.map(() => 0)
    let piece = 0
    /** Where the piece ends, in characters from the start of the chunk. */
    let pieceEnd = pieces[0]?.length ?? 0
    for (const chunk of this.chunksOf(pieces)) {
      const { text, ids } = chunk
      const starts = pieceEnd < text.length ? this.tokenizer.startsOf(chunk) : []
      let token = 0
      for (let from = 0, bytes = 0; pieceEnd < text.length; pieceEnd += pieces[++piece]!.length) {
        bytes += utf8(text.slice(from, pieceEnd)).length
        from = pieceEnd
        for (; token < ids.length && starts[token]! < bytes; token++) counts[piece]!++
      }
      counts[piece]! += ids.length - token
      pieceEnd -= text.length
    }
    return counts
  }

  firstDifference(before: readonly string[], after: readonly string[]): TokenDifference {
    const left = new TokenCursor(this.chunksOf(before))
    const right = new TokenCursor(this.chunksOf(after))
    for (let index = 0; ;) {
      const a = left.rest()
      const b = right.rest()
      const shared = a && b ? sharedLength(a, b) : 0
      if (shared === 0) return { index, before: this.firstToken(a), after: this.firstToken(b) }
      left.skip(shared)
      right.skip(shared)
      index += shared
    }
  }

  /** The ids of a whole prompt, in which a special token's spelling is that token. */
  serverIds(text: string, opening: Opening): ServerIds {
    const own = this.tokenizer.serverIds?.(text, opening)
    return own ?? { ids: this.chunksOf([text]).flatMap(({ ids }) => [...ids]), faithful: false }
  }

  sweep(): void {
    // A tokenizer keeps only what it is asked for again, so it must see the next question about each text.
    if (!this.tokenizer.sweep) return
    this.recent = []
    this.tokenizer.sweep()
  }

  private firstToken(ids: Uint32Array | undefined): Uint8Array | null {
    return ids ? this.tokenizer.bytesOf(ids[0]!) : null
  }

  private chunksOf(pieces: readonly string[]): Chunk[] {
    const text = this.recent.find(
      known => known.pieces.length === pieces.length && known.pieces.every((piece, i) => piece === pieces[i]),
    ) ?? { pieces: [...pieces], chunks: this.tokenizer.chunksOf(pieces) }
    this.recent = [text, ...this.recent.filter(known => known !== text)].slice(0, RECENT_TEXTS)
    return text.chunks
  }
}

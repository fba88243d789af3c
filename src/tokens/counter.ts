import type { TokenCounter, TokenDifference } from './token-counter.js'

/** A stretch of text that begins and ends between tokens. */
export interface Run {
  readonly text: string
  readonly ids: Uint32Array
}

export interface Tokenizer {
  /** Runs that join to the same text as `pieces`, with the tokens of that text taken whole. */
  runsOf(pieces: readonly string[]): Run[]
  /** The UTF-8 offset in the run at which each of its tokens starts. */
  startsOf(run: Run): number[]
  bytesOf(id: number): Uint8Array
  sweep?(): void
}

/** A report asks several questions about the same few texts. */
const RECENT_TEXTS = 6

/** A position among the tokens of some runs. */
class Cursor {
  private run = 0
  private token = 0

  constructor(private readonly runs: readonly Run[]) {}

  /** The tokens left in the current run, or undefined at the end of the text. */
  rest(): Uint32Array | undefined {
    for (; this.token === this.runs[this.run]?.ids.length; this.token = 0) this.run++
    const ids = this.runs[this.run]?.ids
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
  private recent: { pieces: readonly string[]; runs: Run[] }[] = []

  constructor(
    readonly name: string,
    private readonly tokenizer: Tokenizer,
  ) {}

  count(pieces: readonly string[]): number {
    return this.runsOf(pieces).reduce((total, run) => total + run.ids.length, 0)
  }

  countEach(pieces: readonly string[]): number[] {
    const counts = pieces.map(() => 0)
    let piece = -1
    let pieceEnd = 0
    const pieceAt = (byte: number): number => {
      while (byte >= pieceEnd && piece < pieces.length - 1) pieceEnd += Buffer.byteLength(pieces[++piece]!)
      return piece
    }
    let offset = 0
    for (const run of this.runsOf(pieces)) {
      const end = offset + Buffer.byteLength(run.text)
      if (end <= pieceEnd) counts[piece]! += run.ids.length
      else for (const start of this.tokenizer.startsOf(run)) counts[pieceAt(offset + start)]!++
      offset = end
    }
    return counts
  }

  firstDifference(before: readonly string[], after: readonly string[]): TokenDifference {
    const left = new Cursor(this.runsOf(before))
    const right = new Cursor(this.runsOf(after))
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

  sweep(): void {
    // A tokenizer keeps only what it is asked for again, so it must see the next question about each text.
    if (!this.tokenizer.sweep) return
    this.recent = []
    this.tokenizer.sweep()
  }

  private firstToken(ids: Uint32Array | undefined): Uint8Array | null {
    return ids ? this.tokenizer.bytesOf(ids[0]!) : null
  }

  private runsOf(pieces: readonly string[]): Run[] {
    const text = this.recent.find(
      known => known.pieces.length === pieces.length && known.pieces.every((piece, i) => piece === pieces[i]),
    ) ?? { pieces: [...pieces], runs: this.tokenizer.runsOf(pieces) }
    this.recent = [text, ...this.recent.filter(known => known !== text)].slice(0, RECENT_TEXTS)
    return text.runs
  }
}

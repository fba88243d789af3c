import { BytePairEncodingCore } from 'gpt-tokenizer/BytePairEncodingCore'
import { Memo } from './memo.js'
import type { RankTable } from './rank-table.js'
import type { Splitter } from './splitter.js'

/** A longer word is merged this many bytes at a time. */
const WINDOW = 1024

/** Private in the library's types. It is bundled, so the version that the tests ran on is the one shipped. */
interface Merger {
  getBpeRankFromBytes(bytes: Uint8Array): number | undefined
  bytePairMerge(bytes: Uint8Array): number[]
}

/** The library's merge, reading `ranks`: filling its own map would take longer than a whole `diff`. */
function mergerOver(ranks: RankTable): Merger {
  const core = new BytePairEncodingCore({ bytePairRankDecoder: [], tokenSplitRegex: /$^/g })
  const merger = core as unknown as Merger
  merger.getBpeRankFromBytes = bytes => ranks.rankOf(bytes, 0, bytes.length)
  return merger
}

/** Text to token ids. A lone surrogate counts as U+FFFD, as it does once sent as UTF-8. */
export class Encoder {
  /** Keyed by the bytes, read as Latin-1. */
  private readonly merged: Memo<number[]>

  constructor(
    private readonly ranks: RankTable,
    private readonly splitter: Splitter,
  ) {
    const merger = mergerOver(ranks)
    this.merged = new Memo(key => merger.bytePairMerge(new Uint8Array(Buffer.from(key, 'latin1'))))
  }

  encode(text: string): Uint32Array {
    const bytes = Buffer.from(text)
    const ids: number[] = []
    let start = 0
    for (const end of this.splitter.wordEnds(bytes)) {
      const rank = this.ranks.rankOf(bytes, start, end)
      if (rank === undefined) this.appendWord(ids, bytes, start, end)
      else ids.push(rank)
      start = end
    }
    return new Uint32Array(ids)
  }

  /**
   * Tokens are a word's encoding exactly when each adjacent pair is the encoding of its own bytes. So a window
   * is merged together with the last few tokens, and with more of them until the first comes out unchanged.
   */
  private appendWord(ids: number[], bytes: Buffer, start: number, end: number): void {
    const first = ids.length
    for (let at = start; at < end; at += WINDOW) {
      for (let overlap = 4; ; overlap *= 2) {
        const kept = Math.max(first, ids.length - overlap)
        let from = at
        for (let index = kept; index < ids.length; index++) from -= this.ranks.sizeOf(ids[index]!)
        this.merged.sweepIfFull()
        const window = this.merged.get(bytes.toString('latin1', from, Math.min(end, at + WINDOW)))
        if (kept > first && window[0] !== ids[kept]) continue
        while (ids.length > kept) ids.pop()
        for (const id of window) ids.push(id)
        break
      }
    }
  }
}

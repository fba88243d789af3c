import { utf8, type Bytes } from './bytes.js'
import { detached, Memo } from './memo.js'
import { NO_RANK, type RankTable } from './rank-table.js'
import type { Splitter } from './splitter.js'

/** Merging takes quadratic time, so a longer word is merged this many bytes at a time. */
const WINDOW = 256
const MAX_WORDS = 65_536

/** Byte-pair encoding: joins the neighbours that make the lowest rank, leftmost first, until none make a token. */
function merge(ranks: RankTable, bytes: Bytes): number[] {
  const { length } = bytes
  // By the byte at which a part starts: where it ends, its rank, and its rank once joined with the next part.
  const ends: number[] = []
  const own: number[] = []
  const joined: number[] = []
  for (let at = 0; at < length; at++) {
    ends.push(at + 1)
    own.push(NO_RANK)
    joined.push(at + 1 < length ? ranks.rankOfPair(bytes, at) : NO_RANK)
  }
  for (;;) {
    let lowest = NO_RANK
    let best = 0
    let before = -1
    for (let at = 0, previous = -1; at < length; previous = at, at = ends[at]!) {
      if (joined[at]! >= lowest) continue
      lowest = joined[at]!
      best = at
      before = previous
    }
    if (lowest === NO_RANK) break
    own[best] = lowest
    const end = (ends[best] = ends[ends[best]!]!)
    joined[best] = end < length ? ranks.rankOf(bytes, best, ends[end]!) : NO_RANK
    if (before >= 0) joined[before] = ranks.rankOf(bytes, before, end)
  }
  const ids: number[] = []
  for (let at = 0; at < length; at = ends[at]!)
    ids.push(own[at] === NO_RANK ? ranks.rankOf(bytes, at, at + 1) : own[at]!)
  return ids
}

/** Text to token ids. A lone surrogate counts as U+FFFD, as it does once sent as UTF-8. */
export class Encoder {
  private readonly words = new Map<string, number | number[]>()
  private readonly windows = new Memo(bytes => merge(this.ranks, bytes))

  constructor(
    private readonly ranks: RankTable,
    private readonly splitter: Splitter,
  ) {}

  encode(text: string): Uint32Array {
    const ids: number[] = []
    if (text) this.splitter.split(text, words => this.append(ids, words))
    return new Uint32Array(ids)
  }

  private append(ids: number[], words: readonly string[]): void {
    // Indexed loops: a short run ends before V8 has optimised this, and until then iterators are slow.
    for (let index = 0; index < words.length; index++) {
      const tokens = this.words.get(words[index]!) ?? this.learn(words[index]!)
      if (typeof tokens === 'number') ids.push(tokens)
      else for (let token = 0; token < tokens.length; token++) ids.push(tokens[token]!)
    }
  }

  private learn(word: string): number | number[] {
    const bytes = utf8(word)
    const rank = this.ranks.rankOf(bytes, 0, bytes.length)
    if (rank === NO_RANK && bytes.length > WINDOW) return this.mergeLong(bytes)
    const tokens = rank === NO_RANK ? merge(this.ranks, bytes) : rank
    if (this.words.size === MAX_WORDS) this.words.clear()
    this.words.set(detached(word), tokens)
    return tokens
  }

  /**
   * Tokens are a word's encoding exactly when each adjacent pair is the encoding of its own bytes. So a window
   * is merged together with the last few tokens, and with more of them until the first comes out unchanged.
   */
  private mergeLong(bytes: Bytes): number[] {
    const ids: number[] = []
    for (let at = 0; at < bytes.length; at += WINDOW) {
      for (let overlap = 4; ; overlap *= 2) {
        const kept = Math.max(0, ids.length - overlap)
        let from = at
        for (let index = kept; index < ids.length; index++) from -= this.ranks.bytesOf(ids[index]!).length
        this.windows.sweepIfFull()
        const window = this.windows.get(bytes.slice(from, at + WINDOW))
        if (kept > 0 && window[0] !== ids[kept]) continue
        while (ids.length > kept) ids.pop()
        for (const id of window) ids.push(id)
        break
      }
    }
    return ids
  }
}

// A vocabulary as a ready-made hash table, so that loading one is a single read. The build runs this file too.
// It is ASCII that needs no escape in a string literal, so one file serves both as a module and as raw data.
// Layout, in numbers of four digits: the token count; where each token's spelling starts, and where the last
// ends; the slots, each a rank plus one, or 0 when free. The spellings follow.
import type { Bytes } from './bytes.js'

/** Above every rank, so that it sorts last. */
export const NO_RANK = 0x1000000

/** The digits are the characters between `"` and `\`. */
const ZERO = 0x23
const BASE = 57
const WIDTH = 4
/** A byte that cannot stand for itself is spelled as two digits, the first counted from this character. */
const ESCAPE = 0x7b
const NEEDS_ESCAPE = /[^ !#-[\]-z]/g

const slotCount = (tokens: number): number => tokens + (tokens >> 1) + 1

/** FNV-1a, cut to 30 bits. */
function hash(bytes: Bytes, start: number, end: number): number {
  let value = 0x811c9dc5 | 0
  for (let at = start; at < end; at++) value = Math.imul(value ^ bytes.charCodeAt(at), 0x01000193)
  return value >>> 2
}

/** `tokens` is indexed by rank. An empty token keeps its rank unused. */
export function packRanks(tokens: readonly Bytes[]): string {
  const digit = (number: number, place: number, zero = ZERO): string =>
    String.fromCharCode(zero + (Math.floor(number / BASE ** place) % BASE))
  const escape = (byte: Bytes): string => digit(byte.charCodeAt(0), 1, ESCAPE) + digit(byte.charCodeAt(0), 0)
  const spellings = tokens.map(token => token.replace(NEEDS_ESCAPE, escape))
  const slots = new Array<number>(slotCount(tokens.length)).fill(0)
  const offsets = [(tokens.length + 2 + slots.length) * WIDTH]
  tokens.forEach((token, rank) => {
    offsets.push(offsets[rank]! + spellings[rank]!.length)
    if (token === '') return
    let slot = hash(token, 0, token.length)
    while (slots[slot % slots.length] !== 0) slot++
    slots[slot % slots.length] = rank + 1
  })
  const numbers = [tokens.length, ...offsets, ...slots]
  return numbers.map(n => digit(n, 3) + digit(n, 2) + digit(n, 1) + digit(n, 0)).join('') + spellings.join('')
}

/** What four zeros add up to, before `ZERO` is taken from each. */
const ZEROS = ZERO * (BASE ** 3 + BASE ** 2 + BASE + 1)

export class RankTable {
  private readonly slots: number
  private readonly firstSlot: number
  /** A rank plus one, for each two bytes that were asked about. */
  private readonly pairs = new Int32Array(0x10000)

  constructor(private readonly data: Uint8Array) {
    this.slots = slotCount(this.numberAt(0))
    this.firstSlot = this.numberAt(0) + 2
  }

  /** The rank of the token spelled by `bytes` from `start` to `end`, or `NO_RANK`. */
  rankOf(bytes: Bytes, start: number, end: number): number {
    const { data, slots, firstSlot } = this
    for (let slot = hash(bytes, start, end); ; slot++) {
      const entry = this.numberAt(firstSlot + (slot % slots))
      if (entry === 0) return NO_RANK
      let from = this.numberAt(entry)
      let at = start
      for (; at < end; at++) {
        const first = data[from++]!
        const byte = first < ESCAPE ? first : (first - ESCAPE) * BASE + data[from++]! - ZERO
        if (byte !== bytes.charCodeAt(at)) break
      }
      if (at === end && from === this.numberAt(entry + 1)) return entry - 1
    }
  }

  /** `rankOf` the two bytes at `at`, which is where every merge begins. */
  rankOfPair(bytes: Bytes, at: number): number {
    const pair = (bytes.charCodeAt(at) << 8) | bytes.charCodeAt(at + 1)
    return (this.pairs[pair] ||= this.rankOf(bytes, at, at + 2) + 1) - 1
  }

  bytesOf(rank: number): number[] {
    const { data } = this
    const bytes: number[] = []
    for (let from = this.numberAt(rank + 1), end = this.numberAt(rank + 2); from < end;) {
      const first = data[from++]!
      bytes.push(first < ESCAPE ? first : (first - ESCAPE) * BASE + data[from++]! - ZERO)
    }
    return bytes
  }

  private numberAt(index: number): number {
    const { data } = this
    const at = index * WIDTH
    return ((data[at]! * BASE + data[at + 1]!) * BASE + data[at + 2]!) * BASE + data[at + 3]! - ZEROS
  }
}

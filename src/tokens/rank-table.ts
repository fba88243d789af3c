// A vocabulary as a ready-made hash table, so that loading one is a single read. The build runs this file too.
// Layout, in little-endian 32-bit words: the token count; where each token's bytes start, and where the last
// ends; the slots, each a rank plus one, or 0 when free. The tokens' bytes follow.

const WORD = 4

const slotCount = (tokens: number): number => tokens + (tokens >> 1) + 1
const slotsStart = (tokens: number): number => (tokens + 2) * WORD

/** FNV-1a, cut to 30 bits. */
function hash(bytes: Uint8Array, start: number, end: number): number {
  let value = 0x811c9dc5 | 0
  for (let at = start; at < end; at++) value = Math.imul(value ^ bytes[at]!, 0x01000193)
  return value >>> 2
}

/** `tokens` is indexed by rank. An empty token keeps its rank unused. */
export function packRanks(tokens: readonly Uint8Array[]): Buffer {
  const slots = slotCount(tokens.length)
  const place = (slot: number): number => slotsStart(tokens.length) + (slot % slots) * WORD
  const index = Buffer.alloc(slotsStart(tokens.length) + slots * WORD)
  index.writeUInt32LE(tokens.length)
  let offset = index.length
  tokens.forEach((token, rank) => {
    index.writeUInt32LE(offset, (rank + 1) * WORD)
    offset += token.length
    if (token.length === 0) return
    let slot = hash(token, 0, token.length)
    while (index.readUInt32LE(place(slot)) !== 0) slot++
    index.writeUInt32LE(rank + 1, place(slot))
  })
  index.writeUInt32LE(offset, (tokens.length + 1) * WORD)
  return Buffer.concat([index, ...tokens])
}

export class RankTable {
  private readonly words: DataView
  private readonly slots: number
  private readonly slotsStart: number

  constructor(private readonly data: Uint8Array) {
    this.words = new DataView(data.buffer, data.byteOffset, data.length)
    const tokens = this.words.getUint32(0, true)
    this.slots = slotCount(tokens)
    this.slotsStart = slotsStart(tokens)
  }

  /** The rank of the token spelled by `bytes` from `start` to `end`, if there is one. */
  rankOf(bytes: Uint8Array, start: number, end: number): number | undefined {
    const { data, words, slots, slotsStart } = this
    for (let slot = hash(bytes, start, end); ; slot++) {
      const rank = words.getUint32(slotsStart + (slot % slots) * WORD, true) - 1
      if (rank < 0) return undefined
      const shift = this.offsetOf(rank) - start
      if (this.offsetOf(rank + 1) !== end + shift) continue
      let at = start
      while (at < end && bytes[at] === data[at + shift]) at++
      if (at === end) return rank
    }
  }

  sizeOf(rank: number): number {
    return this.offsetOf(rank + 1) - this.offsetOf(rank)
  }

  bytesOf(rank: number): Uint8Array {
    return new Uint8Array(this.data.subarray(this.offsetOf(rank), this.offsetOf(rank + 1)))
  }

  private offsetOf(rank: number): number {
    return this.words.getUint32((rank + 1) * WORD, true)
  }
}

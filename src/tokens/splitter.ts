/**
 * A tokenizer's split patterns, rewritten at build time over one-byte stand-ins: characters that the patterns
 * cannot tell apart share one. Such patterns compile quickly, match a run of any length without a backtracking
 * stack, and do not depend on the Unicode version of the running Node.
 */
export interface SplitRules {
  /** Applied in turn. Both the matches and the text between them are kept. */
  patterns: string[]
  /** `[first code point, stand-in]` for each range above ASCII, which stands for itself. */
  ranges: [number, number][]
}

const CODE_POINTS = 0x110000

function utf8Length(lead: number): number {
  return lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4
}

/** Cuts text into words, which no token crosses. */
export class Splitter {
  private readonly patterns: RegExp[]
  private readonly standIns = new Uint8Array(CODE_POINTS)

  constructor({ patterns, ranges }: SplitRules) {
    this.patterns = patterns.map(pattern => new RegExp(pattern, 'g'))
    ranges.forEach((range, index) => this.standIns.fill(range[1], range[0], ranges[index + 1]?.[0]))
  }

  /** Where each word of this valid UTF-8 ends. */
  wordEnds(bytes: Buffer): number[] {
    const text = this.standInsFor(bytes)
    const ends: number[] = []
    this.split(text, 0, 0, ends)
    if (text.length === bytes.length) return ends
    for (let word = 0, character = 0, byte = 0; word < ends.length; word++) {
      for (; character < ends[word]!; character++) byte += utf8Length(bytes[byte]!)
      ends[word] = byte
    }
    return ends
  }

  private standInsFor(bytes: Buffer): string {
    const text = Buffer.allocUnsafe(bytes.length)
    let length = 0
    for (let at = 0; at < bytes.length;) {
      let code = bytes[at++]!
      if (code >= 0x80) {
        const size = utf8Length(code)
        code &= 0x7f >> size
        for (const end = at + size - 1; at < end; at++) code = (code << 6) | (bytes[at]! & 0x3f)
        code = this.standIns[code]!
      }
      text[length++] = code
    }
    return text.toString('latin1', 0, length)
  }

  private split(text: string, offset: number, stage: number, ends: number[]): void {
    const pattern = this.patterns[stage]!
    const isLast = stage === this.patterns.length - 1
    let done = 0
    const cut = (at: number): void => {
      if (at === done) return
      if (isLast) ends.push(offset + at)
      else this.split(text.slice(done, at), offset + done, stage + 1, ends)
      done = at
    }
    for (let match; (match = pattern.exec(text));) {
      cut(match.index)
      cut(pattern.lastIndex)
    }
    cut(text.length)
  }
}

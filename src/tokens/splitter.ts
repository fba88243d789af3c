import { NOT_ASCII } from './bytes.js'

/**
 * A tokenizer's split patterns, rewritten at build time over one-byte stand-ins: characters that the patterns
 * cannot tell apart share one. Such patterns compile quickly, match a run of any length without a backtracking
 * stack, and do not depend on the Unicode version of the running Node.
 */
export interface SplitRules {
  /** Applied in turn. Both the matches and the text between them are kept. */
  patterns: string[]
  /** `first code point × 256 + stand-in` for each range above ASCII, which stands for itself. Ascending. */
  ranges: number[]
}

const ABOVE_ASCII = /[^\0-\x7f]+/g

/** Cuts text into words, which no token crosses. */
export class Splitter {
  private readonly patterns: RegExp[]
  private readonly ranges: number[]

  constructor({ patterns, ranges }: SplitRules) {
    this.patterns = patterns.map(pattern => new RegExp(`(${pattern})`, 'g'))
    this.ranges = ranges
  }

  /** Calls `take` with the words of `text`, some at a time and in order. */
  split(text: string, take: (words: string[]) => void): void {
    if (!NOT_ASCII.test(text)) return this.apply(0, text, take)
    const standIns = text.replace(ABOVE_ASCII, characters => this.standInsFor(characters))
    const hasPairs = standIns.length < text.length
    let end = 0
    const original = ({ length }: string): string => {
      const start = end
      if (!hasPairs) end += length
      else while (length--) end += text.codePointAt(end)! > 0xffff ? 2 : 1
      return text.slice(start, end)
    }
    this.apply(0, standIns, words => take(words.map(original)))
  }

  private standInsFor(characters: string): string {
    const { ranges } = this
    let standIns = ''
    for (const character of characters) {
      const key = character.codePointAt(0)! * 256 + 255
      let low = 0
      for (let high = ranges.length; high - low > 1;) {
        const middle = (low + high) >> 1
        if (ranges[middle]! <= key) low = middle
        else high = middle
      }
      standIns += String.fromCharCode(ranges[low]! & 255)
    }
    return standIns
  }

  private apply(stage: number, text: string, take: (words: string[]) => void): void {
    const pattern = this.patterns[stage]!
    if (stage < this.patterns.length - 1) {
      for (const part of text.split(pattern)) if (part) this.apply(stage + 1, part, take)
      return
    }
    // The last pattern nearly always matches all of the text, and `match` is the quicker.
    const words = text.match(pattern) ?? [text]
    take(words.join('').length === text.length ? words : text.split(pattern).filter(Boolean))
  }
}

import type { ScopeComparison } from '../cache/comparison.js'
import type { PrefixBreak } from '../cache/prefix-break.js'
import { segmentAt, type Segment } from '../cache/segment.js'
import { findCredentials, isSecretName } from '../folder/credentials.js'

export const HIDDEN_TOKEN = '(hidden)'
/** Text shorter than this turns up by chance, so it is not searched for. */
const SHORTEST_NEEDLE = 6
const LEAD_IN = 24

type Range = [start: number, end: number]
type Break = PrefixBreak & Pick<ScopeComparison, 'before' | 'after'>

/** Every place where one of the needles stands, in one pass however many they are. */
function occurrences(text: string, needles: ReadonlySet<string>): Range[] {
  const lengths = new Map<string, Set<number>>()
  for (const needle of needles) {
    const key = needle.slice(0, SHORTEST_NEEDLE)
    if (needle.length >= SHORTEST_NEEDLE) lengths.set(key, (lengths.get(key) ?? new Set()).add(needle.length))
  }
  const found: Range[] = []
  for (let at = 0; lengths.size > 0 && at < text.length; at++) {
    for (const length of lengths.get(text.slice(at, at + SHORTEST_NEEDLE)) ?? [])
      if (needles.has(text.slice(at, at + length))) found.push([at, at + length])
    if (found.at(-1)?.[0] === at) at = found.at(-1)![1] - 1
  }
  return found
}

/** Where the values of variables that are named like secrets stand. */
function namedRanges(segment: Segment | undefined): Range[] {
  return (segment?.stretches?.() ?? []).flatMap(({ variable, start, end }): Range[] =>
    variable && end > start && isSecretName(variable) ? [[start, end]] : [],
  )
}

/** A saved build or a request does not say where values stand, but the text that leads up to one gives it away. */
function oppositeRanges({ text }: Segment, other: Segment | undefined): Range[] {
  const leadIns = new Set(namedRanges(other).map(([at]) => other!.text.slice(Math.max(0, at - LEAD_IN), at)))
  const starts = occurrences(text, leadIns).map(([, end]) => end)
  for (const lead of leadIns)
    if (lead.length < SHORTEST_NEEDLE && text.startsWith(lead)) starts.unshift(lead.length)
  const word = /\S*/y
  return starts.flatMap((start): Range[] => {
    if (start < word.lastIndex) return []
    word.lastIndex = start
    return word.exec(text)![0] ? [[start, word.lastIndex]] : []
  })
}

/** The segments in which the two tokens of a break stand, each with the offset there. */
function segmentsAtBreak({ change, before, after }: Break): { segment?: Segment; within: number }[] {
  if (!change || change.part === 'model') return []
  const { part, offset } = change
  return [before, after].map(compiled => {
    const segments = compiled?.parts[part] ?? []
    const { index, within } = segmentAt(segments, offset)
    return { segment: segments[index], within }
  })
}

/** Keeps what looks like a credential out of a comparison, which is often posted where others can read it. */
export class Masks {
  readonly #ranges = new Map<Segment, Range[]>()
  readonly #credentials = new Map<string, Range[]>()
  readonly #numbers = new Map<string, number>()

  /** Looks at the segments that a report will quote. */
  constructor(comparisons: readonly ScopeComparison[]) {
    for (const comparison of comparisons) {
      const secrets = new Set(
        [comparison.before, comparison.after]
          .flatMap(compiled => Object.entries(compiled?.assembly?.variables ?? {}))
          .flatMap(([name, value]) => (typeof value === 'string' && isSecretName(name) ? [value] : [])),
      )
      const pairs = comparison.changes.map(({ before, after }) => [before, after])
      for (const [before, after] of [...pairs, segmentsAtBreak(comparison).map(({ segment }) => segment)]) {
        if (before) this.#scan(before, after, secrets)
        if (after) this.#scan(after, before, secrets)
      }
    }
  }

  #scan(segment: Segment, other: Segment | undefined, secrets: ReadonlySet<string>): void {
    if (this.#ranges.has(segment)) return
    const { text } = segment
    if (!this.#credentials.has(text)) {
      this.#credentials.set(
        text,
        findCredentials(text).map(({ start, end }) => [start, end]),
      )
    }
    const named = namedRanges(segment)
    const starts = new Set(named.map(([start]) => start))
    const ranges = [
      ...this.#credentials.get(text)!,
      ...named,
      ...occurrences(text, secrets),
      ...oppositeRanges(segment, other).filter(([start]) => !starts.has(start)),
    ]
    this.#ranges.set(
      segment,
      ranges.sort((a, b) => a[0] - b[0] || b[1] - a[1]),
    )
  }

  /** A segment's text with each credential numbered instead, so that a changed one still shows. Line breaks stay. */
  text(segment: Segment): string {
    let shown = ''
    let done = 0
    for (const [start, end] of this.#ranges.get(segment) ?? []) {
      if (end <= done) continue
      const secret = segment.text.slice(Math.max(start, done), end)
      if (!this.#numbers.has(secret)) this.#numbers.set(secret, this.#numbers.size + 1)
      shown += `${segment.text.slice(done, start)}(hidden credential ${this.#numbers.get(secret)})${secret.replace(/[^\n]/g, '')}`
      done = end
    }
    return shown + segment.text.slice(done)
  }

  /** The two tokens of a break, unless either could be part of a credential. */
  tokens(found: Break): [string | null, string | null] {
    const { before = null, after = null } = found.change ?? {}
    const hide = segmentsAtBreak(found).some(({ segment, within }, side) => {
      const reach = [before, after][side]?.length ?? 0
      return this.#ranges
        .get(segment!)
        ?.some(([start, end]) => start <= within + reach && within - reach <= end)
    })
    return hide ? [before && HIDDEN_TOKEN, after && HIDDEN_TOKEN] : [before, after]
  }
}

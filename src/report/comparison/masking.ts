import type { ScopeComparison } from '../../cache/comparison.js'
import type { PrefixBreak } from '../../cache/prefix-break.js'
import type { Rendered } from '../../evaluate/rendered.js'
import { segmentAt, type Segment } from '../../evaluate/segment.js'
import { findCredentials } from '../../secrets/credentials.js'
import { isOpaque, isSecretName, isSecretPath } from '../../secrets/names.js'
import { Memo } from '../../tokens/memo.js'

export const HIDDEN_TOKEN = '(hidden)'
const MOST_SEARCHED = 100

type Hidden = [start: number, end: number]
type Finder = (segment: Segment) => Hidden[]
type ComparedBreak = PrefixBreak & Pick<ScopeComparison, 'before' | 'after'>

/** The given secrets that can be searched for. Hiding a plain word wherever it stands would give it away. */
function searchable({ before, after }: Pick<ComparedBreak, 'before' | 'after'>): string[] {
  return [before, after]
    .flatMap(rendered => Object.entries(rendered?.selection?.values ?? {}))
    .flatMap(([name, value]) =>
      typeof value === 'string' && isSecretName(name) && isOpaque(value) ? value : [],
    )
    .slice(0, MOST_SEARCHED)
}

function occurrences(text: string, secret: string): Hidden[] {
  const found: Hidden[] = []
  for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length))
    found.push([at, at + secret.length])
  return found
}

/** Where the values of variables that are named like secrets stand. */
function namedRanges(segment: Segment, only?: string): Hidden[] {
  return (segment.stretches?.() ?? []).flatMap(({ variable, field = '', start, end }): Hidden[] =>
    variable && end > start && isSecretPath(variable + field) && variable === (only ?? variable)
      ? [[start, end]]
      : [],
  )
}

/** Each line that is not empty, with the parts of `ranges` that lie in it, from its start. */
function linesWith(text: string, ranges: readonly Hidden[]): Map<string, Hidden[]> {
  const lines = new Map<string, Hidden[]>()
  let next = 0
  for (const { 0: line, index: start } of text.matchAll(/[^\n]+/g)) {
    const inLine: Hidden[] = []
    while (ranges[next] && ranges[next]![1] <= start) next++
    for (let at = next; ranges[at] && ranges[at]![0] < start + line.length; at++)
      inLine.push([Math.max(0, ranges[at]![0] - start), Math.min(line.length, ranges[at]![1] - start)])
    if (inLine.length > 0 || !lines.has(line)) lines.set(line, inLine)
  }
  return lines
}

/** A template does, and so does a saved build that lists its secrets. */
function placesValues(segment: Segment): boolean {
  return !!segment.definition?.interpolate || namedRanges(segment).length > 0
}

function segmentsOf({ parts }: Rendered): Segment[] {
  return [...parts.system, ...parts.context, ...parts.messages]
}

/** The lines of these segments, each with where secret variables, or only one, stand in it. */
function linesOf(segments: readonly Segment[], only?: string): Map<string, Hidden[]> {
  const lines = new Map<string, Hidden[]>()
  for (const segment of segments)
    for (const [line, ranges] of linesWith(segment.text, namedRanges(segment, only)))
      if (ranges.length > 0 || !lines.has(line)) lines.set(line, ranges)
  return lines
}

/**
 * A finished text does not say where its values stand, and its sections may since have been renamed or removed.
 * A line that the other version has anywhere is masked as it is there. Any other line may hold an earlier secret,
 * and is hidden, unless twin lines show that each secret is unchanged and the line holds none.
 */
function finishedRanges(own: Rendered | undefined, other: Rendered | undefined): Finder | undefined {
  if (!own || !other || segmentsOf(own).some(placesValues)) return undefined
  const secrets = Object.entries(other.selection?.values ?? {}).filter(([name]) => isSecretName(name))
  const [mine, all] = [segmentsOf(own), segmentsOf(other)]
  const holders = all.filter(segment => namedRanges(segment).length > 0)
  if (secrets.length === 0 && holders.length === 0) return undefined
  const [ownLines, theirs] = [linesOf(mine), linesOf(all)]
  const hasTwins = (name: string): boolean => {
    const lines = [...linesOf(holders, name)].filter(([, ranges]) => ranges.length > 0)
    return lines.length > 0 && lines.every(([line]) => ownLines.has(line))
  }
  const isKnown =
    secrets.length > 0 && secrets.length <= MOST_SEARCHED && secrets.every(([name]) => hasTwins(name))
  const pieces = secrets.flatMap(([, value]) => String(value).split('\n').filter(Boolean))
  const isSafe = (line: string): boolean => isKnown && !pieces.some(piece => line.includes(piece))
  const tools = new Set(own.parts.tools)
  return segment =>
    [...(tools.has(segment) ? '' : segment.text).matchAll(/[^\n]+/g)].flatMap(({ 0: line, index }) =>
      (theirs.get(line) ?? (isSafe(line) ? [] : [[0, line.length]])).map(([start, end]): Hidden => [
        index + start,
        index + end,
      ]),
    )
}

/** The segments in which the two tokens of a break stand, each with the offset there. */
function segmentsAtBreak({ change }: ComparedBreak): { segment?: Segment; within: number }[] {
  return (change?.segments ?? []).map(segments => {
    const { index, within } = segmentAt(segments, change!.offset)
    return { segment: segments[index], within }
  })
}

/** Keeps what looks like a credential out of a comparison, which is often posted where others can read it. */
export class Masks {
  readonly #ranges = new Map<Segment, Hidden[]>()
  readonly #credentials = new Memo(text =>
    findCredentials(text).map(({ start, end }): Hidden => [start, end]),
  )
  readonly #numbers = new Map<string, number>()

  /** Looks at the segments that a report will quote. */
  constructor(comparisons: readonly ScopeComparison[]) {
    for (const comparison of comparisons) {
      const secrets = comparison.changes.length > 0 ? searchable(comparison) : []
      const { before: old, after: now, change, changes } = comparison
      const [inOld, inNew] =
        change || changes.length > 0 ? [finishedRanges(old, now), finishedRanges(now, old)] : []
      const pairs = comparison.changes.map(({ before, after }) => [before, after])
      for (const [before, after] of [...pairs, segmentsAtBreak(comparison).map(({ segment }) => segment)]) {
        if (before) this.#scan(before, secrets, inOld)
        if (after) this.#scan(after, secrets, inNew)
      }
    }
  }

  /** Looks at the whole of one prompt. */
  cover(after: Rendered): this {
    const secrets = searchable({ after })
    for (const segment of Object.values(after.parts).flat()) this.#scan(segment, secrets)
    return this
  }

  #scan(segment: Segment, secrets: readonly string[], inFinished?: Finder): void {
    if (this.#ranges.has(segment)) return
    const { text } = segment
    const ranges = [
      ...this.#credentials.get(text),
      ...namedRanges(segment),
      ...secrets.flatMap(secret => occurrences(text, secret)),
      ...(inFinished?.(segment) ?? []),
    ]
    ranges.sort((a, b) => a[0] - b[0] || b[1] - a[1])
    this.#ranges.set(segment, ranges)
  }

  /** A segment's text with each credential numbered instead, so that a changed one still shows. Line breaks stay. */
  text(segment: Segment): string {
    let shown = ''
    let done = 0
    for (const [start, end] of this.#ranges.get(segment) ?? []) {
      if (end <= done) continue
      const secret = segment.text.slice(Math.max(start, done), end)
      const number = this.#numbers.getOrInsert(secret, this.#numbers.size + 1)
      shown += `${segment.text.slice(done, start)}(hidden credential ${number})${secret.replace(/[^\n]/g, '')}`
      done = end
    }
    return shown + segment.text.slice(done)
  }

  /** The two tokens of a break, unless either could be part of a credential. */
  tokens(found: ComparedBreak): [string | null, string | null] {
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

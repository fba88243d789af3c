import { blockEnds, partOrder, type BlockEnd, type Rendered } from '../evaluate/rendered.js'
import type { PartName, Segment } from '../evaluate/segment.js'
import type { Lifetime } from '../program/lifetime.js'
import type { CacheRules, Marker } from '../providers/types.js'
import type { Span } from '../syntax/source.js'
import { cutBefore, markerCover, simulate, toReuse, type Gauge, type Reuse } from './reuse.js'
import type { Outcome } from './simulator.js'

/** A section, a tool, a message block, or the text under one heading. */
export interface Row {
  part: PartName
  name: string
  /** A heading's depth. */
  level?: number
  /** Those that start in it, the separator before it included. */
  tokens: number
  bytes: number
  at?: Span
  /** Undefined in a captured request, which does not say. */
  changes?: Lifetime
  /** The marker that follows it, with all the tokens that it covers, the provider's framing included. */
  marker?: Marker & { covers: number; belowMinimum: boolean }
}

/** The cost of this prompt over one conversation, with caching against without. */
interface Saving extends Reuse {
  requests: number
  /** Undefined when the provider's prices are not known. */
  fraction?: number
  /** Undefined when its price in dollars is not. */
  dollars?: { cached: number; uncached: number }
}

export interface Breakdown {
  rows: Row[]
  total: number
  /** By each row's own lifetime. Undefined for a captured request. */
  lifetimes?: Record<Lifetime, number>
  saving: Saving
}

/** Where a text may be broken down further. */
export type Outline = (text: string) => { offset: number; level?: number; title: string }[]

const REQUESTS = 10

interface Cut {
  name: string
  level?: number
  text: string
  offset: number
}

function cutsOf({ name, text }: Segment, outline: Outline | undefined): Cut[] {
  const headings = outline?.(text) ?? []
  const starts = headings.map(({ offset, level, title }) => ({ offset, level, name: title }))
  const cuts =
    headings[0]?.offset === 0
      ? starts
      : [{ offset: 0, name: headings[0] ? '(before the first heading)' : name }, ...starts]
  return cuts.map((cut, index) => ({ ...cut, text: text.slice(cut.offset, cuts[index + 1]?.offset) }))
}

function rowsOf(
  rendered: Rendered,
  part: PartName,
  { rules, counter }: Gauge,
  cover: (end: BlockEnd) => number,
  outline?: Outline,
): Row[] {
  const segments = rendered.parts[part]
  const cuts = segments.map(segment => cutsOf(segment, part === 'system' ? outline : undefined))
  const counts = counter.countEach(
    segments.flatMap(({ lead }, index) => [lead, ...cuts[index]!.map(cut => cut.text)]),
  )
  const marked = new Map(
    blockEnds(rendered, rules)
      .filter(each => each.part === part && each.marker)
      .map(each => [each.end, each]),
  )
  let next = 0
  return segments.flatMap((segment, index) => {
    const leadTokens = counts[next++]!
    const rows = cuts[index]!.map(({ name, level, text, offset }, position): Row => ({
      part,
      name,
      level,
      tokens: counts[next++]! + (position === 0 ? leadTokens : 0),
      bytes: Buffer.byteLength(text),
      at: segment.trace(offset).at,
      changes: rendered.request ? undefined : segment.changes,
    }))
    const block = marked.get(index + 1)
    if (block) {
      const covers = cover(block)
      rows.at(-1)!.marker = { ...block.marker, covers, belowMinimum: covers < (rules.minTokens ?? 0) }
    }
    return rows
  })
}

/** The first request writes the cache, and the others read it. */
function savingOf(outcomes: readonly Outcome[], rules: CacheRules): Saving {
  const { inputPrice } = rules
  const [first, next] = outcomes as [Outcome, Outcome]
  const saving = { ...toReuse(outcomes, rules), requests: REQUESTS }
  if (first.paid === undefined || next.paid === undefined) return saving
  const cached = first.paid + (REQUESTS - 1) * (next.paid + first.total - next.total)
  const uncached = REQUESTS * first.total
  const inDollars = (tokens: number): number => (tokens * inputPrice!) / 1e6
  return {
    ...saving,
    fraction: uncached ? 1 - cached / uncached : 0,
    dollars: inputPrice ? { cached: inDollars(cached), uncached: inDollars(uncached) } : undefined,
  }
}

/** Where a prompt's tokens go, and what caching would save. */
export function breakDown(rendered: Rendered, gauge: Gauge, outline?: Outline): Breakdown {
  const { rules } = gauge
  // The next turn sends all of a request again, or a prompt up to the first text that changes every turn.
  const next = rendered.request ? rendered : cutBefore(rendered, rules, ({ prefix }) => prefix === 'turn')
  const outcomes = simulate([rendered, next], gauge)
  const cover = markerCover(rendered, outcomes[0]!)
  const rows = partOrder(rules).flatMap(part => rowsOf(rendered, part, gauge, cover, outline))
  const lifetimes = { never: 0, variant: 0, conversation: 0, turn: 0 }
  let total = 0
  for (const { tokens, changes } of rows) {
    total += tokens
    if (changes) lifetimes[changes] += tokens
  }
  return {
    rows,
    total,
    lifetimes: rendered.request ? undefined : lifetimes,
    saving: savingOf(outcomes, rules),
  }
}

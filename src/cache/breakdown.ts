import type { Lifetime } from '../program/options.js'
import type { Span } from '../syntax/source.js'
import type { TokenCounter } from '../tokens/token-counter.js'
import type { CacheRules, Marker } from '../providers/types.js'
import { blockEnds, partOrder, type Rendered } from '../evaluate/rendered.js'
import { reuseOf, tokensUpTo, type Divergence, type Reuse } from './reuse.js'
import { piecesOf, type PartName, type Segment } from '../evaluate/segment.js'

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
  /** The marker that follows it, with all the tokens that it covers. */
  marker?: Marker & { covers: number; belowMinimum: boolean }
}

/** The cost of this prompt over one conversation, with caching against without. */
export interface Saving extends Reuse {
  requests: number
  /** Undefined when the provider's prices are not known. */
  fraction?: number
}

export interface Breakdown {
  rows: Row[]
  total: number
  /** By each row's own lifetime. Undefined for a captured request. */
  lifetimes?: Record<Lifetime, number>
  saving: Saving
}

/** Where a text may be broken down further. */
export type Outline = (text: string) => { offset: number; level: number; title: string }[]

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
  rules: CacheRules,
  counter: TokenCounter,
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
      const covers = tokensUpTo(rendered, block, rules, counter)
      rows.at(-1)!.marker = { ...block.marker, covers, belowMinimum: covers < (rules.minTokens ?? 0) }
    }
    return rows
  })
}

/** What the next turn reuses: all before the first text that changes every turn, or that follows the history. */
function nextTurn(rendered: Rendered, rules: CacheRules, counter: TokenCounter): Reuse {
  const isVolatile = ({ prefix }: Segment): boolean => prefix === 'turn'
  const part = rules.order.find(name => rendered.parts[name].some(isVolatile)) ?? 'context'
  const end = part === 'context' ? 0 : rendered.parts[part].findIndex(isVolatile)
  const divergence: Divergence = {
    part,
    offset: piecesOf(rendered.parts[part].slice(0, end)).join('').length,
  }
  const shared = tokensUpTo(rendered, { part, end }, rules, counter)
  return reuseOf({ before: rendered, after: rendered, divergence, shared, rules, counter })
}

/** Where a prompt's tokens go, and what caching would save. */
export function breakDown(
  rendered: Rendered,
  rules: CacheRules,
  counter: TokenCounter,
  outline?: Outline,
): Breakdown {
  const rows = partOrder(rules).flatMap(part => rowsOf(rendered, part, rules, counter, outline))
  const lifetimes = { never: 0, conversation: 0, turn: 0 }
  let [total, priced] = [0, 0]
  for (const { part, tokens, changes } of rows) {
    total += tokens
    if (part !== 'messages') priced += tokens
    if (changes) lifetimes[changes] += tokens
  }

  const reuse = nextTurn(rendered, rules, counter)
  const { readPrice, writePrice } = rules
  // The first request writes the cache and the others read it.
  const savedPerToken =
    readPrice === undefined || writePrice === undefined
      ? undefined
      : REQUESTS - writePrice - (REQUESTS - 1) * readPrice
  const fraction =
    savedPerToken === undefined ? undefined : (savedPerToken * reuse.reusable) / (REQUESTS * priced || 1)
  return {
    rows,
    total,
    lifetimes: rendered.request ? undefined : lifetimes,
    saving: { ...reuse, requests: REQUESTS, fraction },
  }
}

import { isUtf8 } from 'node:buffer'
import { namedProvider } from '../providers/rules.js'
import type { CacheRules } from '../providers/types.js'
import { partOrder, type Rendered } from '../evaluate/rendered.js'
import { firstChange, type Cause, type FirstChange } from './first-change.js'
import { deferredTools, simulate, toReuse, type Gauge, type Reuse } from './reuse.js'
import { piecesOf, type PartName, type Segment } from '../evaluate/segment.js'

/** The first change, with its tokens. Another model or provider is a change before all parts. */
export interface TokenChange extends Omit<FirstChange, 'part' | 'cause' | 'section'> {
  part: PartName | 'model'
  cause: Cause | 'model'
  section?: string
  /** Both from 0, within the part. */
  token: number
  byte: number
  /** The two tokens; null past the end. */
  before: string | null
  after: string | null
  /** The part's segments in the two versions, which `offset` counts in. */
  segments?: readonly (readonly Segment[])[]
}

export interface PrefixBreak {
  change: TokenChange | undefined
  /** Over all parts. */
  tokens: { before: number; after: number; shared: number }
  reuse: Reuse
}

interface Measure extends Gauge {
  /** The parts whose segments do not correspond between the two versions. */
  recut?: readonly PartName[]
}

/** A token's text. Bytes that are only part of a character are written as \xNN. */
function tokenText(token: Uint8Array | null): string | null {
  if (!token) return null
  const bytes = Buffer.from(token)
  let text = ''
  for (let at = 0; at < bytes.length;) {
    const length = [1, 2, 3, 4].find(size => isUtf8(bytes.subarray(at, at + size)))
    text += length ? bytes.toString('utf8', at, at + length) : `\\x${bytes[at]!.toString(16).toUpperCase()}`
    at += length ?? 1
  }
  return text
}

function byteOffset(segments: readonly Segment[], offset: number): number {
  let bytes = 0
  for (const piece of piecesOf(segments)) {
    if (offset <= piece.length) return bytes + Buffer.byteLength(piece.slice(0, offset))
    bytes += Buffer.byteLength(piece)
    offset -= piece.length
  }
  return bytes
}

function modelChange(before: Rendered, after: Rendered): TokenChange | undefined {
  const named = ({ options }: Rendered): Record<'model' | 'provider', string | undefined> => ({
    model: options.model,
    provider: namedProvider(options),
  })
  const [old, now] = [named(before), named(after)]
  const key = (['model', 'provider'] as const).find(each => old[each] && now[each] && old[each] !== now[each])
  if (!key) return undefined
  const { at = after.options.locate?.(key), path } = after.request?.model ?? {}
  return {
    part: 'model',
    cause: 'model',
    side: 'after',
    offset: 0,
    token: 0,
    byte: 0,
    before: old[key]!,
    after: now[key]!,
    at,
    path,
  }
}

/** The parts, less the deferred tools, which a provider that can search for them keeps out of the prefix. */
function prefixParts(rendered: Rendered, rules: CacheRules): Rendered['parts'] {
  const deferred = deferredTools(rendered, rules)
  if (deferred.size === 0) return rendered.parts
  const loaded = rendered.parts.tools.filter(({ name }) => !deferred.has(name))
  return { ...rendered.parts, tools: loaded.map((tool, at) => (at > 0 ? tool : { ...tool, lead: '' })) }
}

/** Where the prefix breaks between two versions, in tokens, and what the provider still reuses. */
export function findPrefixBreak(before: Rendered, after: Rendered, measure: Measure): PrefixBreak {
  const { rules, counter, recut } = measure
  const order = partOrder(rules)
  const [old, now] = [prefixParts(before, rules), prefixParts(after, rules)]
  const counts = (parts: Rendered['parts']): number[] =>
    order.map(part => counter.count(piecesOf(parts[part])))
  const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0)
  const oldCounts = counts(old)
  const totals = { before: sum(oldCounts), after: sum(counts(now)) }
  const model = modelChange(before, after)
  if (model) {
    const reuse = {
      verdict: 'miss',
      reusable: 0,
      atLeast: 0,
      atMost: 0,
      earlier: totals.before,
      added: 0,
      why: 'cold',
    } as const
    return { change: model, tokens: { ...totals, shared: 0 }, reuse }
  }

  const found = firstChange(old, now, order, recut)
  let change: TokenChange | undefined
  let shared = totals.before
  if (found) {
    const { part, offset } = found
    const difference = counter.firstDifference(piecesOf(old[part]), piecesOf(now[part]))
    const byte = byteOffset(now[part], offset)
    change = {
      ...found,
      token: difference.index,
      byte,
      segments: [old[part], now[part]],
      before: tokenText(difference.before),
      after: tokenText(difference.after),
    }
    shared = sum(oldCounts.slice(0, order.indexOf(part))) + difference.index
  }
  const reuse = toReuse(simulate([before, after], measure), rules)
  return { change, tokens: { ...totals, shared }, reuse }
}

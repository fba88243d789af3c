// What one call reads from the cache, and why not more.
import type { Behaviour } from '../providers/behaviour.js'
import { sameJson } from '../providers/call.js'
import { UNBOUNDED } from '../providers/framing.js'
import type { Prefix } from '../providers/prefix.js'
import type { CacheRules, CallPart } from '../providers/types.js'
import type { Range, Ruler } from './measure.js'
import type { CacheEntry, PrefixNode, Visit } from './prefix-tree.js'

/** Why a call reads no more than it does. */
export type Limit =
  | 'cold'
  | 'text'
  | 'thinking'
  | 'expired'
  | 'no-marker'
  | 'below-minimum'
  | 'look-back'
  | 'parameter'
  | 'no-cache'

/** A call, laid over the prefixes of earlier ones. */
export interface Match<Tag> {
  rules: CacheRules
  behaviour: Behaviour
  prefix: Prefix
  visit: Visit<Tag>
  /** The nodes of its blocks, of which the first `sharedBlocks` were there before. */
  nodes: readonly PrefixNode<Tag>[]
  sharedBlocks: number
  ruler: Ruler
  /** The tokens in common, those of a block that is only partly the same included. */
  shared: Range
  /** The call that shares the most. */
  previous: Visit<Tag> | undefined
}

export interface Lookup<Tag> {
  read: Range
  /** The entry that was read, and how many blocks it holds. */
  entry?: CacheEntry<Tag>
  blocks?: number
  why?: Limit
  parameter?: string
  idle?: number
}

type Barrier = Pick<Lookup<unknown>, 'why' | 'parameter' | 'idle'>

const MINUTE = 60_000
const OUTLOOKS = ['best', 'low', 'high'] as const

function minimum({ rules, behaviour }: Match<unknown>, outlook: keyof Range): number {
  const { minRange, minTokens } = rules
  if (outlook === 'best') return minTokens ?? behaviour.likelyMinimum ?? 0
  return minRange?.[outlook === 'low' ? 1 : 0] ?? minTokens ?? 0
}

/** What keeps a call from reading a prefix that ends in `part`, if anything does. */
function barrierOf<Tag>(
  { rules, behaviour, visit }: Match<Tag>,
  entry: CacheEntry<Tag>,
  part: CallPart,
  outlook: keyof Range,
): Barrier | undefined {
  const idle = visit.time! - entry.visit.time!
  // Only a marker's lifetime is a limit. An automatic cache may keep an entry for longer.
  const mayLast = outlook === 'high' && !behaviour.promised
  if (idle > entry.minutes * MINUTE && !mayLast) return { why: 'expired', idle }
  const order = [...rules.order, 'messages']
  let index = 0
  for (const parameter in behaviour.settings) {
    const { loses, perhaps, unsure } = behaviour.settings[parameter]!
    const isSame = sameJson(visit.settings[index], entry.visit.settings[index++])
    if (isSame || (unsure && outlook === 'high')) continue
    const from = outlook === 'low' ? (perhaps ?? loses) : loses
    if (from === 'tools' || order.indexOf(part) >= order.indexOf(from)) return { why: 'parameter', parameter }
  }
  return undefined
}

/** The longest stored prefix that one of the call's markers finds. */
function atMarkers<Tag>(match: Match<Tag>): Lookup<Tag> {
  const { nodes, prefix, sharedBlocks, behaviour } = match
  const found: Lookup<Tag> = { read: { low: 0, best: 0, high: 0 } }
  for (const outlook of OUTLOOKS) {
    let lost: Barrier | undefined
    for (let at = sharedBlocks - 1; at >= 0; at--) {
      const { entries, block } = nodes[at]!
      if (!entries) continue
      const tokens = match.ruler.upTo(at + 1)[outlook]
      const entry = entries.find(each => !barrierOf(match, each, block.part, outlook))
      if (tokens < minimum(match, outlook)) lost ??= { why: 'below-minimum' }
      else if (!entry) lost ??= barrierOf(match, entries[0]!, block.part, outlook)
      else if (!prefix.looksAt.has(at))
        lost ??= { why: prefix.writes.some(write => write.at > at) ? 'look-back' : 'no-marker' }
      else {
        found.read[outlook] = Math.min(tokens, behaviour.maxTokens ?? Infinity)
        if (outlook === 'best') Object.assign(found, { entry, blocks: at + 1 })
        break
      }
    }
    if (outlook !== 'best') continue
    const isShort = prefix.writes.length > 0 && match.ruler.upTo(sharedBlocks).best < minimum(match, outlook)
    const isWhole = (found.blocks ?? 0) === sharedBlocks
    Object.assign(found, lost ?? (isWhole ? {} : { why: isShort ? 'below-minimum' : 'no-marker' }))
  }
  if (behaviour.bestEffort && match.shared.high >= minimum(match, 'high')) found.read.high = match.shared.high
  return found
}

/** The longest common prefix that is still there, in whole steps. */
function atSteps<Tag>(match: Match<Tag>): Lookup<Tag> {
  const { nodes, sharedBlocks, behaviour, previous } = match
  const found: Lookup<Tag> = { read: { low: 0, best: 0, high: 0 } }
  for (const outlook of OUTLOOKS) {
    const blocked = (visit: Visit<Tag>, at: number): Barrier | undefined =>
      barrierOf(match, { visit, minutes: visit.minutes }, nodes[at]?.block.part ?? 'messages', outlook)
    let tokens = previous ? match.shared[outlook] : 0
    let lost = previous && blocked(previous, sharedBlocks)
    if (lost) {
      let at = sharedBlocks - 1
      while (at >= 0 && blocked(nodes[at]!.last, at)) at--
      tokens = match.ruler.upTo(at + 1)[outlook]
    }
    // Steps that a provider does not promise are only what it has been seen to do.
    const step = outlook === 'high' && !behaviour.promised ? 1 : behaviour.step
    const read = tokens < minimum(match, outlook) ? 0 : tokens - (tokens % step)
    if (read === 0 && tokens > 0) lost ??= { why: 'below-minimum' }
    found.read[outlook] = read
    if (outlook === 'best') Object.assign(found, lost)
  }
  return found
}

export function lookUp<Tag>(match: Match<Tag>): Lookup<Tag> {
  const { stores, promised } = match.behaviour
  if (stores === 'nothing') return { read: { low: 0, best: 0, high: 0 }, why: 'no-cache' }
  // A history that the provider holds ends at a marker that the body does not show, so all before it is read.
  const isHeld = match.prefix.hidden === 'history'
  const found = stores === 'markers' && !isHeld ? atMarkers(match) : atSteps(match)
  const { read } = found
  if (match.prefix.hidden) read.high = UNBOUNDED
  read.low = promised && !match.prefix.hidden ? Math.min(read.low, read.best) : 0
  read.high = Math.min(Math.max(read.high, read.best), UNBOUNDED)
  return found
}

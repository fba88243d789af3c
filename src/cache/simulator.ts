import { behaviourOf } from '../providers/behaviour.js'
import { blockText, sameJson } from '../providers/call.js'
import { framingOf, weigh, type Framing } from '../providers/framing.js'
import { isReply } from '../providers/history.js'
import { isServerResult, prefixOf } from '../providers/prefix.js'
import type { CacheRules, Call, CallBlock } from '../providers/types.js'
import { commonPrefix } from './first-change.js'
import { lookUp, type Limit, type Lookup, type Match, type Range } from './lookup.js'
import { PrefixNode, shrink, type Visit } from './prefix-tree.js'

export type { Limit }
/** `possible` where the provider promises nothing, or the count is too near a limit to tell. */
export type Verdict = 'hit' | 'miss' | 'possible'

export interface SimulatorOptions {
  /** The tokens of a text, by the rules' tokenizer. It is asked once for each block that is new. */
  count(text: string, rules: CacheRules): number
  /** About how many characters of prefixes to remember. Those used longest ago go first. */
  maxSize?: number
}

/** A request as its server tokenizes it. */
export interface Encoded {
  ids: ArrayLike<number>
  exact: boolean
}

export interface Sending<Tag> {
  /** In milliseconds. Without it, nothing expires. */
  time?: number
  /** Comes back as the `previous` of a later call. */
  tag?: Tag
  /** Takes the place of all estimates, if the last call had it too. */
  encoded?: Encoded
}

/** What a provider does with one call. Counts are in tokens, and include its framing. */
export interface Outcome<Tag = unknown> {
  verdict: Verdict
  total: number
  read: number
  /** The range of `read`. */
  atLeast: number
  atMost: number
  written: number
  /** The cost of the input, in tokens at the plain input price. Undefined when the prices are not known. */
  paid?: number
  /** As the provider reads them, with the tokens up to the end of each. */
  blocks: readonly CallBlock[]
  ends: readonly number[]
  /** What it has in common with any earlier call. */
  sharedBlocks: number
  shared: number
  /** The latest of the calls that share the most. */
  previous?: Tag
  /** That call went on differently after the shared blocks, with `displaced`. */
  diverged: boolean
  displaced?: CallBlock
  /** Why less is read than is shared or, if it is not, why no more is shared. */
  why?: Limit
  /** For `parameter`, its path; for `expired`, the milliseconds since the last use. */
  parameter?: string
  idle?: number
}

/** What a node costs beside its text, in characters. */
const NODE_SIZE = 500
/** How many sets of settings a prefix is remembered under. */
const MOST_ENTRIES = 4

function sizeOf(value: unknown): number {
  if (typeof value !== 'object' || !value) return typeof value === 'string' ? value.length : 8
  let size = 32
  for (const item of Object.values(value)) size += sizeOf(item) + 16
  return size
}

/** Running totals of the nodes' weights. */
function measure(
  nodes: readonly PrefixNode<unknown>[],
  framing: Framing,
  forcesTool: boolean,
): [number[], (count: number, more?: number) => Range] {
  const ends: number[] = []
  let [tokens, afterTools] = [0, 0]
  for (const { block, weight } of nodes) {
    if (block.part === 'tools') afterTools = framing.afterTools + (forcesTool ? framing.forced : 0)
    else if (block.part === 'messages') {
      tokens += afterTools
      afterTools = 0
    }
    ends.push(Math.round((tokens += weight.tokens)))
  }
  const upTo = (count: number, extra = 0): Range => {
    const best = Math.round((ends[count - 1] ?? 0) + extra)
    if (best === 0) return { low: 0, best, high: 0 }
    let [fewer, more] = [0, 0]
    for (let at = 0; at < count; at++) {
      fewer += nodes[at]!.weight.fewer
      more += nodes[at]!.weight.more
    }
    const { under, over, slack } = framing
    const low = Math.max(1, Math.floor((best - fewer) * (1 - under) - slack))
    return { low, best, high: Math.ceil(best * (1 + over) + slack + more) }
  }
  return [ends, upTo]
}

/** Stores what the call's markers end, renews what it read, and gives the bill. */
function settle<Tag>(
  match: Match<Tag>,
  found: Lookup<Tag>,
  ends: readonly number[],
): Pick<Outcome, 'written' | 'paid'> {
  const { rules, behaviour, prefix, nodes, visit } = match
  const total = ends.at(-1) ?? 0
  const read = Math.min(found.read.best, total)
  if (found.entry) found.entry.visit = visit
  let [reached, premium] = [read, 0]
  for (const { at, ttl, minutes } of prefix.writes) {
    const node = nodes[at]!
    const others = node.entries?.filter(entry => !sameJson(entry.visit.settings, visit.settings)) ?? []
    node.entries = [{ visit, minutes }, ...others].slice(0, MOST_ENTRIES)
    const end = Math.min(ends[at]!, behaviour.maxTokens ?? Infinity)
    if (end <= reached || end < (rules.minTokens ?? 0)) continue
    const price = rules.ttls[ttl ?? (Object.keys(rules.ttls)[0] as keyof CacheRules['ttls'])]?.writePrice
    premium += (end - reached) * ((price ?? rules.writePrice ?? NaN) - 1)
    reached = end
  }
  const paid = total + premium - (read && read * (1 - (rules.readPrice ?? NaN)))
  return { written: reached - read, paid: Number.isNaN(paid) ? undefined : paid }
}

/**
 * The prefix caches of any number of providers and models. Send it calls in the order in which they were made.
 * A block that an earlier call had is compared, but never counted or written out again.
 */
export class Simulator<Tag = undefined> {
  readonly #options: SimulatorOptions
  readonly #roots = new Map<string, PrefixNode<Tag>>()
  #encoded: { root: PrefixNode<Tag>; ids: ArrayLike<number>; exact: boolean } | undefined
  #serial = 0
  #size = 0

  constructor(options: SimulatorOptions) {
    this.#options = options
  }

  send(call: Call, rules: CacheRules, { time, tag, encoded }: Sending<Tag> = {}): Outcome<Tag> {
    const behaviour = behaviourOf({ ...rules, host: rules.host ?? call.host }, call.format)
    const framing = framingOf(rules)
    const prefix = prefixOf(call, rules, behaviour)
    const { blocks, settings, minutes, writes } = prefix
    const marked = writes.length > 0
    const visit = { serial: ++this.#serial, time, tag, settings, minutes, length: blocks.length, marked }
    const count = (text: string): number => this.#options.count(text, rules)

    const key = `${rules.provider} ${rules.model}`
    const isCold = !this.#roots.has(key)
    if (isCold) this.#roots.set(key, new PrefixNode(undefined!, true, undefined!, NODE_SIZE, visit))
    const root = this.#roots.get(key)!
    const { nodes, sharedBlocks, others } = this.#place(root, blocks, visit, (block, last) =>
      weigh(block, last, framing, count),
    )
    const fork = nodes[sharedBlocks - 1] ?? root
    const [ends, upTo] = measure(nodes, framing, prefix.forcesTool)

    // Of the ways on from the last shared block, the one that starts most like this call's.
    const next = blocks[sharedBlocks]
    const text = next && others.length > 0 ? blockText(next) : ''
    let [rival, length] = [fork.last.length > sharedBlocks ? others[0] : undefined, 0]
    for (const other of text ? others : []) {
      const isAlike = other.block.part === next!.part && other.block.role === next!.role
      const common = isAlike ? commonPrefix(blockText(other.block), text) : 0
      if (common > length && (rival || behaviour.stores === 'prefix')) [rival, length] = [other, common]
    }
    const previous = isCold ? undefined : (rival ?? fork).last
    const whole = nodes[sharedBlocks]?.weight.tokens ?? 0
    const partly =
      length &&
      (typeof next!.value === 'string' || next!.part === 'tools'
        ? Math.min(whole, framing.text * count(text.slice(0, length)))
        : (whole * length) / text.length)
    // What the provider itself puts first is the same for all.
    let shared = upTo(
      sharedBlocks,
      isCold ? 0 : sharedBlocks === 0 ? Math.max(partly, framing.start) : partly,
    )

    // The earlier call's answer is this one's next message, and may be in the cache too.
    let replied = sharedBlocks
    if (previous?.length === sharedBlocks) while (blocks[replied] && isReply(blocks[replied]!)) replied++
    let known = sharedBlocks
    if (behaviour.stores === 'prefix' && replied > sharedBlocks) shared.high = upTo(replied).high
    else if (behaviour.marksServerResults && previous?.marked) {
      known = Math.max(known, blocks.slice(0, replied).findLastIndex(isServerResult) + 1)
      if (known > sharedBlocks) nodes[known - 1]!.entries = [{ visit: previous, minutes: behaviour.minutes! }]
    }
    if (encoded && this.#encoded?.root === root) shared = sharedIds(this.#encoded, encoded)
    else if (prefix.hidden === 'stored') shared = upTo(sharedBlocks, rules.minTokens)
    this.#encoded = encoded && { root, ...encoded }

    const match = { rules, behaviour, prefix, visit, nodes, sharedBlocks: known, upTo, shared, previous }
    const found = lookUp(match)
    const { low, best, high } = found.read
    const change = rival && (prefix.stripped === sharedBlocks ? 'thinking' : 'text')
    const outcome: Outcome<Tag> = {
      verdict: low > 0 ? 'hit' : high > 0 ? 'possible' : 'miss',
      total: encoded?.ids.length ?? Math.max(ends.at(-1) ?? 0, best),
      read: best,
      atLeast: low,
      atMost: high,
      ...settle(match, found, ends),
      blocks,
      ends,
      sharedBlocks,
      shared: Math.max(shared.best, best),
      previous: previous?.tag,
      diverged: !!rival,
      displaced: rival?.block,
      why: isCold ? 'cold' : change === 'thinking' ? change : (found.why ?? change),
      parameter: found.parameter,
      idle: found.idle,
    }
    root.last = visit
    for (const node of nodes) node.last = visit
    const { maxSize = 64e6 } = this.#options
    if (this.#size > maxSize) this.#size = shrink([...this.#roots.values()], maxSize * 0.75)
    return outcome
  }

  /** Follows the blocks down the tree, and adds the rest. `others` are the ways on that were there at the fork. */
  #place(
    root: PrefixNode<Tag>,
    blocks: readonly CallBlock[],
    visit: Visit<Tag>,
    weightOf: (block: CallBlock, last: CallBlock | undefined) => PrefixNode<Tag>['weight'],
  ): { nodes: PrefixNode<Tag>[]; sharedBlocks: number; others: readonly PrefixNode<Tag>[] } {
    const nodes: PrefixNode<Tag>[] = []
    const opens = (at: number): boolean => blocks[at]!.index !== blocks[at - 1]?.index
    let node = root
    while (nodes.length < blocks.length) {
      const child = node.find(blocks[nodes.length]!, opens(nodes.length))
      if (!child) break
      nodes.push((node = child))
    }
    const [sharedBlocks, others] = [nodes.length, node.recent]
    for (let at = sharedBlocks; at < blocks.length; at++) {
      const block = blocks[at]!
      const size = NODE_SIZE + sizeOf(block.value)
      const child = new PrefixNode(block, opens(at), weightOf(block, blocks[at - 1]), size, visit)
      node.add(child)
      nodes.push((node = child))
      this.#size += size
    }
    return { nodes, sharedBlocks, others }
  }
}

/** A server always evaluates a prompt's last token again. */
function sharedIds(before: Encoded, after: Encoded): Range {
  const most = Math.min(before.ids.length, after.ids.length - 1)
  let best = 0
  while (best < most && before.ids[best] === after.ids[best]) best++
  const error = before.exact && after.exact ? 0 : Math.ceil(best * 0.05)
  return { low: best - error, best, high: best + error }
}

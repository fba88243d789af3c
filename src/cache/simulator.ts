import { behaviourOf } from '../providers/behaviour.js'
import { isServerResult } from '../providers/blocks.js'
import { sameJson } from '../providers/call.js'
import { framingOf, weigh } from '../providers/framing.js'
import { isReply } from '../providers/history.js'
import { prefixOf } from '../providers/prefix.js'
import type { CacheRules, Call, CallBlock } from '../providers/types.js'
import { lookUp, type Limit, type Lookup, type Match } from './lookup.js'
import { likest, Ruler, sharedIds, type Encoded } from './measure.js'
import { PrefixNode, shrink, type Visit } from './prefix-tree.js'

export type { Encoded, Limit }
/** `possible` where the provider promises nothing, or the count is too near a limit to tell. */
export type Verdict = 'hit' | 'miss' | 'possible'

interface SimulatorOptions {
  /** The tokens of a text, by the rules' tokenizer. It is asked once for each block that is new. */
  count(text: string, rules: CacheRules): number
  /** About how many characters of prefixes to remember. Those used longest ago go first. */
  maxSize?: number
}

interface Sending<Tag> {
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
/** And what a call does, with its tag. It is charged to the call's last node. */
const VISIT_SIZE = 1500
/** How many sets of settings a prefix is remembered under. */
const MOST_ENTRIES = 4

function sizeOf(value: unknown): number {
  if (typeof value !== 'object' || !value) return typeof value === 'string' ? value.length : 8
  let size = 32
  if (Array.isArray(value)) for (const item of value) size += sizeOf(item) + 16
  else for (const key in value) size += sizeOf(value[key as keyof object]) + 16
  return size
}

/** Stores what the call's markers end, renews what it read, and gives the bill. */
function settle<Tag>(match: Match<Tag>, found: Lookup<Tag>): Pick<Outcome, 'written' | 'paid'> {
  const { rules, behaviour, prefix, nodes, visit } = match
  const { ends } = match.ruler
  const total = ends.at(-1) ?? 0
  const read = Math.min(found.read.best, total)
  if (found.entry) found.entry.visit = visit
  let [reached, premium] = [read, 0]
  for (const { at, ttl, minutes } of prefix.writes) {
    const node = nodes[at]!
    const others = node.entries?.filter(entry => !sameJson(entry.visit.settings, visit.settings)) ?? []
    // A read renews an entry for as long as it was written for.
    const entry = found.blocks === at + 1 ? found.entry! : { visit, minutes }
    node.entries = [entry, ...others].slice(0, MOST_ENTRIES)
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
  #last: { root: PrefixNode<Tag>; nodes: readonly PrefixNode<Tag>[]; encoded?: Encoded } | undefined
  #serial = 0
  #size = 0

  constructor(options: SimulatorOptions) {
    this.#options = options
  }

  send(call: Call, rules: CacheRules, { time, tag, encoded }: Sending<Tag> = {}): Outcome<Tag> {
    const hosted = call.host && !rules.host ? { ...rules, host: call.host } : rules
    const behaviour = behaviourOf(hosted, call.format)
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
    const ruler = new Ruler(nodes, framing, prefix.forcesTool)
    const { ends } = ruler

    const next = nodes[sharedBlocks]
    const wentOn = fork.last.length > sharedBlocks
    const like = next && (wentOn || behaviour.stores === 'prefix') ? likest(next.block, others) : undefined
    const rival = like?.node ?? (wentOn ? others[0] : undefined)
    const previous = isCold ? undefined : (rival ?? fork).last
    let partly = like?.share ? like.share * next!.weight.tokens : 0
    // Only a cache that can stop inside a block is worth a second count.
    if (
      partly &&
      behaviour.stores === 'prefix' &&
      typeof next!.block.value === 'string' &&
      next!.block.part !== 'tools'
    )
      partly =
        framing.text * count(like!.common) + framing.message * Number(next!.opens || sharedBlocks === 0)
    // What the provider itself puts first is the same for all.
    let shared = ruler.upTo(
      sharedBlocks,
      isCold ? 0 : sharedBlocks === 0 ? Math.max(partly, framing.start) : partly,
    )

    // The earlier call's answer is this one's next message, and may be in the cache too.
    let replied = sharedBlocks
    if (previous?.length === sharedBlocks) while (blocks[replied] && isReply(blocks[replied]!)) replied++
    let known = sharedBlocks
    if (behaviour.stores === 'prefix' && replied > sharedBlocks) shared.high = ruler.upTo(replied).high
    else if (behaviour.marksServerResults && previous?.marked) {
      known = Math.max(known, blocks.slice(0, replied).findLastIndex(isServerResult) + 1)
      if (known > sharedBlocks) nodes[known - 1]!.entries = [{ visit: previous, minutes: behaviour.minutes! }]
    }
    if (encoded && this.#last?.root === root && this.#last.encoded)
      shared = sharedIds(this.#last.encoded, encoded, call.open)
    else if (prefix.hidden === 'stored') shared = ruler.upTo(sharedBlocks, rules.minTokens)
    this.#last = { root, nodes, encoded }

    const match = { rules, behaviour, prefix, visit, nodes, sharedBlocks: known, ruler, shared, previous }
    const found = lookUp(match)
    const { low, best, high } = found.read
    const change = rival && (prefix.stripped === sharedBlocks ? 'thinking' : 'text')
    const outcome: Outcome<Tag> = {
      verdict: low > 0 ? 'hit' : high > 0 ? 'possible' : 'miss',
      total: encoded?.ids.length ?? Math.max(ends.at(-1) ?? 0, best),
      read: best,
      atLeast: low,
      atMost: high,
      ...settle(match, found),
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
    this.#forget()
    return outcome
  }

  #forget(): void {
    const { maxSize = 64e6 } = this.#options
    if (this.#size <= maxSize) return
    this.#size = shrink([...this.#roots.values()], maxSize * 0.75)
    for (const [key, root] of this.#roots) if (root.recent.length === 0) this.#roots.delete(key)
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
      // Tools that follow a changed system text are new to the tree, but most often those of the last call.
      const twin = block.part === 'tools' && this.#last?.root === root ? this.#last.nodes[at] : undefined
      const isTwin =
        twin &&
        sameJson(twin.block.value, block.value) &&
        this.#last!.nodes[at - 1]?.block.part === blocks[at - 1]?.part
      const own = isTwin ? twin.size : NODE_SIZE + sizeOf(block.value)
      const size = at === blocks.length - 1 && !isTwin ? own + VISIT_SIZE : own
      const child = new PrefixNode(
        block,
        opens(at),
        isTwin ? twin.weight : weightOf(block, blocks[at - 1]),
        size,
        visit,
      )
      node.add(child)
      nodes.push((node = child))
      this.#size += size
    }
    return { nodes, sharedBlocks, others }
  }
}

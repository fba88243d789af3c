// Sends a log's calls through the simulator, and judges each.
import { Simulator } from '../cache/simulator.js'
import { continuesHistory } from '../providers/call.js'
import { isReply } from '../providers/history.js'
import type { CacheOptions } from '../providers/options.js'
import { withPrices } from '../providers/prices.js'
import { cacheRules } from '../providers/rules.js'
import type { CacheRules, Call } from '../providers/types.js'
import type { Usage } from '../providers/usage.js'
import { loadCounter } from '../tokens/load.js'
import { billOf, type Bill } from './bill.js'
import { SampledCounter } from './counting.js'
import { CallBlocks, Linker, MOST_REMEMBERED, type LoggedTurn } from './link.js'
import { lossesOf, type Loss } from './losses.js'
import type { LoggedCall } from './read.js'

/** What can be said of one call. */
export interface Judged {
  turn: LoggedTurn
  /** The call that it continues. */
  previous?: LoggedTurn
  usage: Usage
  losses: Loss[]
  bill?: Bill
  /** Why its figures are less than sure. */
  doubts: Doubt[]
}

/**
 * `simulated`: no usage was logged. `silent`: it has no cache figure. `untimed`, `late`: its time is missing, or
 * before that of a call outside the window. `held`: the provider keeps its history. `orphan`: it has a history
 * that no remembered call led up to. `unknown`, `unpriced`: nothing is known of its model's cache, or price.
 */
export type Doubt = 'simulated' | 'silent' | 'untimed' | 'late' | 'held' | 'orphan' | 'unknown' | 'unpriced'

const MOST_MODELS = 1000

/** Where a log does not say whether its count has the cached tokens in it, the body's length does. */
function settled(usage: Usage, estimate: number): Usage {
  const { input, read, written } = usage
  const sum = input + read + written
  const isApart = read + written > input || Math.abs(sum - estimate) < Math.abs(input - estimate)
  return usage.ambiguous && isApart ? { ...usage, input: sum } : usage
}

export class Replay {
  readonly linker = new Linker()
  readonly #counters = new Map<string, SampledCounter>()
  readonly #rules = new Map<string, CacheRules>()
  readonly #simulator = new Simulator<LoggedTurn>({
    count: (text, { tokenizer }) => this.#counters.get(tokenizer)!.count(text),
    maxSize: MOST_REMEMBERED,
  })
  #clock = 0

  /** `cacheOf` gives the figures that override a model's own. */
  constructor(private readonly cacheOf: (call: Call) => CacheOptions | undefined) {}

  async #rulesOf(call: Call): Promise<CacheRules> {
    const { provider, model, host } = call
    const key = `${provider} ${model}`
    let rules = this.#rules.get(key)
    if (rules) return rules
    if (this.#rules.size === MOST_MODELS) this.#rules.clear()
    rules = withPrices(cacheRules({ provider, model, cache: this.cacheOf(call) }))
    this.#rules.set(key, (rules = { ...rules, host: rules.host ?? host }))
    if (!this.#counters.has(rules.tokenizer))
      this.#counters.set(rules.tokenizer, new SampledCounter(await loadCounter(rules.tokenizer)))
    return rules
  }

  /** Give it the calls in the order in which they were made. Undefined for one that is too deep for the stack. */
  async judge(logged: LoggedCall): Promise<Judged | undefined> {
    const rules = await this.#rulesOf(logged.call)
    try {
      return this.#judge(logged, rules)
    } catch (thrown) {
      if (thrown instanceof RangeError) return undefined
      throw thrown
    }
  }

  #judge({ at, call, usage: logged, time: made, size }: LoggedCall, rules: CacheRules): Judged {
    const time = made === undefined ? undefined : (this.#clock = Math.max(this.#clock, made))
    const turn: LoggedTurn = { conversation: { id: 0 }, at, time, rules, length: 0, replied: 0, total: 0 }
    const outcome = this.#simulator.send(call, rules, { time, tag: turn })
    const { total, read, written } = outcome
    const blocks = new CallBlocks(outcome.blocks)
    const usage = logged && settled(logged, total)
    const replied = outcome.blocks.findLastIndex(isReply) + 1
    const { length } = outcome.blocks
    Object.assign(turn, { length, replied, total, input: usage?.input, summed: usage?.summed })

    const link = this.linker.find(blocks, turn, outcome)
    const shared = link?.turn === outcome.previous ? outcome.sharedBlocks : 0
    if (link?.blocks) blocks.adopt(link.blocks, shared, link.here - link.there)
    const losses = lossesOf({ call, turn, blocks, outcome, link, usage })
    this.linker.add(turn, blocks, link, size)

    const figures = usage ?? { input: total, read, written }
    const bill = billOf(figures, losses, outcome.blocks, rules, usage ? undefined : outcome.paid)
    const doubts: Record<Doubt, unknown> = {
      simulated: !usage,
      silent: usage?.silent,
      untimed: made === undefined,
      late: made !== time,
      held: continuesHistory(call),
      orphan: replied > 0 && (link?.here ?? 0) <= blocks.head && !continuesHistory(call),
      unknown: rules.provider === 'unknown' || !rules.modelKnown,
      unpriced: !bill,
    }
    return {
      turn,
      previous: link?.continues ? link.turn : undefined,
      usage: figures,
      losses,
      bill,
      doubts: (Object.keys(doubts) as Doubt[]).filter(doubt => doubts[doubt]),
    }
  }
}

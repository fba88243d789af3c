import type { Rendered } from '../evaluate/rendered.js'
import { piecesOf, type Segment } from '../evaluate/segment.js'
import { byOrder } from '../program/order.js'
import { GLOBAL } from '../program/scope.js'
import { cacheRules } from '../providers/rules.js'
import type { CacheRules } from '../providers/types.js'
import { plural } from '../syntax/numbers.js'
import { loadCounter } from '../tokens/load.js'
import type { TokenCounter } from '../tokens/token-counter.js'
import type { Candidate } from './candidates.js'

/** What faults cost in one scope. The tokenizer loads with the first figure that is asked for. */
export class Cost {
  readonly rules: CacheRules
  #counter?: Promise<TokenCounter>
  #tails?: Promise<number[]>
  #toolsBehind?: Promise<number>

  constructor(private readonly rendered: Rendered) {
    this.rules = cacheRules(rendered.options)
  }

  get counter(): Promise<TokenCounter> {
    return (this.#counter ??= loadCounter(this.rules.tokenizer))
  }

  async count(segments: readonly Segment[]): Promise<number> {
    return (await this.counter).count(piecesOf(segments))
  }

  /** The index of the first segment at or after a section's place, whether or not it is on. */
  indexOf({ section: { name }, order }: Candidate): number {
    const { system } = this.rendered.parts
    let [low, high] = [0, system.length]
    while (low < high) {
      const middle = (low + high) >> 1
      const other = system[middle]!
      if (other.name !== name && byOrder({ name: other.name, order: other.order ?? 0 }, { name, order }) < 0)
        low = middle + 1
      else high = middle
    }
    return low
  }

  /** The tokens of the system prompt from a segment on. */
  async from(index: number): Promise<number> {
    return (await (this.#tails ??= this.#countTails()))[index]!
  }

  /** The tokens of the tools, where the provider reads them after the system prompt. */
  async toolsBehind(): Promise<number> {
    return this.rules.order[0] === 'tools' ? 0 : (this.#toolsBehind ??= this.count(this.rendered.parts.tools))
  }

  /** What a change in a segment keeps from the cache, as a phrase. `extra` is text that is off just now. */
  async missed(index: number, extra: string = ''): Promise<string> {
    const own = extra ? (await this.counter).count([extra]) : 0
    const tokens = own + (await this.from(index)) + (await this.toolsBehind())
    return `up to ${this.figure(tokens)} from here on, and the whole conversation after them`
  }

  /** A token count with its scope, and with the reason if it is only an estimate. */
  figure(tokens: number): string {
    const { scope, standIns } = this.rendered
    const reasons = [
      ...(this.rules.tokenizerExact ? [] : [`${this.rules.tokenizer} stands in for the model's tokenizer`]),
      ...(standIns.length > 0 ? ['examples or placeholders stand in for run-time values'] : []),
    ]
    const where = scope === GLOBAL ? '' : ` in scope "${scope}"`
    const estimate = reasons.length > 0 ? ` (an estimate: ${reasons.join(', and ')})` : ''
    return `${plural(tokens, 'token')}${where}${estimate}`
  }

  async #countTails(): Promise<number[]> {
    const { system } = this.rendered.parts
    const counts = (await this.counter).countEach(piecesOf(system))
    const tails = new Array<number>(system.length + 1).fill(0)
    for (let index = system.length - 1; index >= 0; index--)
      tails[index] = tails[index + 1]! + counts[2 * index]! + counts[2 * index + 1]!
    return tails
  }

  /** The same as `missed`, for a change in the tools. */
  async missedByTools(): Promise<string> {
    const { tools, system } = this.rendered.parts
    const tokens =
      (await this.count(tools)) + (this.rules.order[0] === 'tools' ? await this.count(system) : 0)
    return `up to ${this.figure(tokens)}, and the whole conversation after them`
  }

  /** The same as `missed`, for a section of a folder. */
  missedBy(candidate: Candidate): Promise<string> {
    const index = this.indexOf(candidate)
    const isOn = this.rendered.parts.system[index]?.name === candidate.section.name
    return this.missed(index, isOn ? '' : candidate.section.template.text)
  }
}

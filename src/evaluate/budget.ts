import type { Budget } from '../program/options.js'
import { locatorOf } from '../program/program.js'
import { DEFAULT_PRIORITY } from '../program/section.js'
import type { ProviderOptions } from '../providers/options.js'
import { cacheRules } from '../providers/rules.js'
import { toolLine } from '../providers/tool.js'
import { error, PromptError, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import type { Span } from '../syntax/source.js'
import type { TokenCounter } from '../tokens/token-counter.js'
import type { Draft } from './draft.js'
import { renderEach, SEPARATOR, type Filled } from './render.js'
import { settingScope, type View } from './view.js'

/** What a budget is measured with. `counter` is needed where it limits tokens. */
export interface Scales {
  options: ProviderOptions
  counter?: TokenCounter
}

export function hasBudget({ budget }: View): boolean {
  return budget.maxTokens !== undefined || budget.maxBytes !== undefined
}

interface Limit {
  key: keyof Budget
  most: number
  unit: string
  measure(pieces: readonly string[]): number
}

export function byteLength(pieces: readonly string[]): number {
  return pieces.reduce((sum, text) => sum + new TextEncoder().encode(text).length, 0)
}

function limitsOf({ maxTokens, maxBytes }: Budget, { options, counter }: Scales): Limit[] {
  const limits: Limit[] = []
  if (maxBytes !== undefined)
    limits.push({ key: 'maxBytes', most: maxBytes, unit: 'bytes', measure: byteLength })
  if (maxTokens !== undefined) {
    const unit = `tokens (${cacheRules(options).tokenizerExact ? '' : 'estimated with '}${counter!.name})`
    limits.push({ key: 'maxTokens', most: maxTokens, unit, measure: pieces => counter!.count(pieces) })
  }
  return limits
}

/** The sections that may go, in the order that they do: lowest priority first, later first among equals. */
function dropOrder(sections: readonly Filled[]): Filled[] {
  const priority = ({ place }: Filled): number =>
    !place || place.section.complete ? DEFAULT_PRIORITY : place.section.priority
  return sections
    .filter(section => priority(section) < DEFAULT_PRIORITY)
    .reverse()
    .sort((a, b) => priority(a) - priority(b))
}

function settingSpan({ program, chain }: View, key: keyof Budget): Span | undefined {
  const scope = settingScope(chain, key)
  return locatorOf(program)(...(scope ? ['scopes', scope.name] : []), key)
}

/** How far over the budget, as a share of it, the prompt is after `count` drops. */
interface Probe {
  count: number
  excess: number
}

/** After this many guesses the search halves, which bounds it when length says little about size. */
const MOST_GUESSES = 6

/** Each drop only shrinks the prompt, by about its length, so a few guesses close in on the fewest that fit. */
function fewestDrops(
  candidates: readonly Filled[],
  tooFew: Probe,
  enough: Probe,
  probe: (count: number) => Probe,
): number {
  const dropped = [0]
  for (const { text } of candidates) dropped.push(dropped.at(-1)! + text.length)
  for (let guesses = 0; enough.count - tooFew.count > 1; guesses++) {
    const [low, high] = [dropped[tooFew.count]!, dropped[enough.count]!]
    const needed = low + ((high - low) * tooFew.excess) / (tooFew.excess - enough.excess)
    const guess =
      guesses < MOST_GUESSES
        ? dropped.findIndex(length => length >= needed)
        : (tooFew.count + enough.count) >> 1
    const tried = probe(Math.max(tooFew.count + 1, Math.min(guess, enough.count - 1)))
    if (tried.excess > 0) tooFew = tried
    else enough = tried
  }
  return enough.count
}

/** Drops as few sections as it takes for the system prompt and tools to fit, and lists them in `dropped`. */
export function applyBudget(draft: Draft, view: View, scales: Scales): void {
  const problems: Diagnostic[] = []
  const rendered = renderEach(draft, 'section', problems)
  throwIfErrors(problems)
  const limits = limitsOf(view.budget, scales)
  const tools = draft.tools.flatMap((tool, index) => [index > 0 ? '\n' : '', toolLine(tool)])
  const sections = rendered.filter(section => section.text !== '')
  const candidates = dropOrder(sections)

  const sizesWithout = (count: number): { limit: Limit; size: number }[] => {
    const gone = new Set(candidates.slice(0, count))
    const system: string[] = []
    for (const section of sections)
      if (!gone.has(section)) system.push(system.length ? SEPARATOR : '', section.text)
    return limits.map(limit => ({ limit, size: limit.measure(system) + limit.measure(tools) }))
  }
  const probe = (count: number): Probe => ({
    count,
    excess: Math.max(
      ...sizesWithout(count).map(({ limit, size }) => (size - limit.most) / (limit.most || 1)),
    ),
  })
  const none = probe(0)
  if (none.excess <= 0) return

  const all = probe(candidates.length)
  const over = all.excess > 0 ? sizesWithout(all.count).filter(({ limit, size }) => size > limit.most) : []
  const still = over.map(({ limit, size }) => {
    const after = candidates.length > 0 ? `, even without the ${candidates.length} that may be dropped` : ''
    const message =
      `In scope "${view.environment.scope}" the sections and tools come to ${size} ${limit.unit}${after}; the budget is ${limit.most}. ` +
      `Shorten them, raise ${limit.key}, or give a section a "priority" below 10 so that it may be dropped.`
    return error('budget-exceeded', message, settingSpan(view, limit.key))
  })
  if (still.length > 0) throw new PromptError(still)

  const gone = new Set(candidates.slice(0, fewestDrops(candidates, none, all, probe)))
  draft.sections = draft.sections.filter((_, index) => !gone.has(rendered[index]!))
  draft.dropped = [...gone].map(({ body }) => body.name)
}

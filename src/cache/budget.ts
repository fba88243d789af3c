import { error, PromptError, throwIfErrors, type Diagnostic } from '../core/diagnostic.js'
import { DEFAULT_PRIORITY } from '../core/entry.js'
import type { Budget, ProviderOptions } from '../core/options.js'
import { provenanceOf } from '../core/provenance.js'
import { renderEach, SEPARATOR, type Rendered } from '../core/render.js'
import type { Span } from '../core/source.js'
import type { PromptAssembly } from '../core/types.js'
import { cacheRules } from '../providers/rules.js'
import { loadCounter } from '../tokens/load.js'
import { piecesOf, toolSegments } from './segment.js'

export function hasBudget({ maxTokens, maxBytes }: Budget): boolean {
  return maxTokens !== undefined || maxBytes !== undefined
}

interface Limit {
  key: keyof Budget
  most: number
  unit: string
  measure(pieces: readonly string[]): number
}

async function limitsOf({ maxTokens, maxBytes }: Budget, options: ProviderOptions): Promise<Limit[]> {
  const limits: Limit[] = []
  if (maxBytes !== undefined) {
    const measure = (pieces: readonly string[]): number =>
      pieces.reduce((sum, text) => sum + Buffer.byteLength(text), 0)
    limits.push({ key: 'maxBytes', most: maxBytes, unit: 'bytes', measure })
  }
  if (maxTokens !== undefined) {
    const rules = cacheRules(options)
    const counter = await loadCounter(options.tokenizer ?? rules.tokenizer)
    const unit = `tokens (${rules.tokenizerExact ? '' : 'estimated with '}${counter.name})`
    limits.push({ key: 'maxTokens', most: maxTokens, unit, measure: pieces => counter.count(pieces) })
  }
  return limits
}

/** The sections that may go, in the order that they do: lowest priority first, later first among equals. */
function dropOrder(sections: readonly Rendered[]): Rendered[] {
  const priority = ({ place }: Rendered): number =>
    !place || place.entry.complete ? DEFAULT_PRIORITY : place.entry.priority
  return sections
    .filter(section => priority(section) < DEFAULT_PRIORITY)
    .reverse()
    .sort((a, b) => priority(a) - priority(b))
}

function settingSpan(assembly: PromptAssembly, { key, most }: Limit): Span | undefined {
  const plan = provenanceOf(assembly)?.plan
  if (plan?.budget[key] !== most) return undefined
  const scope = plan.chain.findLast(name => plan.options.scopes?.[name]?.[key] !== undefined)
  return scope ? plan.options.locate?.('scopes', scope, key) : plan.options.locate?.(key)
}

/** Drops as few sections as it takes for the system prompt and tools to fit, and lists them in `dropped`. */
export async function applyBudget(
  assembly: PromptAssembly,
  budget: Budget,
  options: ProviderOptions,
): Promise<void> {
  const problems: Diagnostic[] = []
  const rendered = renderEach(assembly, 'section', problems)
  throwIfErrors(problems)
  const limits = await limitsOf(budget, options)
  const tools = piecesOf(toolSegments(assembly))
  const sections = rendered.filter(section => section.text !== '')
  const candidates = dropOrder(sections)

  const excess = (count: number): { limit: Limit; size: number }[] => {
    const gone = new Set(candidates.slice(0, count))
    const system = sections.flatMap(section => (gone.has(section) ? [] : [SEPARATOR, section.text])).slice(1)
    return limits
      .map(limit => ({ limit, size: limit.measure(system) + limit.measure(tools) }))
      .filter(({ limit, size }) => size > limit.most)
  }
  if (excess(0).length === 0) return

  const still = excess(candidates.length).map(({ limit, size }) => {
    const scope = provenanceOf(assembly)?.plan.scope
    const after = candidates.length > 0 ? `, even without the ${candidates.length} that may be dropped` : ''
    const message =
      `In scope "${scope}" the sections and tools come to ${size} ${limit.unit}${after}; the budget is ${limit.most}. ` +
      `Shorten them, raise ${limit.key}, or give a section a "priority" below 10 so that it may be dropped.`
    return error('budget-exceeded', message, settingSpan(assembly, limit))
  })
  if (still.length > 0) throw new PromptError(still)

  // Each drop only shrinks the prompt, so the fewest that fit can be found by halving.
  let [tooFew, enough] = [0, candidates.length]
  while (enough - tooFew > 1) {
    const middle = (tooFew + enough) >> 1
    if (excess(middle).length > 0) tooFew = middle
    else enough = middle
  }
  const gone = new Set(candidates.slice(0, enough))
  assembly.sections = assembly.sections.filter((_, index) => !gone.has(rendered[index]!))
  assembly.dropped = [...gone].map(section => section.name)
}

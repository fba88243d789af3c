import type { ProviderOptions } from '../providers/options.js'
import { overrideProvider } from '../providers/rules.js'
import { defined } from '../providers/write.js'
import { checkBudget } from './options-check.js'
import type { Budget } from './options.js'
import type { Program } from './program.js'
import type { Variable } from './variable.js'

/** Choices that win over a folder's settings, in every scope. */
export interface Overrides extends ProviderOptions, Budget {}

/** The program under a run's own choices and values. Later values win. */
export function withOverrides(
  program: Program,
  { maxTokens, maxBytes, ...chosen }: Overrides,
  overrides: readonly Variable[] = [],
): Program {
  const budget = defined({ maxTokens, maxBytes })
  checkBudget(budget)
  const { provider, model, tokenizer, chatTemplate, cache } = overrideProvider(program.settings, chosen)
  // A budget that was overridden has no place in the file.
  const places = Object.entries(program.places).filter(
    ([key]) => !Object.keys(budget).some(name => key.endsWith(name)),
  )
  return {
    ...program,
    settings: { ...program.settings, provider, model, tokenizer, chatTemplate, cache, ...budget },
    scopes: program.scopes.map(scope => ({ ...scope, options: { ...scope.options, ...budget } })),
    overrides,
    places: Object.fromEntries(places),
  }
}

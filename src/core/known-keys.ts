// JavaScript passes over a misspelt option in silence, and `onlyTool` would then give an agent every tool.
import { fail } from './diagnostic.js'
import type { Budget, ProviderOptions, SystemPromptOptions } from './options.js'
import { suggest } from './suggest.js'

export const PROVIDER_KEYS = ['provider', 'model', 'tokenizer', 'cache'] satisfies (keyof ProviderOptions)[]
export const BUDGET_KEYS = ['maxTokens', 'maxBytes'] as const satisfies (keyof Budget)[]
const CACHE_KEYS = ['ttl', 'markers', 'minTokens', 'readPrice', 'writePrice']

/** `owner` names what takes the object, and `hint` says where else an option may belong. */
export function checkKeys(
  owner: string,
  given: object | undefined,
  known: readonly string[],
  hint = '',
): void {
  for (const key in given) {
    if (known.includes(key)) continue
    fail('unknown-option', `${owner} has no option "${key}". ${suggest(key, known)} ${hint}`.trimEnd())
  }
  if (known.includes('cache')) checkKeys('"cache"', (given as ProviderOptions | undefined)?.cache, CACHE_KEYS)
}

export function checkRegistryKeys(options: SystemPromptOptions): void {
  const own = ['toolOrder', 'contextHeader', 'variables', 'scopes']
  checkKeys('SystemPrompt', options, [...PROVIDER_KEYS, ...BUDGET_KEYS, ...own])
  for (const [name, scope] of Object.entries(options.scopes ?? {}))
    checkKeys(`The scope "${name}"`, scope, ['onlyTools', 'hideTools', 'context', ...BUDGET_KEYS])
  for (const [name, variable] of Object.entries(options.variables ?? {}))
    checkKeys(`The variable "${name}"`, variable, ['changes', 'example', 'description'])
}

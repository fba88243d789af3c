// JavaScript passes over a misspelt option in silence, and `onlyTool` would then give an agent every tool.
import type { CacheOptions, ProviderOptions } from '../providers/options.js'
import { fail } from '../syntax/diagnostic.js'
import { isRecord } from '../syntax/json.js'
import { nearest, suggest } from '../syntax/suggest.js'
import type { TypeDeclaration, VariableDeclaration } from './declaration.js'
import type { Budget, ScopeOptions, SystemPromptOptions } from './options.js'

/** Every key of a type, so that the compiler keeps a list of them complete. */
export type Keys<T> = Readonly<Record<keyof T, true>>

export const PROVIDER_KEYS: Keys<ProviderOptions> = {
  provider: true,
  model: true,
  tokenizer: true,
  chatTemplate: true,
  cache: true,
}
export const BUDGET_KEYS: Keys<Budget> = { maxTokens: true, maxBytes: true }
const CACHE_KEYS: Keys<CacheOptions> = {
  ttl: true,
  markers: true,
  minTokens: true,
  readPrice: true,
  writePrice: true,
  inputPrice: true,
}
const SCOPE_KEYS: Keys<ScopeOptions> = { onlyTools: true, hideTools: true, context: true, ...BUDGET_KEYS }
const TYPE_KEYS: Keys<TypeDeclaration> = {
  type: true,
  enum: true,
  properties: true,
  required: true,
  items: true,
  default: true,
  optional: true,
  sortBy: true,
  trim: true,
  format: true,
  description: true,
}
const VARIABLE_KEYS: Keys<VariableDeclaration> = { ...TYPE_KEYS, changes: true, example: true }
const REGISTRY_KEYS: Keys<SystemPromptOptions> = {
  ...PROVIDER_KEYS,
  ...BUDGET_KEYS,
  toolOrder: true,
  knownTools: true,
  contextHeader: true,
  variables: true,
  scopes: true,
}

function refuse(owner: string, key: string, known: readonly string[], hint: string = ''): never {
  return fail('unknown-option', `${owner} has no option "${key}". ${suggest(key, known)} ${hint}`.trimEnd())
}

/** Refuses any other key. `owner` names what takes the object, and `hint` says where else an option may belong. */
export function checkKeys(owner: string, given: object | undefined, known: object, hint?: string): void {
  for (const [key, value] of Object.entries(given ?? {})) {
    if (value !== undefined && !Object.hasOwn(known, key)) refuse(owner, key, Object.keys(known), hint)
    if (key === 'cache') checkKeys('"cache"', value, CACHE_KEYS)
  }
}

/** For an object that may have fields of the caller's own: refuses a key one slip from one of ours that is not set. */
export function slipChecker(
  owner: string,
  known: readonly string[],
  synonyms: Record<string, string> = {},
): (given: object) => void {
  const innocent = new Set(known)
  return given => {
    if (!isRecord(given)) fail('unknown-option', `${owner} takes one object, as in { ${known[0]}: "…" }.`)
    const fields = given as Record<string, unknown>
    for (const key in fields) {
      if (innocent.has(key)) continue
      const likely = Object.hasOwn(synonyms, key) ? synonyms[key] : nearest(key, known, 1)
      // A `score` of 3 is not a misspelt `scope`.
      if (likely && fields[likely] === undefined && (likely !== 'scope' || typeof fields[key] !== 'number'))
        refuse(owner, key, [likely])
      if (!likely && innocent.size < 1000) innocent.add(key)
    }
  }
}

export function checkRegistryKeys(options: SystemPromptOptions): void {
  checkKeys('SystemPrompt', options, REGISTRY_KEYS)
  for (const [name, scope] of Object.entries(options.scopes ?? {}))
    checkKeys(`The scope "${name}"`, scope, SCOPE_KEYS)
  for (const [name, variable] of Object.entries(options.variables ?? {}))
    checkTypeKeys(`The variable "${name}"`, variable, VARIABLE_KEYS)
}

function checkTypeKeys(owner: string, declared: TypeDeclaration | undefined, known: object): void {
  checkKeys(owner, declared, known)
  if (declared)
    for (const inner of [declared.items, ...Object.values(declared.properties ?? {})])
      checkTypeKeys(owner, inner, TYPE_KEYS)
}

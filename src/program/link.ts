import { byCodeUnit, type Diagnostic } from '../syntax/diagnostic.js'
import { isRecord } from '../syntax/json.js'
import { MOST_FAULTS } from '../syntax/limits.js'
import type { Span } from '../syntax/source.js'
import { holdsValue, type Locate, type SystemPromptOptions } from './options.js'
import { definitionKey, duplicateName, placeKey, type Definition, type Program } from './program.js'
import { GLOBAL, scopeChain } from './scope.js'

/** Where each setting stands in its file. */
export function placesOfSettings(settings: SystemPromptOptions, locate: Locate): Record<string, Span> {
  const places: Record<string, Span> = {}
  const visit = (value: unknown, path: string[]): void => {
    if (value === undefined) return
    places[placeKey(path)] = locate(...path)!
    if (holdsValue(path)) return
    if (isRecord(value)) for (const [key, inner] of Object.entries(value)) visit(inner, [...path, key])
    if (Array.isArray(value))
      value.forEach((item, index) => (places[placeKey([...path, String(item)])] = locate(...path, index)!))
  }
  visit(settings, [])
  return places
}

/** Gathers definitions by scope into a program. Of two with one name, the second is reported and left out. */
export function link(
  { scopes: options = {}, ...settings }: SystemPromptOptions,
  definitions: readonly Definition[],
  problems: Diagnostic[],
): Program {
  const byScope = new Map([[GLOBAL, new Map<string, Definition>()]])
  const homeOf = (scope: string): Map<string, Definition> => {
    if (!byScope.has(scope))
      for (const name of scopeChain(scope)) byScope.set(name, byScope.get(name) ?? new Map())
    return byScope.get(scope)!
  }
  Object.keys(options).forEach(homeOf)
  const knownTools = new Set(settings.knownTools)
  let clashes = 0
  for (const definition of definitions) {
    const [home, key] = [homeOf(definition.scope), definitionKey(definition)]
    const first = home.get(key)
    if (!first) home.set(key, definition)
    else if (++clashes <= MOST_FAULTS) problems.push(duplicateName(definition, first))
    if (definition.kind === 'tool') knownTools.add(definition.name)
  }
  const scopes = [GLOBAL, ...[...byScope.keys()].slice(1).sort(byCodeUnit)].map(name => ({
    name,
    options: Object.hasOwn(options, name) ? options[name]! : {},
    definitions: [...byScope.get(name)!.values()],
  }))
  return { settings, scopes, overrides: [], knownTools: [...knownTools], places: {} }
}

import { isRecord } from '../syntax/json.js'
import { holdsValue, type SystemPromptOptions } from './options.js'
import { definitionKey, isSection, type Definition, type Program } from './program.js'
import type { Section } from './section.js'

/** One folder's part of a program. */
export interface Layer {
  readonly settings: SystemPromptOptions
  readonly places: Program['places']
  readonly definitions: readonly Definition[]
}

/** How a later layer's list joins an earlier one's, where it does not replace it. */
const UNIONS = ['hideTools', 'knownTools']

function merge(earlier: unknown, later: unknown, path: readonly string[] = []): unknown {
  if (UNIONS.includes(path.at(-1)!) && Array.isArray(earlier) && Array.isArray(later))
    return [...new Set([...earlier, ...later])]
  if (!isRecord(earlier) || !isRecord(later) || holdsValue(path)) return later ?? earlier
  const keys = [...new Set([...Object.keys(earlier), ...Object.keys(later)])]
  const own = (holder: Record<string, unknown>, name: string): unknown =>
    Object.hasOwn(holder, name) ? holder[name] : undefined
  return Object.fromEntries(
    keys.map(name => [name, merge(own(earlier, name), own(later, name), [...path, name])]),
  )
}

/** A tool that an earlier `onlyTools` left out stays out, whatever a later one lists. */
function narrow(earlier: SystemPromptOptions, later: SystemPromptOptions): SystemPromptOptions {
  const scopes = Object.entries(later.scopes ?? {}).map(([name, options]) => {
    const allowed = earlier.scopes?.[name]?.onlyTools
    const refused = (allowed && options.onlyTools?.filter(tool => !allowed.includes(tool))) ?? []
    return [
      name,
      refused.length > 0 ? { ...options, hideTools: [...(options.hideTools ?? []), ...refused] } : options,
    ]
  })
  return { ...later, scopes: Object.fromEntries(scopes) }
}

/** Lays one folder over another. A definition replaces its namesake in the same scope, and inherits its order. */
export function overlay(earlier: Layer, later: Layer): Layer {
  const keyOf = (definition: Definition): string => `${definition.scope} ${definitionKey(definition)}`
  const before = new Map(earlier.definitions.map(each => [keyOf(each), each]))
  const replaced = new Set(later.definitions.map(keyOf))
  const definitions = later.definitions.map(each => {
    const namesake = before.get(keyOf(each)) as Section | undefined
    return namesake && isSection(each) && each.order === undefined
      ? { ...each, order: namesake.order, band: namesake.band }
      : each
  })
  return {
    settings: merge(earlier.settings, narrow(earlier.settings, later.settings)) as SystemPromptOptions,
    places: { ...earlier.places, ...later.places },
    definitions: [...earlier.definitions.filter(each => !replaced.has(keyOf(each))), ...definitions],
  }
}

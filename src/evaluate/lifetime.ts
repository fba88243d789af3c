import type { Kind } from '../program/entry.js'
import { faster, type Lifetime } from '../program/options.js'
import { placesOf, provenanceOf, type Provenance } from './provenance.js'
import type { Filled } from './render.js'
import type { PromptAssembly } from './types.js'

/** The lifetime given when the variable was registered, or else in the settings. */
export function declaredLifetime({ plan }: Pick<Provenance, 'plan'>, name: string): Lifetime | undefined {
  return plan.variables.definitions.get(name)?.changes ?? plan.options.variables?.[name]?.changes
}

/** Undeclared, only a value that still is the one in the folder's own files never changes. */
export function variableLifetime(assembly: PromptAssembly, name: string): Lifetime {
  const provenance = provenanceOf(assembly)
  if (!provenance) return 'conversation'
  const variable = provenance.plan.variables.definitions.get(name)
  const untouched =
    variable?.own && provenance.given?.[name] === undefined && assembly.variables[name] === variable.value
  return declaredLifetime(provenance, name) ?? (untouched ? 'never' : 'conversation')
}

export interface SectionLifetime {
  /** How often the section's own text, or its presence, changes. */
  changes: Lifetime
  /** How often anything up to its end does, counting places that are empty or off just now. */
  prefix: Lifetime
}

/** The lifetimes of `rendered`, which holds all the assembly's sections or contexts, empty ones too. */
export function sectionLifetimes(
  assembly: PromptAssembly,
  kind: Kind,
  rendered: readonly Filled[],
): SectionLifetime[] {
  const provenance = provenanceOf(assembly)
  const places = placesOf(provenance, kind)
  const dropped = new Set(kind === 'section' ? assembly.dropped : [])
  const fastest = (names: readonly string[]): Lifetime =>
    names.reduce<Lifetime>((lifetime, name) => faster(lifetime, variableLifetime(assembly, name)), 'never')

  let prefix = fastest(provenance?.selections[kind].completeGates ?? [])
  let next = 0
  return rendered.map(({ template, place }) => {
    const isFixed = place !== undefined && template.text === place.entry.text
    let changes = faster(fastest(template.variables), fastest(place?.conditions ?? []))
    if (!isFixed) changes = faster(changes, 'conversation')
    if (place?.entry.cacheable === false) changes = 'turn'

    while (next < places.length && places[next] !== place && dropped.has(places[next]!.name)) {
      prefix = faster(prefix, fastest(places[next++]!.gates))
    }
    // Out of place means that a listener added, removed or moved something before here.
    if (place && places[next] === place) next++
    else prefix = faster(prefix, 'conversation')
    if (place !== provenance?.complete) prefix = faster(prefix, fastest(place?.gates ?? []))
    prefix = faster(prefix, changes)
    return { changes, prefix }
  })
}

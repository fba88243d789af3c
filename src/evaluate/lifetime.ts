import { faster, type Lifetime } from '../program/lifetime.js'
import type { Kind } from '../program/section.js'
import { basisOf, placesOf, type Draft } from './draft.js'
import { TOOL_SET } from './filling.js'
import type { Filled } from './render.js'
import { factsOf } from './view.js'

/** Undeclared, only a value that still is the one in the folder's own files never changes. */
export function variableLifetime(draft: Draft, name: string): Lifetime {
  const { environment, given, toolDependence } = basisOf(draft)
  if (name === TOOL_SET) return lifetimeOf(draft, toolDependence)
  const { changes, own } = factsOf(environment, name) ?? {}
  if (changes || !own || given.includes(name)) return changes ?? 'conversation'
  const value = draft.variables[name]
  // A copy of the draft has copies of its lists.
  return own.value === value ||
    (typeof value === 'object' && JSON.stringify(own.value) === JSON.stringify(value))
    ? 'never'
    : 'conversation'
}

/** A test has two outcomes, so a text that only tests a value is one of a few that many conversations share. */
export function lifetimeOf(
  draft: Draft,
  dependence: Iterable<readonly [name: string, isWritten: boolean]>,
): Lifetime {
  let fastest: Lifetime = 'never'
  for (const [name, isWritten] of dependence) {
    const lifetime = variableLifetime(draft, name)
    fastest = faster(fastest, lifetime === 'conversation' && !isWritten ? 'variant' : lifetime)
  }
  return fastest
}

export interface SectionLifetime {
  /** How often the section's own text, or its presence, changes. */
  changes: Lifetime
  /** How often anything up to its end does, counting places that are empty or off just now. */
  prefix: Lifetime
}

/** The lifetimes of `filled`, which holds all the draft's sections or contexts, empty ones too. */
export function sectionLifetimes(draft: Draft, kind: Kind, filled: readonly Filled[]): SectionLifetime[] {
  const basis = basisOf(draft)
  const places = placesOf(basis, kind)
  const dropped = new Set(kind === 'section' ? draft.dropped : [])
  const fastest = (names: readonly string[] | undefined): Lifetime =>
    names?.length
      ? lifetimeOf(
          draft,
          names.map(name => [name, true]),
        )
      : 'never'

  let prefix = fastest(basis.lineups[kind].completeGates)
  let next = 0
  return filled.map(({ body, place, dependence }) => {
    let changes = faster(dependence ? lifetimeOf(draft, dependence) : 'never', fastest(place?.conditions))
    if (body !== place?.section) changes = faster(changes, 'conversation')
    if (place?.section.cacheable === false) changes = 'turn'

    while (next < places.length && places[next] !== place && dropped.has(places[next]!.name))
      prefix = faster(prefix, fastest(places[next++]!.gates))
    // Out of place means that a listener added, removed or moved something before here.
    if (place && places[next] === place) next++
    else prefix = faster(prefix, 'conversation')
    if (!place?.section.complete) prefix = faster(prefix, fastest(place?.gates))
    prefix = faster(prefix, changes)
    return { changes, prefix }
  })
}

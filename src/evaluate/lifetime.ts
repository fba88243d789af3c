import { faster, type Lifetime } from '../program/options.js'
import type { Kind } from '../program/section.js'
import { basisOf, placesOf, type Draft } from './draft.js'
import { TOOL_SET } from './lineup.js'
import type { Filled } from './render.js'
import { factsOf } from './view.js'

/** Undeclared, only a value that still is the one in the folder's own files never changes. */
export function variableLifetime(draft: Draft, name: string): Lifetime {
  const { environment, given, toolsVary } = basisOf(draft)
  if (name === TOOL_SET) return toolsVary ? 'conversation' : 'never'
  const { changes, own } = factsOf(environment, name) ?? {}
  return (
    changes ??
    (own && own.value === draft.variables[name] && !given.includes(name) ? 'never' : 'conversation')
  )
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
  const fastest = (names: readonly string[] = []): Lifetime =>
    names.reduce<Lifetime>((lifetime, name) => faster(lifetime, variableLifetime(draft, name)), 'never')

  let prefix = fastest(basis.lineups[kind].completeGates)
  let next = 0
  return filled.map(({ body, place }) => {
    let changes = faster(
      fastest(body.template.pieces.flatMap(({ variable }) => variable ?? [])),
      fastest(place?.conditions),
    )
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

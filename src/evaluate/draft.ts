import type { Kind, Section } from '../program/section.js'
import type { Values } from '../program/variable.js'
import { fail } from '../syntax/diagnostic.js'
import { lineUp, type Lineup, type Place } from './lineup.js'
import type { Selection } from './select.js'
import type { Given } from './values.js'
import type { Environment } from './view.js'

/** A section or a context before its variables are filled in. */
export interface AssembledSection {
  name: string
  text: string
  /** `false` makes the text literal. */
  interpolate?: boolean
}

/** How a draft came about, which decides its lifetimes. It is plain data, so it survives any copy. */
export interface Basis {
  readonly environment: Environment
  readonly lineups: Readonly<Record<Kind, Lineup>>
  /** The variables that the caller gave. */
  readonly given: readonly string[]
  /** The names of the visible tools. */
  readonly tools: readonly string[]
  /** A function provided some of the tools. */
  readonly toolsVary: boolean
  readonly lenient: boolean
}

/** A selection whose text is not yet rendered. Listeners and the budget work on this. */
export interface Draft {
  sections: AssembledSection[]
  contexts: AssembledSection[]
  variables: Values
  /** The sections left out to meet the budget, in the order in which they went. */
  dropped?: string[]
  /** For this library's own use: pass it on, and do not change it. */
  basis?: Basis
}

/** For a draft that someone made by hand. */
const NO_BASIS: Basis = {
  environment: { scope: 'global', options: {}, variables: {} },
  lineups: { section: lineUp([], Boolean), context: lineUp([], Boolean) },
  given: [],
  tools: [],
  toolsVary: true,
  lenient: false,
}

export function basisOf(draft: Draft): Basis {
  if (Array.isArray(draft?.sections)) return draft.basis ?? NO_BASIS
  return fail(
    'invalid-assembly',
    "This is no assembly. Give the result of `await assemble()`, or a step's `assembly`.",
  )
}

/** The places that a draft's sections, or contexts, hold unless a listener or the budget changed them. */
export function placesOf({ lineups }: Basis, kind: Kind): readonly Place[] {
  const { places, complete } = lineups[kind]
  return complete.length > 0 ? [places[complete[0]!]!] : places
}

/** `textOf` gives the text of a section that a function computes. */
export function draftOf(
  { view, values, tools, lineups, lenient }: Selection,
  given: Given,
  { toolsVary = false, textOf }: { toolsVary?: boolean; textOf?: (section: Section) => string } = {},
): Required<Draft> {
  const toItem = ({ name, section }: Place): AssembledSection => {
    const text = section.computed ? textOf!(section) : section.template.text
    return section.interpolate ? { name, text } : { name, text, interpolate: false }
  }
  const names = Object.keys(given).filter(name => given[name] !== undefined)
  return {
    sections: lineups.section.places.map(toItem),
    contexts: lineups.context.places.map(toItem),
    variables: values,
    dropped: [],
    basis: { environment: view.environment, lineups, given: names, tools: tools.names, toolsVary, lenient },
  }
}

/** What a fresh draft's sections come to if one of them is `complete`. */
export function onlyComplete({ sections, basis }: Required<Draft>): AssembledSection[] | undefined {
  const [index] = basis.lineups.section.complete
  return index === undefined ? undefined : [{ ...sections[index]! }]
}

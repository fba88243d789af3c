import type { Kind, Section } from '../program/section.js'
import type { Values } from '../program/variable.js'
import { copyTool, type ToolSchema } from '../providers/tool.js'
import { fail, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { TOOL_SET, type Dependence } from './filling.js'
import { lineUp, type Lineup, type Place } from './lineup.js'
import { fillingFor, type Selection } from './select.js'
import { renderTool } from './tool-set.js'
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
  readonly knownTools: readonly string[]
  /** What the tools and their descriptions depend on. */
  readonly toolDependence: readonly (readonly [name: string, isWritten: boolean])[]
  readonly lenient: boolean
}

/** A selection whose text is not yet rendered. Listeners and the budget work on this. */
export interface Draft {
  sections: AssembledSection[]
  contexts: AssembledSection[]
  tools: ToolSchema[]
  variables: Values
  /** The sections left out to meet the budget, in the order in which they went. */
  dropped?: string[]
  /** For this library's own use: pass it on, and do not change it. */
  basis?: Basis
}

/** For a draft that someone made by hand. */
const NO_BASIS: Basis = {
  environment: { scope: 'global', options: {}, variables: {}, partials: {}, knownTools: [] },
  lineups: { section: lineUp([], Boolean), context: lineUp([], Boolean) },
  given: [],
  tools: [],
  knownTools: [],
  toolDependence: [['', true]],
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

/** The visible tools as they are sent. `dependence` notes what their descriptions depend on. */
export function renderTools(
  selection: Selection,
  problems: Diagnostic[],
  dependence?: Dependence,
): ToolSchema[] {
  const filling = fillingFor(selection, problems, dependence)
  return selection.tools.visible.map(tool => renderTool(tool, filling))
}

export interface DraftOptions {
  given: Given
  /** Gives the text of a section that a function computes. */
  textOf?: (section: Section) => string
  /** Where the problems of tools' descriptions go. Without it, they are filled in only if the tools are read. */
  problems?: Diagnostic[]
}

export function draftOf(selection: Selection, { given, textOf, problems }: DraftOptions): Required<Draft> {
  const { view, values, tools, lineups, lenient } = selection
  const toItem = ({ name, section }: Place): AssembledSection => {
    const text = section.computed ? textOf!(section) : section.template.text
    return section.interpolate ? { name, text } : { name, text, interpolate: false }
  }
  const dependence = new Map(selection.toolDependence)
  const schemas = problems && renderTools(selection, problems, dependence)
  dependence.delete(TOOL_SET)
  const toSend = (found: Diagnostic[] = []): ToolSchema[] => {
    const rendered = schemas ?? renderTools(selection, found)
    throwIfErrors(found)
    return rendered.map(copyTool)
  }
  let copies: ToolSchema[] | undefined
  return {
    sections: lineups.section.places.map(toItem),
    contexts: lineups.context.places.map(toItem),
    variables: values,
    dropped: [],
    basis: {
      environment: view.environment,
      lineups,
      given: Object.keys(given).filter(name => given[name] !== undefined),
      tools: tools.names,
      knownTools: tools.known,
      toolDependence: [...dependence],
      lenient,
    },
    // Copying the tools is most of a draft's cost, and rendering seldom looks at them.
    get tools() {
      return (copies ??= toSend())
    },
    set tools(replacement) {
      copies = replacement
    },
  }
}

/** What a fresh draft's sections come to if one of them is `complete`. */
export function onlyComplete({ sections, basis }: Required<Draft>): AssembledSection[] | undefined {
  const [index] = basis.lineups.section.complete
  return index === undefined ? undefined : [{ ...sections[index]! }]
}

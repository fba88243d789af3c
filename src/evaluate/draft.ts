import type { Kind, Section } from '../program/section.js'
import type { Values } from '../program/variable.js'
import { copyTool, type ToolSchema } from '../providers/tool.js'
import { fail, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { CarriedBasis, type Basis } from './basis.js'
import { TOOL_SET, type Dependence } from './filling.js'
import type { Place } from './lineup.js'
import { fillingFor, type Selection } from './select.js'
import { renderTool } from './tool-set.js'
import type { Given } from './values.js'

/** A section or a context before its variables are filled in. */
export interface AssembledSection {
  name: string
  text: string
  /** `false` makes the text literal. */
  interpolate?: boolean
}

/** A selection whose text is not yet rendered. Listeners and the budget work on this. */
export interface Draft {
  sections: AssembledSection[]
  contexts: AssembledSection[]
  tools: ToolSchema[]
  variables: Values
  /** The sections left out to meet the budget, in the order in which they went. */
  dropped?: string[]
  /** The lifetimes and settings that belong to it, in a form of the library's own. Copy it along with the rest. */
  basis?: { readonly json: string }
}

export function basisOf(draft: Draft): Basis {
  if (Array.isArray(draft?.sections)) return CarriedBasis.open(draft.basis)
  return fail(
    'invalid-assembly',
    "This is no assembly. Give the result of `await assemble()`, or a step's `assembly`.",
  )
}

/** The places that a draft's sections, or contexts, hold unless a listener or the budget changed them. */
export function placesOf({ lineups }: Pick<Basis, 'lineups'>, kind: Kind): readonly Place[] {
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
  const dependence =
    problems && tools.visible.some(({ texts }) => texts.length > 0)
      ? new Map(selection.toolDependence)
      : undefined
  const filled = dependence && renderTools(selection, problems!, dependence)
  dependence?.delete(TOOL_SET)
  const copyTools = (found: Diagnostic[] = []): ToolSchema[] => {
    const schemas = filled ?? renderTools(selection, found)
    throwIfErrors(found)
    return schemas.map(copyTool)
  }
  const basis: Basis = {
    environment: view.environment,
    lineups,
    given: Object.keys(given).filter(name => given[name] !== undefined),
    tools: tools.names,
    knownTools: tools.known,
    toolDependence: [...(dependence ?? selection.toolDependence)],
    lenient,
  }
  const draft = {
    sections: lineups.section.places.map(toItem),
    contexts: lineups.context.places.map(toItem),
    variables: values,
    dropped: [],
    basis: new CarriedBasis(basis, copyTools),
  }
  return Object.defineProperty(draft, 'tools', CarriedBasis.lazyTools) as typeof draft & {
    tools: ToolSchema[]
  }
}

/** What a fresh draft's sections come to if one of them is `complete`. */
export function onlyComplete(draft: Draft): AssembledSection[] | undefined {
  const [index] = basisOf(draft).lineups.section.complete
  return index === undefined ? undefined : [{ ...draft.sections[index]! }]
}

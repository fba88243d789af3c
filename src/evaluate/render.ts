import type { Body } from '../program/body.js'
import type { Kind, Section } from '../program/section.js'
import type { Values } from '../program/variable.js'
import type { ToolSchema } from '../providers/tool.js'
import { fail, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { memo } from '../syntax/memo.js'
import { parseTemplate } from '../syntax/template.js'
import { basisOf, placesOf, type AssembledSection, type Draft } from './draft.js'
import { fill } from './fill.js'
import type { Dependence, Filling } from './filling.js'
import type { Lineup, Place } from './lineup.js'
import { checkRenderedSize } from './writer.js'

export const SEPARATOR = '\n\n'
const DEFAULT_CONTEXT_HEADER = 'Runtime context as of now. It replaces any earlier runtime context.'

/** One of a draft's sections, rendered. */
export interface Filled {
  /** Empty when the section is left out. */
  readonly text: string
  /** The section itself, unless a function or a listener gave the text. */
  readonly body: Body
  /** Undefined for a section that a listener added. */
  readonly place: Place | undefined
  readonly dependence: Dependence | undefined
}

const placesByName = memo(({ places }: Lineup) => new Map(places.map(place => [place.name, place])))
/** A function or a listener mostly gives the same text again, which then needs no second scan. */
const lastBodies = memo<Section, { body?: Body; interpolate?: boolean }>(() => ({}))

function bodyOf(item: AssembledSection, section: Section | undefined): Body {
  // A listener that rebuilds a literal section as { name, text } does not mean to make it a template.
  const { name, text, interpolate = section?.interpolate ?? true } = item
  if (section?.template.text === text && section.interpolate === interpolate && !section.computed)
    return section
  if (typeof text !== 'string') fail('invalid-section', `The text of "${name}" must be a string.`)
  const last = section ? lastBodies(section) : {}
  if (last.body?.template.text === text && last.interpolate === interpolate) return last.body
  last.interpolate = interpolate
  return (last.body = { name, template: parseTemplate(text, interpolate) })
}

/** The items of `@tools`. */
export function listTools(tools: readonly ToolSchema[]): object[] {
  return tools.map(({ name, description = '' }) => ({ name, description }))
}

export function fillingOf(draft: Draft, problems: Diagnostic[]): Filling {
  const { environment, tools, knownTools, lenient } = basisOf(draft)
  const toolList = (): object[] => listTools(draft.tools)
  return {
    environment,
    values: draft.variables,
    tools,
    knownTools,
    toolList,
    lenient,
    problems,
    steps: 0,
    readsTools: false,
    dependence: undefined,
  }
}

function itemsOf(draft: Draft, kind: Kind): AssembledSection[] {
  return kind === 'section' ? draft.sections : draft.contexts
}

/** Calls `take` with each of a draft's sections, or contexts, as a template. */
function eachBody(draft: Draft, kind: Kind, take: (body: Body, place: Place | undefined) => void): void {
  const basis = basisOf(draft)
  const places = placesOf(basis, kind)
  itemsOf(draft, kind).forEach((item, index) => {
    const place =
      places[index]?.name === item.name ? places[index] : placesByName(basis.lineups[kind]).get(item.name)
    take(bodyOf(item, place?.section), place)
  })
}

/** Renders each of a draft's sections, or contexts. One with a problem comes back empty. */
export function renderEach(draft: Draft, kind: Kind, problems: Diagnostic[]): Filled[] {
  const filling = fillingOf(draft, problems)
  const filled: Filled[] = []
  let size = 0
  eachBody(draft, kind, (body, place) => {
    const dependence = (filling.dependence = body.template.plain ? undefined : new Map())
    const text = fill(body, filling)
    checkRenderedSize((size += text.length))
    filled.push({ text, body, place, dependence })
  })
  return filled
}

/** What a draft was last rendered from, and to. Most steps of a loop change nothing, and are spared a new copy of the prompt. */
const lastRenderings = memo<Lineup, { inputs: unknown[]; text?: string }>(() => ({ inputs: [] }))

/** Whether a draft is what `inputs` holds, which from now on it is. A list or an object may have changed inside. */
function isUnchanged(items: readonly AssembledSection[], values: Values, inputs: unknown[]): boolean {
  let [count, same] = [0, true]
  const compare = (input: unknown): void => {
    same &&= inputs[count] === input && typeof input !== 'object'
    inputs[count++] = input
  }
  for (const { name, text, interpolate } of items) {
    compare(name)
    compare(text)
    compare(interpolate)
  }
  for (const name of Object.getOwnPropertyNames(values)) {
    compare(name)
    compare(values[name])
  }
  return inputs.splice(count).length === 0 && same
}

/** The texts that are not empty, joined by one blank line. Throws a `PromptError`. */
export function joinFilled(filling: Filling, forEach: (take: (body: Body) => void) => void): string {
  let joined = ''
  forEach(body => {
    const text = fill(body, filling)
    checkRenderedSize(joined.length + text.length)
    if (text) joined = joined ? joined + SEPARATOR + text : text
  })
  throwIfErrors(filling.problems)
  return joined
}

function renderJoined(draft: Draft, kind: Kind): string {
  const last = lastRenderings(basisOf(draft).lineups[kind])
  const items = itemsOf(draft, kind)
  if (items.length === 0) return ''
  if (isUnchanged(items, draft.variables, last.inputs) && last.text !== undefined) return last.text
  last.text = undefined
  const filling = fillingOf(draft, [])
  const text = joinFilled(filling, take => eachBody(draft, kind, take))
  if (!filling.readsTools) last.text = text
  return text
}

export function contextHeaderOf(draft: Draft): string {
  return basisOf(draft).environment.contextHeader ?? DEFAULT_CONTEXT_HEADER
}

/** The system prompt: the sections that are not empty, joined by one blank line. Throws a `PromptError`. */
export function renderPrompt(assembly: Draft): string {
  return renderJoined(assembly, 'section')
}

function underHeader(header: string, body: string): string {
  return body && header ? header + SEPARATOR + body : body
}

/** The runtime-context snapshot: a header line, a blank line and the contexts. Empty when they all are. */
export function renderContextSnapshot(assembly: Draft): string {
  return underHeader(contextHeaderOf(assembly), renderJoined(assembly, 'context'))
}

/** A context, rendered. `header` is its prompt's `contextHeader`, if that is set. */
export interface ContextSection {
  name: string
  text: string
  header?: string
}

/** The contexts that are not empty, each under its name. Throws a `PromptError`. */
export function renderContextSections(assembly: Draft): ContextSection[] {
  const problems: Diagnostic[] = []
  const filled = renderEach(assembly, 'context', problems)
  throwIfErrors(problems)
  const header = basisOf(assembly).environment.contextHeader
  return filled.flatMap(({ text, body: { name } }) =>
    text ? { name, text, ...(header !== undefined && { header }) } : [],
  )
}

/** The snapshot that these contexts make. */
export function joinContextSections(sections: readonly ContextSection[]): string {
  const header = sections.find(each => each.header !== undefined)?.header ?? DEFAULT_CONTEXT_HEADER
  return underHeader(header, sections.map(({ text }) => text).join(SEPARATOR))
}

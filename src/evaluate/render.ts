import { error, fail, hasErrors, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { spanIn, templateOf, type Entry, type Kind } from '../program/entry.js'
import { LIMITS, MOST_FAULTS } from '../syntax/limits.js'
import { placesOf, provenanceOf } from './provenance.js'
import type { ActivePlace } from './selection.js'
import { scanTemplate, type Template } from '../syntax/template.js'
import type { PromptAssembly } from './types.js'
import { reportReference, type Values, type Variable } from '../program/variable.js'

export const SEPARATOR = '\n\n'
const DEFAULT_CONTEXT_HEADER = 'Runtime context as of now. It replaces any earlier runtime context.'

/** Past this many, more faults in templates tell the reader nothing and only cost memory. */
const MOST_PROBLEMS = 10_000

export interface Filled {
  readonly name: string
  /** Empty when the section is left out. */
  readonly text: string
  readonly template: Template
  /** Undefined for a section that a listener added. */
  readonly place: ActivePlace | undefined
}

export function checkRenderedSize(size: number): void {
  if (size <= LIMITS.totalBytes) return
  fail(
    'limit-exceeded',
    'The rendered prompt is over the limit of 256 MiB. Look for a large value that is used often.',
  )
}

/** The template's text with its references filled in, or undefined if one cannot be. */
function fill(template: Template, values: Values): string | undefined {
  const { variables, pieces, last } = template
  if (template.faults.length > 0) return undefined
  let same = last !== undefined
  for (let index = 0; index < variables.length; index++) {
    const name = variables[index]!
    if (typeof values[name] !== 'string' || !Object.hasOwn(values, name)) return undefined
    same &&= last!.values[index] === values[name]
  }
  if (same) return last!.text

  let text = ''
  for (const piece of pieces) {
    text += piece.variable === undefined ? piece.text : values[piece.variable]
    checkRenderedSize(text.length)
  }
  template.last = { values: variables.map(name => values[name]), text }
  return text
}

/** Reports each fault of a template, and each reference that `values` cannot fill. */
export function reportTemplate(
  { name: section, template, entry }: { name: string; template: Template; entry: Entry | undefined },
  values: Values,
  definitions: ReadonlyMap<string, Variable> | undefined,
  problems: Diagnostic[],
): void {
  if (problems.length >= MOST_PROBLEMS && hasErrors(problems)) return
  for (const { code, message, offset, length } of template.faults) {
    const at = spanIn(entry, template, offset, length)
    problems.push(error(code, at ? message : `Section "${section}", offset ${offset}: ${message}`, at))
  }
  let reported = 0
  for (const { variable: name, offset, text } of template.pieces) {
    if (name === undefined || (Object.hasOwn(values, name) && typeof values[name] === 'string')) continue
    if (++reported > MOST_FAULTS) break
    reportReference(
      { name, section, at: spanIn(entry, template, offset, text.length) },
      values,
      definitions,
      problems,
    )
  }
}

const indexes = new WeakMap<readonly ActivePlace[], Map<string, ActivePlace>>()

/** For a section that a listener or the budget has moved. The index lasts as long as the selection. */
function placeNamed(places: readonly ActivePlace[], name: string): ActivePlace | undefined {
  let index = indexes.get(places)
  if (!index) indexes.set(places, (index = new Map(places.map(each => [each.name, each]))))
  return index.get(name)
}

/** Renders each of an assembly's sections, or contexts. One with a problem comes back empty. */
export function renderEach(assembly: PromptAssembly, kind: Kind, problems: Diagnostic[]): Filled[] {
  if (!Array.isArray(assembly?.sections))
    fail(
      'invalid-assembly',
      "This is no assembly. Give the result of `await assemble()`, or a step's `assembly`.",
    )
  const provenance = provenanceOf(assembly)
  const places = placesOf(provenance, kind)
  const values = assembly.variables
  let size = 0
  return (kind === 'section' ? assembly.sections : assembly.contexts).map(
    ({ name, text, interpolate }, index) => {
      const place = places[index]?.name === name ? places[index] : placeNamed(places, name)
      if (typeof text !== 'string') fail('invalid-section', `The text of "${name}" must be a string.`)
      // A listener that rebuilds a literal section as { name, text } does not mean to make it a template.
      const template = place
        ? templateOf(place.entry, text, interpolate)
        : scanTemplate(text, interpolate !== false)
      const filled = fill(template, values)
      if (filled === undefined) {
        reportTemplate(
          { name, template, entry: place?.entry },
          values,
          provenance?.plan.variables.definitions,
          problems,
        )
      }
      checkRenderedSize((size += filled?.length ?? 0))
      return { name, text: filled ?? '', template, place }
    },
  )
}

function renderJoined(assembly: PromptAssembly, kind: Kind): string {
  const problems: Diagnostic[] = []
  const texts: string[] = []
  for (const { text } of renderEach(assembly, kind, problems)) if (text !== '') texts.push(text)
  throwIfErrors(problems)
  const selection = provenanceOf(assembly)?.selections[kind]
  const last = selection?.joined
  if (last?.texts.length === texts.length && texts.every((text, index) => text === last.texts[index]))
    return last.text
  const text = texts.join(SEPARATOR)
  if (selection) selection.joined = { texts, text }
  return text
}

export function contextHeaderOf(assembly: PromptAssembly): string {
  return provenanceOf(assembly)?.plan.options.contextHeader ?? DEFAULT_CONTEXT_HEADER
}

/** The system prompt: the sections that are not empty, joined by one blank line. Throws a `PromptError`. */
export function renderPrompt(assembly: PromptAssembly): string {
  return renderJoined(assembly, 'section')
}

/** The runtime-context snapshot: a header line, a blank line and the contexts. Empty when they all are. */
export function renderContextSnapshot(assembly: PromptAssembly): string {
  const body = renderJoined(assembly, 'context')
  const header = contextHeaderOf(assembly)
  return body && header ? header + SEPARATOR + body : body
}

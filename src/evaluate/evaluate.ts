import type { SystemPromptOptions } from '../program/options.js'
import { locatorOf, type Program } from '../program/program.js'
import { keySpan } from '../program/section.js'
import { spanInTool } from '../program/tools-file.js'
import { usesOf } from '../program/uses.js'
import { attempt, error, hasErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { LIMITS } from '../syntax/limits.js'
import { applyBudget, byteLength, hasBudget, type Scales } from './budget.js'
import { draftOf, onlyComplete, placesOf, type Draft } from './draft.js'
import { checkRenderedSize } from './fill.js'
import { sectionSegments, toolSegments } from './parts.js'
import type { Rendered } from './rendered.js'
import type { PartName, Segment } from './segment.js'
import { select, type Selection } from './select.js'
import { bind, type Given } from './values.js'
import { viewOf, type View } from './view.js'

export interface EvaluateOptions extends Partial<Scales> {
  /** The parts to render, so that values are needed only for those. Default: all. */
  parts?: readonly PartName[]
  /** Let examples and placeholders stand in for run-time values. Never for anything that is built. */
  standIns?: boolean
  /** Declarations whose examples take the place of the program's own. */
  examples?: SystemPromptOptions['variables']
}

/** The example, if any, of each name that has no value until run time. */
function examplesOf({ variables, program }: View, values: Given, { examples }: EvaluateOptions): Given {
  const missing = [...variables.values()].filter(
    ({ name, value, fault }) => value === undefined && !fault && !Object.hasOwn(values, name),
  )
  return Object.fromEntries(
    missing.map(({ name }) => [name, (examples?.[name] ?? program.settings.variables?.[name])?.example]),
  )
}

/** The stand-ins that bear on the output: an example wherever it is used, and a placeholder where it shows. */
function standInsOf(
  examples: Given,
  { lineups }: Selection,
  shown: readonly Segment[],
): Rendered['standIns'] {
  if (Object.keys(examples).length === 0) return []
  const places = [...lineups.section.places, ...lineups.context.places]
  const used = new Set(places.flatMap(({ section }) => usesOf(section)).map(({ name }) => name))
  const printed = new Set(
    shown.flatMap(segment => segment.stretches?.() ?? []).map(({ variable }) => variable),
  )
  return Object.entries(examples)
    .filter(([name, example]) => (example === undefined ? printed : used).has(name))
    .map(([name, example]) => ({ name, by: example === undefined ? 'placeholder' : 'example' }))
}

/** The system prompt, within the limit on its size and within its budget. */
function renderSystem(
  draft: Required<Draft>,
  { view, tools }: Selection,
  scales: Scales,
  problems: Diagnostic[],
): Segment[] {
  const system = sectionSegments(draft, 'section', problems)
  const texts = system.map(({ text }) => text)
  // Rendering counts UTF-16 units, each of which is at most three bytes.
  if (texts.reduce((sum, text) => sum + 3 * text.length, 0) > LIMITS.totalBytes)
    checkRenderedSize(byteLength(texts))
  if (hasErrors(problems)) return system

  const first = placesOf(draft.basis, 'section')[0]?.section
  if (first?.complete && system.length === 0) {
    const message = `"${first.name}" is complete but renders empty, which would leave no system prompt. Give it text.`
    problems.push(error('empty-complete', message, keySpan(first, 'complete')))
  }
  if (hasBudget(view))
    attempt(problems, () =>
      applyBudget(
        draft,
        tools.visible.map(({ schema }) => schema),
        view,
        scales,
      ),
    )
  return draft.dropped.length > 0 ? sectionSegments(draft, 'section', problems) : system
}

/** One scope of a program under some values. With errors in `problems`, the result holds what could be rendered. */
export function evaluate(
  program: Program,
  scope: string,
  values: Given,
  settings: EvaluateOptions,
  problems: Diagnostic[],
): Rendered {
  const view = viewOf(program, scope)
  const examples = settings.standIns ? examplesOf(view, values, settings) : {}
  const given = { ...examples, ...values }
  const selection = select(view, bind(view, given), { lenient: settings.standIns }, problems)
  const draft = draftOf(selection, given)
  draft.sections = onlyComplete(draft) ?? draft.sections

  const { parts = ['tools', 'system', 'context'], options = view.environment.options, counter } = settings
  const locate = locatorOf(program)
  const visible = parts.includes('tools') ? selection.tools.visible : []
  const tools = visible.map(({ schema }) => schema)
  const system = parts.includes('system')
    ? renderSystem(draft, selection, { options, counter }, problems)
    : []
  const context = parts.includes('context')
    ? sectionSegments(draft, 'context', problems, locate('contextHeader') ?? locate())
    : []
  return {
    scope,
    parts: {
      tools: toolSegments(draft, tools, (index, offset) => spanInTool(visible[index]!, offset)),
      system,
      context,
      messages: [],
    },
    tools,
    options: { ...options, locate },
    selection: { ...selection, draft },
    standIns: standInsOf(examples, selection, [...system, ...context]),
  }
}

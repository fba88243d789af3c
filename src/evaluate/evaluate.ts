import { keySpan } from '../program/body.js'
import type { SystemPromptOptions } from '../program/options.js'
import { locatorOf, type Program } from '../program/program.js'
import { GLOBAL } from '../program/scope.js'
import { toTool, type Tool } from '../program/tool.js'
import { spanInTool } from '../program/tools-file.js'
import { usesOf } from '../program/uses.js'
import type { Value } from '../program/variable.js'
import { toolLine, type ToolSchema } from '../providers/tool.js'
import { attempt, error, hasErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { placeInCompact } from '../syntax/json-file.js'
import { formatPath } from '../syntax/json.js'
import { LIMITS } from '../syntax/limits.js'
import { applyBudget, byteLength, hasBudget, type Scales } from './budget.js'
import { basisOf, draftOf, onlyComplete, placesOf, renderTools, type Draft } from './draft.js'
import { writeBody } from './fill.js'
import { sectionSegments, toolSegments, traceIn } from './parts.js'
import type { Rendered } from './rendered.js'
import type { PartName, Segment, Stretch, Trace } from './segment.js'
import { fillingFor, select, type Selection } from './select.js'
import { standInsFor, type StandIn } from './stand-ins.js'
import { bind, type Given } from './values.js'
import { viewOf, type View } from './view.js'
import { checkRenderedSize } from './writer.js'

export interface EvaluateOptions extends Partial<Scales> {
  /** The parts to render, so that values are needed only for those. Default: all. */
  parts?: readonly PartName[]
  /** Let examples and placeholders stand in for run-time values. Never for anything that is built. */
  standIns?: boolean
  /** Tools that code would register, of which only the names are known. */
  tools?: readonly string[]
  /** Declarations whose examples take the place of the program's own. */
  examples?: SystemPromptOptions['variables']
}

/** The stand-ins that bear on the output: an example wherever it is used, and a placeholder where it shows. */
function standInsShown(
  standIns: readonly StandIn[],
  { view, lineups, off }: Selection,
  draft: Draft,
  shown: readonly Segment[],
): Rendered['standIns'] {
  if (standIns.length === 0) return []
  const on = [...lineups.section.places, ...lineups.context.places].map(({ section }) => section)
  const used = new Set(
    [...on, ...off]
      .flatMap(section =>
        usesOf(section, view.environment.partials).filter(
          ({ role }) => role === 'switch' || !off.has(section),
        ),
      )
      .map(({ name }) => name),
  )
  const reached = [
    ...basisOf(draft).toolDependence,
    ...shown.flatMap(({ dependence = [] }) => [...dependence]),
  ]
  const written = new Set(reached.flatMap(([name, isWritten]) => (isWritten ? name : [])))
  return standIns
    .filter(({ name, value }) => written.has(name) || (value !== undefined && used.has(name)))
    .map(({ name, by }) => ({ name, by }))
}

/** Where an offset in a tool's line comes from. In a description that is a template, that may be a partial or a value. */
function traceToolLine(tool: Tool, sent: ToolSchema, offset: number, selection: Selection): Trace {
  const { path, index } =
    tool.texts.length > 0 ? placeInCompact(toolLine(sent), offset) : { path: [], index: undefined }
  const body =
    index === undefined ? undefined : tool.texts.find(text => formatPath(text.path) === formatPath(path))
  if (!body) return { at: spanInTool({ ...tool, schema: sent }, offset) }
  return traceIn(writeBody(body, fillingFor(selection, []), true).map!, index!)
}

/** Where values stand in a tool's line, which holds each description with JSON's escapes. */
function valuesInToolLine({ texts }: Tool, line: string, selection: Selection): Stretch[] {
  const escaped = (text: string): string => JSON.stringify(text).slice(1, -1)
  const found: Stretch[] = []
  for (const body of texts) {
    const { text, map } = writeBody(body, fillingFor(selection, []), true)
    const written = JSON.stringify(text)
    for (let at = line.indexOf(written); at >= 0; at = line.indexOf(written, at + written.length)) {
      let end = at + 1
      for (const stretch of map!) {
        const start = end
        end += escaped(text.slice(stretch.start, stretch.end)).length
        if (stretch.variable) found.push({ ...stretch, start, end })
      }
    }
  }
  return found.sort((a, b) => a.start - b.start)
}

/** The system prompt, within the limit on its size and within its budget. */
function renderSystem(draft: Required<Draft>, view: View, scales: Scales, problems: Diagnostic[]): Segment[] {
  const system = sectionSegments(draft, 'section', problems)
  const texts = system.map(({ text }) => text)
  // Rendering counts UTF-16 units, each of which is at most three bytes.
  if (texts.reduce((sum, text) => sum + 3 * text.length, 0) > LIMITS.totalBytes)
    checkRenderedSize(byteLength(texts))
  if (hasErrors(problems)) return system

  const first = placesOf(basisOf(draft), 'section')[0]?.section
  if (first?.complete && system.length === 0) {
    const message = `"${first.name}" is complete but renders empty, which would leave no system prompt. Give it text.`
    problems.push(error('empty-complete', message, keySpan(first, 'complete')))
  }
  if (hasBudget(view)) attempt(problems, () => applyBudget(draft, view, scales))
  return draft.dropped.length > 0 ? sectionSegments(draft, 'section', problems) : system
}

/** One scope of a program under some values. With errors in `problems`, the result holds what could be rendered. */
export function evaluate(
  program: Program,
  scope: string,
  values: Given,
  request: EvaluateOptions,
  problems: Diagnostic[],
): Rendered {
  const view = viewOf(program, scope)
  const { parts = ['tools', 'system', 'context'], options = view.environment.options, counter } = request
  const standIns = request.standIns ? standInsFor(view, values, request.examples) : []
  const given = {
    ...Object.fromEntries(standIns.map(({ name, value }) => [name, value as Value])),
    ...values,
  }
  const offered = request.tools?.map(name => toTool({ name, parameters: {} }, GLOBAL))
  const offer = offered?.length ? { tools: offered, knownNames: [] } : undefined
  const selection = select(view, bind(view, given, problems), { offer, lenient: request.standIns }, problems)
  const wantsTools = parts.includes('tools')
  const draft = draftOf(selection, { given, problems: wantsTools ? problems : undefined })
  draft.sections = onlyComplete(draft) ?? draft.sections

  const locate = locatorOf(program)
  const tools = wantsTools ? renderTools(selection, []) : []
  const system = parts.includes('system') ? renderSystem(draft, view, { options, counter }, problems) : []
  const context = parts.includes('context')
    ? sectionSegments(draft, 'context', problems, locate('contextHeader') ?? locate())
    : []
  return {
    scope,
    parts: {
      tools: toolSegments(draft, tools, (index, offset) =>
        traceToolLine(selection.tools.visible[index]!, tools[index]!, offset, selection),
      ).map((segment, index) => {
        const tool = selection.tools.visible[index]!
        const stretches = (): Stretch[] => valuesInToolLine(tool, segment.text, selection)
        return tool.texts.length > 0 ? { ...segment, stretches } : segment
      }),
      system,
      context,
      messages: [],
    },
    tools,
    options: { ...options, locate },
    selection: { ...selection, draft },
    standIns: standInsShown(standIns, selection, draft, [...system, ...context]),
  }
}

import { applyBudget, hasBudget } from '../evaluate/budget.js'
import type { Rendered } from '../evaluate/rendered.js'
import { sectionSegments, toolSegments, type PartName, type Segment } from '../evaluate/segment.js'
import { assemble, definedTools } from '../evaluate/assemble.js'
import { diagnosticsOf, error, hasErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { keySpan, templateOf, type Entry } from '../program/entry.js'
import { LIMITS } from '../syntax/limits.js'
import type { SystemPromptOptions } from '../program/options.js'
import type { ProviderOptions } from '../providers/options.js'
import { requiredTools, type Plan } from '../evaluate/plan.js'
import { provenanceOf } from '../evaluate/provenance.js'
import { checkRenderedSize } from '../evaluate/render.js'
import { toolMentions, unknownTools } from '../evaluate/tool-set.js'
import type { PromptAssembly } from '../evaluate/types.js'
import type { Folder } from './load.js'

export interface CompileOptions {
  /** The parts to render, so that values are needed only for those. Default: all. */
  parts?: readonly PartName[]
  /** Let examples and placeholders stand in for run-time values. Never for anything that is built. */
  standIns?: boolean
  /** Declarations whose examples take the place of the folder's own. */
  examples?: SystemPromptOptions['variables']
  /** Default: the folder's own. */
  provider?: ProviderOptions
}

/** Every section and context that the folder registered, in every scope. */
export function entriesOf({ prompt }: Folder): Entry[] {
  return [...prompt.store.layers.values()].flatMap(({ entries }) => [
    ...entries.section.values(),
    ...entries.context.values(),
  ])
}

/** The variables that an entry's text or conditions name. */
export function variablesOf(entry: Entry): string[] {
  const inText = typeof entry.text === 'string' ? templateOf(entry, entry.text).variables : []
  return [...inText, ...[...entry.when, ...entry.unless].map(test => test.variable)]
}

/** Tool names that no file defines, in whichever scope they are named. */
export function checkToolNames(folder: Folder): Diagnostic[] {
  const { store } = folder.prompt
  const mentions = [...toolMentions(store.options, store.scopes), ...entriesOf(folder).flatMap(requiredTools)]
  return folder.lacksTools || mentions.length === 0 ? [] : unknownTools(mentions, definedTools(store))
}

/** The names that have no value until run time, with their examples. */
function runTimeNames(
  { variables, options }: Plan,
  examples: CompileOptions['examples'],
): [name: string, example: string | undefined][] {
  return [...variables.definitions.values()]
    .filter(({ value, fault }) => value === undefined && !fault)
    .map(({ name }) => [name, (examples?.[name] ?? options.variables?.[name])?.example])
}

/** Rendering counts UTF-16 units, each of which is at most three bytes. */
function checkBytes(segments: readonly Segment[]): void {
  const total = (size: (text: string) => number): number =>
    segments.reduce((sum, { text }) => sum + size(text), 0)
  if (total(text => text.length * 3) > LIMITS.totalBytes) checkRenderedSize(total(Buffer.byteLength))
}

function checkComplete(assembly: PromptAssembly, isEmpty: boolean, problems: Diagnostic[]): void {
  const { complete } = provenanceOf(assembly)!
  if (!complete || !isEmpty) return
  const message = `"${complete.name}" is complete but renders empty, which would leave no system prompt. Give it text.`
  problems.push(error('empty-complete', message, keySpan(complete.entry, 'complete')))
}

/** Resolves and renders one scope. With errors in `problems`, the result holds what could be rendered. */
export async function compileFolder(
  folder: Folder,
  scope: string,
  { parts, standIns, examples, provider }: CompileOptions,
  problems: Diagnostic[],
): Promise<Rendered> {
  const { store } = folder.prompt
  const plan = store.plan(scope)
  const options = provider ?? plan.options
  const missing = standIns ? runTimeNames(plan, examples) : []
  const found: Diagnostic[] = []
  const assembly = await assemble(store, { scope, variables: Object.fromEntries(missing) }, found)
  // A placeholder comes after the conditions, which take a name without a value as off, as a build does.
  for (const [name] of missing) assembly.variables[name] ??= `<${name}>`

  const wants = (part: PartName): boolean => parts?.includes(part) ?? true
  let system = wants('system') ? sectionSegments(assembly, 'section', found) : []
  checkBytes(system)
  if (wants('system') && !hasErrors(found)) {
    checkComplete(assembly, system.length === 0, found)
    if (hasBudget(plan.budget)) {
      await applyBudget(assembly, plan.budget, options).catch(thrown => found.push(...diagnosticsOf(thrown)))
      if (assembly.dropped!.length > 0) system = sectionSegments(assembly, 'section', found)
    }
  }
  const context = wants('context') ? sectionSegments(assembly, 'context', found) : []

  const echoes = [
    ...(folder.incomplete ? ['unknown-variable', 'missing-value'] : []),
    ...(folder.lacksTools ? ['unknown-tool'] : []),
  ]
  for (const problem of found) if (!echoes.includes(problem.code)) problems.push(problem)

  const { section, context: contexts } = provenanceOf(assembly)!.selections
  const used = new Set(
    missing.length > 0
      ? [section, contexts].flatMap(each => each.active).flatMap(({ entry }) => variablesOf(entry))
      : [],
  )
  const shown = new Set(
    missing.length > 0 ? [...system, ...context].flatMap(each => each.section?.template.variables ?? []) : [],
  )
  return {
    scope,
    parts: { tools: wants('tools') ? toolSegments(assembly) : [], system, context, messages: [] },
    tools: wants('tools') ? assembly.tools : [],
    options,
    assembly,
    standIns: missing
      .filter(([name, example]) => (example === undefined ? shown : used).has(name))
      .map(([name, example]) => ({ name, by: example === undefined ? 'placeholder' : 'example' })),
  }
}

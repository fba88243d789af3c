import { holds } from '../program/condition.js'
import { attempt, error, fail, note, type Diagnostic } from '../syntax/diagnostic.js'
import { keySpan, type Entry } from '../program/entry.js'
import { isRecord } from '../syntax/json.js'
import type { Candidates, Plan } from './plan.js'
import { PROVENANCE, provenanceOf, type Provenance, type TracedAssembly } from './provenance.js'
import { GLOBAL } from '../program/scope.js'
import { select, type ActivePlace, type Selection } from './selection.js'
import { mention } from '../syntax/source.js'
import type { Store } from './store.js'
import { resolveTools, toToolEntry, unknownTools, type ResolvedTools, type ToolEntry } from './tool-set.js'
import { copyTool, type ToolSchema } from '../providers/tool.js'
import type { AssembleContext, AssembledSection, PromptAssembly, ResolvedContext, ToolSet } from './types.js'
import { reportReference, resolveVariables, type Values } from '../program/variable.js'

const MOST_SELECTIONS = 64
const NOTHING: Selection = { active: [], off: [], shadowed: [], completeGates: [] }

/**
 * An assembly's tools are copied on first use: that is most of its cost, and rendering never looks at them.
 * All assemblies share these two functions, and so keep one hidden class.
 */
const LAZY_TOOLS: PropertyDescriptor & ThisType<PromptAssembly> = {
  enumerable: true,
  configurable: true,
  get(): ToolSchema[] {
    const provenance = provenanceOf(this)!
    return (provenance.toolCopies ??= provenance.tools.visible.map(entry => copyTool(entry.tool)))
  },
  set(replacement: ToolSchema[]) {
    provenanceOf(this)!.toolCopies = replacement
  },
}

/** Every tool name that any scope defines outright. */
export function definedTools(store: Store): Set<string> {
  return new Set([...store.layers.values()].flatMap(layer => [...layer.tools.keys()]))
}

function gatherTools(store: Store, plan: Plan, context: ResolvedContext): NonNullable<Plan['tools']> {
  const problems: Diagnostic[] = []
  const known = plan.toolMentions.length > 0 ? definedTools(store) : new Set<string>()
  const entries = plan.layers.flatMap((layer, index) => {
    const inLayer: ToolEntry[] = [...layer.tools.values()]
    for (const { provide } of layer.toolProviders) {
      const result = provide(context) ?? []
      const { schemas, knownNames = [] } = (Array.isArray(result) ? { schemas: result } : result) as ToolSet
      if (!Array.isArray(schemas))
        fail('invalid-tool', 'A tool provider must return { schemas } and cannot be async.')
      for (const tool of schemas) attempt(problems, () => inLayer.push(toToolEntry(tool, plan.chain[index]!)))
      for (const name of [...knownNames, ...schemas.map(tool => tool?.name)]) known.add(name)
    }
    return inLayer
  })
  const resolved = resolveTools(entries, plan.options, plan.chain, problems)
  return { resolved, problems: [...problems, ...unknownTools(plan.toolMentions, known)] }
}

function isOn(
  entry: Entry,
  plan: Plan,
  values: Values,
  tools: ResolvedTools,
  problems: Diagnostic[],
): boolean {
  const { definitions } = plan.variables
  for (const tests of [entry.when, entry.unless]) {
    for (const { variable: name, at } of tests) {
      const value = values[name]
      const usable = value === undefined ? !definitions.get(name)?.fault : typeof value === 'string'
      if (usable && Object.hasOwn(values, name)) continue
      reportReference({ name, section: entry.name, at }, values, definitions, problems)
    }
  }
  return (
    holds(entry.when, values) &&
    !(entry.unless.length > 0 && holds(entry.unless, values)) &&
    entry.requires.every(name => tools.names.has(name))
  )
}

/** Sorts only when this mix of conditions is new. */
function selectionFor(candidates: Candidates, toolsVary: boolean, on: (entry: Entry) => boolean): Selection {
  const { stacks, conditional, selections } = candidates
  let key = ''
  for (const entry of conditional) key += on(entry) ? '1' : '0'
  let selection = selections.get(key)
  if (!selection) {
    if (selections.size >= MOST_SELECTIONS) selections.clear()
    selection = select(stacks, new Set(conditional.filter((_, index) => key[index] === '0')), toolsVary)
    selections.set(key, selection)
  }
  return selection
}

function toSection({ name, entry }: ActivePlace, context: ResolvedContext): AssembledSection {
  const text = typeof entry.text === 'string' ? entry.text : (entry.text(context) ?? '')
  if (typeof text !== 'string') {
    fail(
      'invalid-section',
      `The text function of "${name}" must return a string. For async work, use a variable.`,
    )
  }
  return entry.interpolate ? { name, text } : { name, text, interpolate: false }
}

function findComplete({ active }: Selection, scope: string, problems: Diagnostic[]): ActivePlace | undefined {
  let first: ActivePlace | undefined
  for (const place of active) {
    if (!place.entry.complete) continue
    first ??= place
    if (place === first) continue
    const at = keySpan(first.entry, 'complete')
    const both = `"${first.name}"${at ? ` (${mention(at)})` : ''} and "${place.name}" are both complete`
    const message = `${both}${at ? '' : ` in scope "${scope}"`}. Keep one, or give them one name so that the nearer shadows.`
    problems.push(error('multiple-complete', message, keySpan(place.entry, 'complete')))
  }
  return first
}

function isAssembly(result: PromptAssembly | undefined): boolean {
  return (
    isRecord(result?.variables) &&
    Array.isArray(result.sections) &&
    Array.isArray(result.contexts) &&
    // Reading `tools` would copy them.
    'tools' in result
  )
}

function runListeners(plan: Plan, first: PromptAssembly, context: ResolvedContext): Promise<PromptAssembly> {
  const run = async (index: number, assembly: PromptAssembly): Promise<PromptAssembly> => {
    const listener = plan.listeners[index]
    if (!listener) return assembly
    const result = await listener(assembly, context, replacement => run(index + 1, replacement ?? assembly))
    if (isAssembly(result)) return result
    return fail(
      'invalid-assembly',
      'An assemble listener must return an assembly, such as the result of next().',
    )
  }
  return run(0, first)
}

function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason)
    if (signal.aborted) abort()
    signal.addEventListener('abort', abort)
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort))
  })
}

/** Resolves one scope up to rendering. What is wrong with the input goes to `problems`, so that all of it is seen. */
export async function assemble(
  store: Store,
  request: AssembleContext,
  problems: Diagnostic[],
): Promise<PromptAssembly> {
  const { scope = GLOBAL, signal } = request
  signal?.throwIfAborted()
  const plan = store.plan(scope)
  // A literal that opens with a spread and then gains a key is slow in V8 11, hence `Object.assign`.
  const asked = Object.assign({}, request, { scope })
  const resolving = resolveVariables(plan.variables, asked)
  const variables = resolving instanceof Promise ? await abortable(resolving, signal) : resolving
  const context: ResolvedContext = Object.assign({}, asked, { variables })

  const gathered = plan.toolsVary
    ? gatherTools(store, plan, context)
    : (plan.tools ??= gatherTools(store, plan, context))
  note(problems, gathered.problems)
  const on = (entry: Entry): boolean => isOn(entry, plan, variables, gathered.resolved, problems)
  const selections = {
    section: selectionFor(plan.candidates.section, plan.toolsVary, on),
    context: plan.suppressed ? NOTHING : selectionFor(plan.candidates.context, plan.toolsVary, on),
  }
  const complete = findComplete(selections.section, scope, problems)
  const provenance: Provenance = {
    plan,
    given: request.variables,
    selections,
    complete,
    tools: gathered.resolved,
    toolCopies: undefined,
  }

  const sections = selections.section.active.map(place => toSection(place, context))
  const whole = complete && { ...sections[selections.section.active.indexOf(complete)]! }
  const contexts = selections.context.active.map(place => toSection(place, context))
  let assembly = Object.defineProperty({ sections, contexts }, 'tools', LAZY_TOOLS) as TracedAssembly
  assembly.variables = variables
  assembly.dropped = []
  assembly[PROVENANCE] = () => provenance

  if (plan.listeners.length > 0 && problems.length === 0) {
    const result = await abortable(runListeners(plan, assembly, context), signal)
    // A listener may hand back an object that it keeps, which must not be changed here.
    if (result !== assembly) assembly = { ...result, dropped: [], [PROVENANCE]: () => provenance }
    if (plan.suppressed) assembly.contexts = []
  }
  if (whole) assembly.sections = [whole]
  signal?.throwIfAborted()
  return assembly
}

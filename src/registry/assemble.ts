// `evaluate`, opened up for the points at which code has a say: variables, tools, text and listeners.
import { applyBudget, hasBudget } from '../evaluate/budget.js'
import { draftOf, onlyComplete, type Draft } from '../evaluate/draft.js'
import { select, type Selection } from '../evaluate/select.js'
import type { Offer } from '../evaluate/tool-set.js'
import { bind } from '../evaluate/values.js'
import type { Section } from '../program/section.js'
import type { Tool } from '../program/tool.js'
import { toText, type Values } from '../program/variable.js'
import { cacheRules } from '../providers/rules.js'
import { copyTool, type ToolSchema } from '../providers/tool.js'
import { attempt, fail, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { isRecord } from '../syntax/json.js'
import { loadCounter } from '../tokens/load.js'
import type { Plan } from './store.js'
import { toTools } from './tool-input.js'
import type { AssembleContext, AssembledPrompt, PromptAssembly, ResolvedContext, ToolSet } from './types.js'

/** Runs the providers side by side, except those that the caller's values shadow. A promise only if one is async. */
function resolveVariables(
  { view, variableProviders }: Plan,
  context: AssembleContext,
): Values | Promise<Values> {
  const given = context.variables ?? {}
  const values = bind(view, given)
  const pending: Promise<unknown>[] = []
  try {
    for (const [name, provide] of variableProviders) {
      if (Object.hasOwn(given, name) && given[name] !== undefined) continue
      const value = provide(context)
      if (typeof value !== 'object' || value === null) values[name] = toText(value)
      else pending.push(Promise.resolve(value).then(settled => (values[name] = toText(settled))))
    }
  } catch (thrown) {
    // Through `Promise.all`, so that a provider already started cannot reject unhandled.
    pending.unshift(Promise.reject(thrown))
  }
  return pending.length === 0 ? values : Promise.all(pending).then(() => values)
}

function offerOf({ toolProviders }: Plan, context: ResolvedContext, problems: Diagnostic[]): Offer {
  const tools: Tool[] = []
  const knownNames: string[] = []
  for (const { scope, provide } of toolProviders) {
    const result = provide(context) ?? []
    const set = (Array.isArray(result) ? { schemas: result } : result) as ToolSet
    if (!Array.isArray(set.schemas))
      fail('invalid-tool', 'A tool provider must return { schemas } and cannot be async.')
    for (const tool of set.schemas) attempt(problems, () => tools.push(...toTools(tool, scope)))
    for (const name of set.knownNames ?? []) knownNames.push(name)
  }
  return { tools, knownNames }
}

/** The selection and its draft, with the tools and the text that functions give. */
function prepare(
  plan: Plan,
  request: AssembleContext,
  context: ResolvedContext,
): [Selection, Required<Draft>] {
  const problems: Diagnostic[] = []
  const offer = plan.toolProviders.length > 0 ? offerOf(plan, context, problems) : undefined
  const selection = select(plan.view, context.variables, { offer }, problems)
  throwIfErrors(problems)
  const textOf = (section: Section): string => {
    const text = plan.computations.get(section)!(context) ?? ''
    if (typeof text === 'string') return text
    return fail(
      'invalid-section',
      `The text function of "${section.name}" must return a string. For async work, use a variable.`,
    )
  }
  return [selection, draftOf(selection, request.variables ?? {}, { toolsVary: !!offer, textOf })]
}

/** The tools are copied on first use: that is most of an assembly's cost, and rendering never looks at them. */
function toAssembly(
  { sections, contexts, variables, dropped, basis }: Required<Draft>,
  { tools }: Selection,
): AssembledPrompt {
  let copies: ToolSchema[] | undefined
  return {
    sections,
    contexts,
    variables,
    dropped,
    basis,
    get tools() {
      return (copies ??= tools.visible.map(({ schema }) => copyTool(schema)))
    },
    set tools(replacement) {
      copies = replacement
    },
  }
}

function isAssembly(result: PromptAssembly | undefined): boolean {
  // Reading `tools` would copy them.
  return (
    isRecord(result?.variables) &&
    Array.isArray(result.sections) &&
    Array.isArray(result.contexts) &&
    'tools' in result
  )
}

function runListeners(
  { listeners }: Plan,
  first: PromptAssembly,
  context: ResolvedContext,
): Promise<PromptAssembly> {
  const run = async (index: number, assembly: PromptAssembly): Promise<PromptAssembly> => {
    const listener = listeners[index]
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

/** Resolves one scope up to rendering. `request` names the scope that `plan` is for. */
export async function assemble(
  plan: Plan,
  request: AssembleContext & { scope: string },
): Promise<AssembledPrompt> {
  const { signal } = request
  const { view } = plan
  signal?.throwIfAborted()
  const resolving = resolveVariables(plan, request)
  const variables = resolving instanceof Promise ? await abortable(resolving, signal) : resolving
  // A literal that opens with a spread and then gains a key is slow in V8 11, hence `Object.assign`.
  const context = Object.assign({}, request, { variables })
  const [selection, draft] = prepare(plan, request, context)
  const whole = onlyComplete(draft)

  let assembly = toAssembly(draft, selection)
  if (plan.listeners.length > 0) {
    const result = await abortable(runListeners(plan, assembly, context), signal)
    // A listener may hand back an object that it keeps, which must not be changed here.
    if (result !== assembly) assembly = { ...result, dropped: [], basis: draft.basis }
    if (view.suppressed) assembly.contexts = []
  }
  if (whole) assembly.sections = whole
  if (hasBudget(view)) {
    const { options } = view.environment
    const counter = view.budget.maxTokens ? await loadCounter(cacheRules(options).tokenizer) : undefined
    applyBudget(assembly, assembly.tools, view, { options, counter })
  }
  signal?.throwIfAborted()
  return assembly
}

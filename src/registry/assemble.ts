// `evaluate`, opened up for the points at which code has a say: variables, tools, text and listeners.
import { applyBudget, hasBudget } from '../evaluate/budget.js'
import { draftOf, onlyComplete, placesOf, renderTools } from '../evaluate/draft.js'
import { joinFilled, listTools, renderPrompt } from '../evaluate/render.js'
import { fillingFor, select, type Selection } from '../evaluate/select.js'
import type { Offer } from '../evaluate/tool-set.js'
import { accept, bind } from '../evaluate/values.js'
import type { Section } from '../program/section.js'
import type { Tool } from '../program/tool.js'
import type { Value, Values } from '../program/variable.js'
import { attempt, fail, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { isRecord } from '../syntax/json.js'
import type { Plan } from './store.js'
import { counterFor } from './tokenizers.js'
import { toTools } from './tool-input.js'
import type { AssembleContext, AssembledPrompt, PromptAssembly, ResolvedContext, ToolSet } from './types.js'

/** Runs the providers side by side, except those that the caller's values shadow. A promise only if one is async. */
function resolveVariables(
  { view, variableProviders }: Plan,
  context: AssembleContext,
  problems: Diagnostic[],
): Values | Promise<Values> {
  const given = context.variables ?? {}
  const values = bind(view, given, problems)
  const pending: Promise<unknown>[] = []
  try {
    for (const [name, provide] of variableProviders) {
      if (Object.hasOwn(given, name) && given[name] !== undefined) continue
      const value = provide(context)
      const take = (settled: unknown): unknown => (values[name] = accept(view, name, settled, problems))
      if (typeof (value as PromiseLike<Value> | undefined)?.then !== 'function') take(value)
      else pending.push(Promise.resolve(value).then(take))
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

/** Selects, with the tools that functions offer. */
function choose(plan: Plan, context: ResolvedContext, problems: Diagnostic[]): Selection {
  const offer = plan.toolProviders.length > 0 ? offerOf(plan, context, problems) : undefined
  const selection = select(plan.view, context.variables, { offer }, problems)
  throwIfErrors(problems)
  return selection
}

function textsFrom({ computations }: Plan, context: ResolvedContext): (section: Section) => string {
  return section => {
    const text = computations.get(section)!(context) ?? ''
    if (typeof text === 'string') return text
    return fail(
      'invalid-section',
      `The text function of "${section.name}" must return a string. For async work, use a variable.`,
    )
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
  const problems: Diagnostic[] = []
  const resolving = resolveVariables(plan, request, problems)
  const variables = resolving instanceof Promise ? await abortable(resolving, signal) : resolving
  const context = { ...request, variables }
  const draft = draftOf(choose(plan, context, problems), {
    given: request.variables ?? {},
    textOf: textsFrom(plan, context),
    problems,
  })
  throwIfErrors(problems)
  const whole = onlyComplete(draft)

  let assembly: AssembledPrompt = draft
  if (plan.listeners.length > 0) {
    const result = await abortable(runListeners(plan, assembly, context), signal)
    // A listener may hand back an object that it keeps, which must not be changed here.
    if (result !== assembly) assembly = { ...result, dropped: [], basis: draft.basis }
    if (view.suppressed) assembly.contexts = []
  }
  if (whole) assembly.sections = whole
  if (hasBudget(view))
    applyBudget(assembly, view, { options: view.environment.options, counter: await counterFor(plan) })
  signal?.throwIfAborted()
  return assembly
}

/** `result`, unless `render` would have to wait for it. */
function atOnce<T>(result: T | Promise<T>, what: string): T {
  if (!(result instanceof Promise)) return result
  result.catch(() => {})
  return refuseToWait(what)
}

function refuseToWait(what: string): never {
  return fail(
    'needs-assemble',
    `render() is synchronous, and cannot wait for ${what}. Use renderPrompt(await prompt.assemble(…)).`,
  )
}

/** The same up to the system prompt, for a scope in which nothing is async. */
export function renderNow(plan: Plan, request: AssembleContext & { scope: string }): string {
  const { view } = plan
  if (plan.listeners.length > 0) refuseToWait('an assemble listener')
  const problems: Diagnostic[] = []
  const variables = atOnce(resolveVariables(plan, request, problems), 'an async variable')
  const context = { ...request, variables }
  const selection = choose(plan, context, problems)
  const textOf = textsFrom(plan, context)
  const { section, context: contexts } = selection.lineups
  // With no budget and no function to ask, there is no need for a draft.
  if (
    !hasBudget(view) &&
    ![section, contexts].some(({ places }) => places.some(place => place.section.computed))
  ) {
    const toolList = (): object[] => listTools(renderTools(selection, problems))
    const filling = Object.assign(fillingFor(selection, problems), { toolList })
    return joinFilled(filling, take => placesOf(selection, 'section').forEach(place => take(place.section)))
  }
  const draft = draftOf(selection, { given: {}, textOf })
  draft.sections = onlyComplete(draft) ?? draft.sections
  if (hasBudget(view))
    applyBudget(draft, view, {
      options: view.environment.options,
      counter: atOnce(counterFor(plan), 'a tokenizer to load'),
    })
  return renderPrompt(draft)
}

import { error, fail, type Diagnostic } from '../syntax/diagnostic.js'
import { LIFETIMES, type Lifetime } from './options.js'
import { mention, type Span } from '../syntax/source.js'
import { nearest, suggest, toSnakeCase } from '../syntax/suggest.js'
import { MOST_FAULTS } from '../syntax/limits.js'
import { VARIABLE_NAME, VARIABLE_NAME_RULE } from '../syntax/template.js'
import type { AssembleContext, VariableProvider } from '../evaluate/types.js'

export type Values = Record<string, string | undefined>

export interface Variable {
  readonly name: string
  readonly value: string | undefined | VariableProvider
  /** As given when it was registered. */
  readonly changes?: Lifetime
  /** It comes from the folder's own files, and so never changes unless declared otherwise. */
  readonly own?: boolean
  readonly at?: Span
  /** Why the value cannot be used. It is reported only if something references the name. */
  readonly fault?: Diagnostic
}

/** One scope's variables, merged. */
export interface VariablePlan {
  readonly definitions: ReadonlyMap<string, Variable>
  readonly fixed: Readonly<Values>
  readonly providers: readonly (readonly [string, VariableProvider])[]
}

export function checkVariableName(name: string, at?: Span): void {
  if (typeof name === 'string' && VARIABLE_NAME.test(name)) return
  fail('invalid-variable-name', `"${name}" is not a variable name. ${VARIABLE_NAME_RULE}`, at)
}

export function checkLifetime(changes: Lifetime | undefined): void {
  if (changes === undefined || LIFETIMES.includes(changes)) return
  fail('invalid-lifetime', `"${changes}" is not a lifetime. ${suggest(String(changes), LIFETIMES)}`)
}

/** Anything that is not a scalar passes through, to be refused where it is referenced. */
export function toText(value: unknown): string | undefined {
  const isScalar = typeof value === 'number' || typeof value === 'boolean' || typeof value === 'bigint'
  return isScalar ? String(value) : ((value ?? undefined) as string | undefined)
}

/** Later variables win. */
export function planVariables(variables: Iterable<Variable>): VariablePlan {
  const definitions = new Map<string, Variable>()
  for (const variable of variables) definitions.set(variable.name, variable)
  const fixed: Values = {}
  const providers: [string, VariableProvider][] = []
  for (const { name, value } of definitions.values()) {
    fixed[name] = typeof value === 'function' ? undefined : value
    if (typeof value === 'function') providers.push([name, value])
  }
  return { definitions, fixed, providers }
}

/** `planMode` for `plan_mode` would leave a default in place, or a section off, without a word. */
function checkSpelling(name: string, { definitions }: VariablePlan, given: object): void {
  if (VARIABLE_NAME.test(name)) return
  const meant = toSnakeCase(name)
  const variable = definitions.get(meant)
  // A provider sees what the caller gave, and may well read it by that name.
  if (variable && typeof variable.value !== 'function' && !Object.hasOwn(given, meant))
    fail('invalid-variable-name', `"${name}" is not a variable name. Did you mean "${meant}"?`)
}

/** Runs the providers side by side, except those that the caller's values shadow. A promise only if one is async. */
export function resolveVariables(plan: VariablePlan, context: AssembleContext): Values | Promise<Values> {
  const values = { ...plan.fixed }
  const given = context.variables ?? {}
  for (const name of Object.keys(given)) {
    const isNew = !Object.hasOwn(values, name)
    if (isNew) checkSpelling(name, plan, given)
    if (isNew || given[name] !== undefined) values[name] = toText(given[name])
  }
  const pending: Promise<unknown>[] = []
  try {
    for (const [name, provide] of plan.providers) {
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

export interface Reference {
  name: string
  /** The section that holds it, named when there is no file to point at. */
  section: string
  at?: Span
}

/** Reports why a reference has no text to stand for. */
export function reportReference(
  { name, section, at }: Reference,
  values: Readonly<Values>,
  definitions: ReadonlyMap<string, Variable> | undefined,
  problems: Diagnostic[],
): void {
  const report = (code: string, message: string): void =>
    void problems.push(error(code, at ? message : `Section "${section}": ${message}`, at))
  const give = `Give it with --var ${name}=… (in code, "variables")`

  if (!Object.hasOwn(values, name)) {
    const likely = problems.length < MOST_FAULTS ? nearest(name, Object.keys(values)) : undefined
    const place = likely && definitions?.get(likely)?.at
    const hint = likely
      ? `Did you mean "${likely}"${place ? ` (${mention(place)})` : ''}?`
      : `${give}, set it in vars.json, or declare it under "variables" in dsh-prompt.json.`
    return report('unknown-variable', `No variable is named "${name}". ${hint}`)
  }
  if (values[name] !== undefined && values[name] !== null) {
    return report('invalid-value', `The value of "${name}" is not text. Turn it into a string first.`)
  }
  const fault = definitions?.get(name)?.fault
  if (fault) problems.push(fault)
  else report('missing-value', `The variable "${name}" has no value. ${give}.`)
}

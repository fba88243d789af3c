import { typeOf, type VariableDeclaration } from '../program/declaration.js'
import { usedNames } from '../program/uses.js'
import { toText, type Value, type Values, type Variable } from '../program/variable.js'
import { error, fail, type Diagnostic } from '../syntax/diagnostic.js'
import { VARIABLE_NAME } from '../syntax/expression.js'
import { cloneJson } from '../syntax/json.js'
import { memo } from '../syntax/memo.js'
import { nearest, toSnakeCase } from '../syntax/suggest.js'
import { conformVariable, ownField } from './conform.js'
import type { View } from './view.js'

/** Values for one evaluation, which win over the program's. */
export type Given = Readonly<Record<string, Value>>

/** `planMode` for `plan_mode` would leave a default in place, or a section off, without a word. */
function checkSpelling(name: string, { variables }: View, given: Given): void {
  if (VARIABLE_NAME.test(name)) return
  const meant = toSnakeCase(name)
  // A provider sees what the caller gave, and may well read it by that name.
  if (variables.has(meant) && !variables.get(meant)!.computed && !Object.hasOwn(given, meant))
    fail('invalid-variable-name', `"${name}" is not a variable name. Did you mean "${meant}"?`)
}

/** For each name that is neither declared nor used, the variable with a type that it is one slip from. */
const slipsOf = memo(({ program, variables, declarations }: View) => {
  const typed = [...declarations].filter(([, declared]) => typeOf(declared)).map(([name]) => name)
  const meant = (name: string): string | undefined => {
    const likely = declarations.has(name) ? undefined : nearest(name, typed, 1)
    return likely && !usedNames(program).has(name) ? likely : undefined
  }
  const inProgram =
    typed.length > 0
      ? [...variables.values()].filter(({ name, value }) => value !== undefined && meant(name))
      : []
  return { meant, inProgram, innocent: new Set<string>() }
})

/** A default must not pass for a value that was given under a misspelt name. */
function checkSlip(
  { name, own, at }: Omit<Variable, 'value'>,
  view: View,
  given: Given,
  problems: Diagnostic[],
): void {
  const meant = slipsOf(view).meant(name)
  if (!meant || ownField(given, meant) !== undefined) return
  const { value, computed, own: isDefault } = view.variables.get(meant)!
  if (computed || (value !== undefined && (own || !isDefault))) return
  const message = `"${name}" has a value that nothing uses, and "${meant}" gets none. Did you mean "${meant}"? If not, declare "${name}" too.`
  problems.push(error('misspelt-variable', message, at))
}

/** Checks a given name that the program does not define. One that could be no slip is checked only once. */
function checkNewName(name: string, view: View, given: Given, problems: Diagnostic[]): void {
  const { meant, innocent } = slipsOf(view)
  checkSpelling(name, view, given)
  checkSlip({ name }, view, given, problems)
  if (VARIABLE_NAME.test(name) && !meant(name) && innocent.size < 1000) innocent.add(name)
}

function acceptAs(
  declared: VariableDeclaration | undefined,
  name: string,
  value: unknown,
  problems: Diagnostic[],
): unknown {
  if (typeof value === 'boolean' && (!declared || declared.type === 'boolean'))
    return value ? 'true' : 'false'
  return declared ? conformVariable(name, toText(value), declared, problems) : toText(value)
}

/** A value as its variable's declaration wants it, if there is one. */
export function accept(view: View, name: string, value: unknown, problems: Diagnostic[]): unknown {
  return acceptAs(view.declarations.get(name), name, value, problems)
}

/** Every variable's value: the given one, or else the program's. */
export function bind(view: View, given: Given, problems: Diagnostic[]): Values {
  const slips = slipsOf(view)
  const values = { ...view.defaults }
  for (const name of view.structured) if (given[name] === undefined) values[name] = cloneJson(values[name])
  // In this form of loop, V8 reads each field with no lookup.
  for (const name in given) {
    if (!Object.prototype.hasOwnProperty.call(given, name)) continue
    const value = given[name]
    const declared = view.declarations.get(name)
    const isNew = !declared && !view.variables.has(name)
    if (isNew && !slips.innocent.has(name)) checkNewName(name, view, given, problems)
    if (name !== '__proto__' && (isNew || value !== undefined))
      values[name] = acceptAs(declared, name, value, problems)
  }
  for (const variable of slips.inProgram) checkSlip(variable, view, given, problems)
  for (const [name, problem] of view.wrongValues)
    if (ownField(given, name) === undefined) problems.push(problem)
  return values
}

import { toText, type Value, type Values } from '../program/variable.js'
import { fail } from '../syntax/diagnostic.js'
import { toSnakeCase } from '../syntax/suggest.js'
import { VARIABLE_NAME } from '../syntax/template.js'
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

/** Every variable's value: the given one, or else the program's. */
export function bind(view: View, given: Given): Values {
  const values = { ...view.defaults }
  for (const name of Object.keys(given)) {
    const isNew = !Object.hasOwn(values, name)
    if (isNew) checkSpelling(name, view, given)
    if (isNew || given[name] !== undefined) values[name] = toText(given[name])
  }
  return values
}

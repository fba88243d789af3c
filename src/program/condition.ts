import { fail } from '../syntax/diagnostic.js'
import { isRecord } from '../syntax/json.js'
import type { Span } from '../syntax/source.js'
import { VARIABLE_NAME, VARIABLE_NAME_RULE } from '../syntax/template.js'
import type { Value } from './variable.js'

/** A flag's name, or variables with the values that each must have one of. */
export type Condition = string | Readonly<Record<string, Value | readonly Value[]>>

/** One variable's part in a condition. Without `values` it is a flag. */
export interface Test {
  readonly variable: string
  readonly values?: readonly string[]
  readonly at?: Span
}

/** How programs write nothing, no and zero. */
const OFF = /^\s*(?:(?:false|no|off|none|null|nil|undefined|nan|[+-]?(?:0+(?:\.0*)?|\.0+))\s*)?$/i
const NONE: readonly Test[] = []
const FORMS = 'Write a flag, as in "when: verbose", or values, as in "when: {env: [prod, stage]}".'

export function toTests(condition: Condition | undefined, at?: Span): readonly Test[] {
  if (condition === undefined) return NONE
  const tests: Test[] =
    typeof condition === 'string'
      ? [{ variable: condition, at }]
      : Object.entries(isRecord(condition) ? condition : {}).map(([variable, wanted]) => ({
          variable,
          values: [wanted].flat().map(value => String(value ?? '')),
          at,
        }))
  if (tests.length === 0) fail('invalid-condition', `This is not a condition. ${FORMS}`, at)
  for (const { variable } of tests) {
    if (VARIABLE_NAME.test(variable)) continue
    fail('invalid-condition', `"${variable}" is not a variable name. ${VARIABLE_NAME_RULE} ${FORMS}`, at)
  }
  return tests
}

/** Whether every test passes. A name without a value compares as empty. */
export function holds(
  tests: readonly Test[],
  variables: Readonly<Record<string, string | undefined>>,
): boolean {
  return tests.every(({ variable, values }) => {
    const value = (Object.hasOwn(variables, variable) && variables[variable]) || ''
    return values ? values.some(wanted => isSame(wanted, value)) : !OFF.test(value)
  })
}

/** Exact, but for the case of `true` and `false`, which differs between languages. */
function isSame(a: string, b: string): boolean {
  return a === b || (/^(?:true|false)$/i.test(a) && a.toLowerCase() === String(b).toLowerCase())
}

import { fail } from '../syntax/diagnostic.js'
import { parseTest, toTerm, VARIABLE_NAME, VARIABLE_NAME_RULE } from '../syntax/expression.js'
import { isRecord } from '../syntax/json.js'
import type { Span } from '../syntax/source.js'
import { templateOf } from '../syntax/template.js'
import { textNode, type Node, type Reference, type Test } from '../syntax/tree.js'
import type { Body, Origin } from './body.js'
import type { Scalar } from './variable.js'

/** A test as in `{{#if}}`, or variables with the values that each must have one of. */
export type Condition = string | Readonly<Record<string, Scalar | readonly Scalar[]>>

export type ConditionKey = 'when' | 'unless' | 'requires'

/** A condition as a template that writes something while it lets its section or tool be on. */
export interface Switch extends Body {
  readonly key: ConditionKey
  readonly test: Test
}

export interface ConditionFields {
  /** On only while this holds. Off is as if it were absent. */
  when?: Condition
  /** Off while this holds. */
  unless?: Condition
  /** Tools that must all be visible. */
  requires?: string | readonly string[]
}

const KEYS = ['when', 'unless', 'requires'] as const
const FORMS = 'Write a test, as in "when: verbose", or values, as in "when: {env: [prod, stage]}".'
const NONE: readonly Switch[] = []
const ON = [textNode('on', 0)]

function toTest(
  key: ConditionKey,
  condition: Condition | readonly string[],
  at: Span | undefined,
): Test | string {
  const named = (name: string): Reference => ({ name, fields: [], offset: 0, length: at?.length ?? 1 })
  if (key === 'requires')
    return {
      any: false,
      terms: [condition as string].flat().map(name => toTerm(named(name), { tool: true })),
    }
  if (typeof condition === 'string') return parseTest(condition, 0)
  const entries = Object.entries(isRecord(condition) ? condition : {})
  const wrong = entries.find(([name]) => !VARIABLE_NAME.test(name))
  if (wrong) return `"${wrong[0]}" is not a variable name. ${VARIABLE_NAME_RULE}`
  const terms = entries.map(([name, wanted]) =>
    toTerm(named(name), { oneOf: [wanted].flat().map(value => String(value ?? '')) }),
  )
  return terms.length > 0 ? { any: false, terms } : 'This is not a condition.'
}

export function toSwitch(name: string, key: ConditionKey, test: Test, origin?: Origin): Switch {
  const [nodes, otherwise] = key === 'unless' ? [[], ON] : [ON, []]
  const block: Node = { type: 'if', test, nodes, otherwise, offset: 0, length: 0 }
  return { name, key, test, template: templateOf(block), origin }
}

export function toSwitches(fields: ConditionFields & { name: string; origin?: Origin }): readonly Switch[] {
  if (fields.when === undefined && fields.unless === undefined && !fields.requires) return NONE
  return KEYS.flatMap(key => {
    const [condition, at] = [fields[key], fields.origin?.keys[key]]
    if (condition === undefined || (key === 'requires' && !condition?.length)) return []
    const test = toTest(key, condition, at)
    if (typeof test === 'string') fail('invalid-condition', `${test} ${FORMS}`, at)
    return toSwitch(fields.name, key, test, at && { ...fields.origin!, body: at })
  })
}

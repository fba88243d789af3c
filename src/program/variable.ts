import { fail, type Diagnostic } from '../syntax/diagnostic.js'
import { VARIABLE_NAME, VARIABLE_NAME_RULE } from '../syntax/expression.js'
import type { Span } from '../syntax/source.js'
import type { Lifetime } from './lifetime.js'

/** Numbers and booleans print as text; `null` is a name without a value. */
export type Scalar = string | number | boolean | null | undefined
/** A variable's value. A list is for `{{#each}}`, and an object for `{{name.field}}`. */
export type Value = Scalar | object

/** Each value as text, a list or an object, or undefined. Which of these it is, only the prompt knows. */
// oxlint-disable-next-line typescript/no-explicit-any
export type Values = Record<string, any>

export interface Variable {
  readonly name: string
  readonly value: string | object | undefined
  /** Its JSON as typed, where that holds a number such as 1.10, which `value` keeps as text. */
  readonly json?: string
  /** As given when it was registered. */
  readonly changes?: Lifetime
  /** It comes from the folder's own files, and so never changes unless declared otherwise. */
  readonly own?: boolean
  /** A function gives its value at each assembly. */
  readonly computed?: boolean
  /** It was written as `null`, which promises a value at run time. */
  readonly awaited?: boolean
  readonly at?: Span
  /** Why the value cannot be used. It is reported only if something references the name. */
  readonly fault?: Diagnostic
}

export function checkVariableName(name: string, at?: Span): void {
  if (typeof name === 'string' && VARIABLE_NAME.test(name)) return
  fail('invalid-variable-name', `"${name}" is not a variable name. ${VARIABLE_NAME_RULE}`, at)
}

/** Anything that is not a scalar passes through. */
export function toText(value: unknown): string | object | undefined {
  const isScalar = typeof value === 'number' || typeof value === 'boolean' || typeof value === 'bigint'
  return isScalar ? String(value) : ((value ?? undefined) as string | object | undefined)
}

import { isRequired, typeOf, type TypeDeclaration } from '../program/declaration.js'
import { toText } from '../program/variable.js'
import { byCodeUnit, error, type Diagnostic } from '../syntax/diagnostic.js'
import { formatPath, isRecord, type JsonPath } from '../syntax/json.js'
import { MOST_FAULTS } from '../syntax/limits.js'
import { memo } from '../syntax/memo.js'
import type { Span } from '../syntax/source.js'
import { nearest, quoteList } from '../syntax/suggest.js'

/** Hears that the value at `path` is wrong. `message` ends a sentence, and holds no value. */
export type Reject = (path: JsonPath, message: string) => undefined

const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i
/** Takes the place of a value that has been reported as wrong, so that its uses add no further errors. */
export const REFUSED = Object.freeze({})
const STAY: JsonPath = []

/** An `enum` as texts. */
export const choicesOf = memo((choices: readonly unknown[]) => new Set(choices.map(String)))

export function ownField(holder: unknown, name: string): unknown {
  return typeof holder === 'object' && holder !== null && Object.hasOwn(holder, name)
    ? (holder as Record<string, unknown>)[name]
    : undefined
}

function toBoolean(value: unknown): boolean | undefined {
  if (typeof value === 'boolean') return value
  const word = typeof value === 'object' ? '' : String(value).trim()
  return /^(?:true|yes|on|1)$/i.test(word) ? true : /^(?:false|no|off|0)$/i.test(word) ? false : undefined
}

function conformList(
  list: readonly unknown[],
  { items, sortBy }: TypeDeclaration,
  reject: Reject,
): readonly unknown[] {
  let index = 0
  const inItem: Reject = (path, message) => reject([index, ...path], message)
  const conformed = list.map(
    (item, at) => (
      (index = at),
      items ? (conform(item, items, inItem) ?? missing(item, items, inItem)) : item
    ),
  )
  if (!sortBy) return conformed
  const keyed = conformed.map((item, at) => {
    const key = sortBy === 'this' ? item : ownField(item, sortBy)
    if (key == null || typeof key === 'object')
      reject(sortBy === 'this' ? [at] : [at, sortBy], 'must be text, since the list is sorted by it')
    return { item, key: String(key) }
  })
  // Ties too must not depend on the order in which the items came.
  keyed.sort((a, b) => byCodeUnit(a.key, b.key) || byCodeUnit(JSON.stringify(a.item), JSON.stringify(b.item)))
  return keyed.map(({ item }) => item)
}

function missing(value: unknown, declared: TypeDeclaration, reject: Reject): unknown {
  return value == null && isRequired(declared) ? reject(STAY, 'has no value') : value
}

/** The same object unless a field had to change. */
function conformFields(
  object: Record<string, unknown>,
  { properties = {}, required }: TypeDeclaration,
  reject: Reject,
): object {
  let changed: [string, unknown][] | undefined
  let name = ''
  const inField: Reject = (path, message) => reject([name, ...path], message)
  for (name in properties) {
    const [field, given] = [properties[name]!, ownField(object, name)]
    const value = conform(given, field, inField)
    if (value !== given && value !== undefined) (changed ??= []).push([name, value])
    if (given != null) continue
    const slip =
      typeOf(field) &&
      nearest(
        name,
        Object.keys(object).filter(key => !Object.hasOwn(properties, key)),
        1,
      )
    if (slip) inField(STAY, `has no value, but "${slip}" has. Rename that field`)
    else if (value === undefined && (required?.includes(name) ?? isRequired(field)))
      inField(STAY, 'has no value')
  }
  return changed ? { ...object, ...Object.fromEntries(changed) } : object
}

/** A value as its declaration wants it: with its defaults, trimmed, sorted, and text read as a boolean. */
export function conform(given: unknown, declared: TypeDeclaration, reject: Reject): unknown {
  let value: unknown = given ?? declared.default
  if (value == null) return undefined
  if (declared.trim && typeof value === 'string') value = value.trim()
  if (declared.enum) {
    return typeof value !== 'object' && choicesOf(declared.enum).has(String(value))
      ? value
      : reject(STAY, `must be one of ${quoteList(declared.enum.map(String))}`)
  }
  const type = typeOf(declared)
  if (type === undefined) return value
  if (type === 'boolean') return toBoolean(value) ?? reject(STAY, 'must be true or false')
  if (type === 'string') return typeof value === 'string' ? value : reject(STAY, 'must be text')
  if (type === 'array')
    return Array.isArray(value)
      ? conformList(value, declared, reject)
      : reject(STAY, 'must be a list, from JSON or from code')
  if (type === 'object')
    return isRecord(value)
      ? conformFields(value, declared, reject)
      : reject(STAY, 'must be an object, from JSON or from code')
  const isNumber =
    typeof value !== 'object' &&
    NUMBER.test(String(value)) &&
    (type === 'number' || Number.isInteger(Number(value)))
  return isNumber ? value : reject(STAY, type === 'number' ? 'must be a number' : 'must be a whole number')
}

/** The same for a variable, whose value is kept as text unless it is a list or an object. */
export function conformVariable(
  name: string,
  value: unknown,
  declared: TypeDeclaration,
  problems: Diagnostic[],
  at?: Span,
): unknown {
  let isRefused = false
  const reject: Reject = (path, message) => {
    isRefused = true
    if (problems.length < MOST_FAULTS)
      problems.push(error('invalid-value', `"${formatPath([name, ...path])}" ${message}.`, at))
  }
  const conformed = toText(conform(value ?? toText(declared.default), declared, reject))
  return isRefused ? REFUSED : conformed
}

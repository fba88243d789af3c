// Reads JSON of which nothing is known.
import { isRecord, type JsonPath } from '../syntax/json.js'

export type Fields = Record<string, unknown>

/** A field of something that may not be an object. */
export function field(value: unknown, key: string): unknown {
  return isRecord(value) ? value[key] : undefined
}

/** The same, as text. It is empty if it is anything else, since `String` throws for `{"toString": 1}`. */
export function textField(value: unknown, key: string): string {
  const found = field(value, key)
  return typeof found === 'string' ? found : ''
}

export function fieldAt(value: unknown, ...path: string[]): unknown {
  return path.reduce(field, value)
}

export function list(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : []
}

/** Each item with its path. A lone value counts as a list of one. */
export function items(value: unknown, path: JsonPath): [unknown, JsonPath][] {
  if (Array.isArray(value)) return value.map((item, index) => [item, [...path, index]])
  return value == null ? [] : [[value, path]]
}

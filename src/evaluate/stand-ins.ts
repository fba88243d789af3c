import {
  fieldOf,
  isRequired,
  typeOf,
  type TypeDeclaration,
  type VariableDeclaration,
} from '../program/declaration.js'
import type { SystemPromptOptions } from '../program/options.js'
import { isRecord } from '../syntax/json.js'
import { ownField } from './conform.js'
import type { Given } from './values.js'
import type { View } from './view.js'

/** What serves a report for a value that must be there: one that shows the most, or for a flag the usual. */
export function placeholderFor(name: string, declared: TypeDeclaration): unknown {
  const type = typeOf(declared)
  if (declared.enum) return declared.enum[0]
  if (type === 'boolean') return false
  if (type === 'number' || type === 'integer') return 1
  if (type === 'array')
    return [declared.items && typeOf(declared.items) ? placeholderFor(`${name}[]`, declared.items) : null]
  if (type !== 'object') return `<${name}>`
  const fields = Object.entries(declared.properties ?? {}).filter(
    ([, field]) => !field.optional && field.default === undefined,
  )
  return Object.fromEntries(fields.map(([key, field]) => [key, placeholderFor(`${name}.${key}`, field)]))
}

/** A placeholder made into one that its declaration has to trim and to sort. */
export function untidy(value: unknown, declared: TypeDeclaration = {}): unknown {
  const { trim, sortBy, items } = declared
  const mapFields = (object: object, map: (field: unknown, key: string) => unknown): object =>
    Object.fromEntries(Object.entries(object).map(([key, field]) => [key, map(field, key)]))
  if (typeof value === 'string') return trim ? ` ${value} ` : value
  if (isRecord(value)) return mapFields(value, (field, key) => untidy(field, fieldOf(declared, key)))
  if (!Array.isArray(value)) return value
  if (!sortBy) return value.map(item => untidy(item, items))
  const numbered = (field: unknown, rank: number): unknown =>
    typeof field === 'number' ? rank : /^<.*>$/.test(String((field ??= '<item>'))) ? `${field}${rank}` : field
  // The order given, that of the key and that of any other field are three different ones.
  return [2, 3, 1].map((rank, index) => {
    const item =
      sortBy === 'this'
        ? numbered(value[0], rank)
        : mapFields({ [sortBy]: null, ...value[0] }, (field, key) =>
            numbered(field, key === sortBy ? rank : 3 - index),
          )
    return untidy(item, items)
  })
}

export interface StandIn {
  readonly name: string
  readonly by: 'example' | 'placeholder'
  /** Undefined where a name has no type, which tests as off and prints as its name. */
  readonly value: unknown
}

/** What stands in for each name that has no value until run time. `examples` take the place of the view's own. */
export function standInsFor(view: View, given: Given, examples: SystemPromptOptions['variables']): StandIn[] {
  const missing = [...view.variables.values()].filter(
    ({ name, fault }) => view.defaults[name] === undefined && !fault && !Object.hasOwn(given, name),
  )
  return missing.map(({ name }) => {
    const declared = view.declarations.get(name)
    const { example } = (ownField(examples, name) as VariableDeclaration | undefined) ?? declared ?? {}
    if (example !== undefined) return { name, by: 'example', value: example }
    return {
      name,
      by: 'placeholder',
      value: isRequired(declared) ? placeholderFor(name, declared!) : undefined,
    }
  })
}

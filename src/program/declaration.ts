import { suggest } from '../syntax/suggest.js'
import type { Lifetime } from './lifetime.js'
import type { Value } from './variable.js'

export const TYPES = ['string', 'boolean', 'number', 'integer', 'array', 'object'] as const

/** What a variable, a field or a list's item may be, in the words of JSON Schema. */
export interface TypeDeclaration {
  type?: (typeof TYPES)[number]
  enum?: readonly (string | number)[]
  properties?: Readonly<Record<string, TypeDeclaration>>
  /** The fields that must be there. Default: those with a type and neither a `default` nor `optional`. */
  required?: readonly string[]
  items?: TypeDeclaration
  default?: Value
  optional?: boolean
  /** The field by which a list is sorted, in code-unit order; `this` for the items themselves. */
  sortBy?: string
  /** Takes white space off both ends of a text. */
  trim?: boolean
  /** Lets a list or an object be printed. */
  format?: 'json'
  description?: string
}

/** Declares a variable, above all one whose value comes at run time. */
export interface VariableDeclaration extends TypeDeclaration {
  changes?: Lifetime
  /** Stands in for the run-time value in reports. It never reaches a build. */
  example?: Value
}

export function typeOf(declared: TypeDeclaration | undefined): TypeDeclaration['type'] {
  if (!declared || declared.type) return declared?.type
  if (declared.enum) return 'string'
  return (declared.items ?? declared.sortBy) ? 'array' : declared.properties && 'object'
}

export function isRequired(declared: TypeDeclaration | undefined): boolean {
  return !!(declared?.type ?? declared?.enum) && declared!.default === undefined && !declared!.optional
}

export function fieldOf({ properties = {} }: TypeDeclaration, name: string): TypeDeclaration | undefined {
  return Object.hasOwn(properties, name) ? properties[name] : undefined
}

/** A boolean or an enum takes few values, each of which is a prefix that all its users share. */
export function declaredLifetime(declared: VariableDeclaration | undefined): Lifetime | undefined {
  return declared?.changes ?? (declared?.type === 'boolean' || declared?.enum ? 'variant' : undefined)
}

/** Reports what a declaration says that cannot be so. `path` leads to it in the settings. */
export function checkDeclaration(
  declared: VariableDeclaration,
  path: string[],
  report: (path: string[], message: string) => void,
): void {
  const { items, properties, sortBy, required = [] } = declared
  const type = typeOf(declared)
  if (type && !TYPES.includes(type))
    return report([...path, 'type'], `is not a type. ${suggest(String(type), TYPES)}`)
  const needs = { items: 'array', sortBy: 'array', properties: 'object', required: 'object', trim: 'string' }
  for (const [key, wanted] of Object.entries(needs))
    if (key in declared && (type ?? wanted) !== wanted)
      report([...path, key], `goes only with the type "${wanted}".`)
  if (declared.enum && (!declared.enum.length || type === 'array' || type === 'object' || type === 'boolean'))
    report([...path, 'enum'], 'must list some texts or numbers.')
  const checkField = (key: string, name: string, fields: object | undefined): void => {
    if (fields && !Object.hasOwn(fields, name))
      report([...path, key], `names no field. ${suggest(name, Object.keys(fields))}`)
  }
  if (sortBy) checkField('sortBy', sortBy, items?.properties)
  for (const name of required) checkField('required', name, properties)
  if (items) checkDeclaration(items, [...path, 'items'], report)
  for (const [name, field] of Object.entries(properties ?? {}))
    checkDeclaration(field, [...path, 'properties', name], report)
}

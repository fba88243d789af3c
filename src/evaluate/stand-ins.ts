import { isRequired, typeOf, type TypeDeclaration, type VariableDeclaration } from '../program/declaration.js'
import type { SystemPromptOptions } from '../program/options.js'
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

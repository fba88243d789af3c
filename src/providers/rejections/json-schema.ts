import { isRecord, type JsonPath } from '../../syntax/json.js'
import type { Fields } from '../fields.js'

/** A schema within a schema. `depth` counts the objects that hold it, itself included. */
export interface SchemaNode {
  schema: Fields
  path: JsonPath
  depth: number
}

const NAMED = ['properties', 'patternProperties', '$defs', 'definitions']
const UNNAMED = [
  'items',
  'prefixItems',
  'additionalProperties',
  'anyOf',
  'oneOf',
  'allOf',
  'not',
  'if',
  'then',
  'else',
]

/** Gemini writes types in capitals. */
export function hasType({ type }: Fields, name: string): boolean {
  return [type].flat().some(each => typeof each === 'string' && each.toLowerCase() === name)
}

export function propertiesOf({ properties }: Fields): string[] {
  return isRecord(properties) ? Object.keys(properties) : []
}

export function optionalOf(schema: Fields): string[] {
  const required = new Set(Array.isArray(schema.required) ? schema.required : [])
  return propertiesOf(schema).filter(name => !required.has(name))
}

/** The schema and all within it. Values, such as those of `default` and `enum`, are passed over. */
export function nodesOf(root: Fields): SchemaNode[] {
  const nodes: SchemaNode[] = []
  const visit = (schema: unknown, path: JsonPath, above: number): void => {
    if (!isRecord(schema)) return
    const depth = above + Number(hasType(schema, 'object'))
    nodes.push({ schema, path, depth })
    for (const key in schema) {
      const value = schema[key]
      if (NAMED.includes(key) && isRecord(value)) {
        for (const name in value) visit(value[name], [...path, key, name], /def/.test(key) ? 0 : depth)
      } else if (UNNAMED.includes(key)) {
        if (Array.isArray(value)) value.forEach((each, index) => visit(each, [...path, key, index], depth))
        else visit(value, [...path, key], depth)
      }
    }
  }
  visit(root, [], 0)
  return nodes
}

export const isPointer = (ref: unknown): ref is string => typeof ref === 'string' && /^#(\/|$)/.test(ref)

/** What a pointer such as `#/$defs/Address` leads to, if anything. */
export function resolve(root: Fields, pointer: string): unknown {
  let value: unknown = root
  for (const step of pointer.split('/').slice(1)) {
    // Generators often leave out the percent-encoding, so the step as written counts too.
    const decoded = new URLSearchParams(`k=${step.replace(/[+&]/g, encodeURIComponent)}`).get('k')!
    const holder = typeof value === 'object' && value ? (value as Fields) : {}
    const keys = [decoded, step].map(key => key.replaceAll('~1', '/').replaceAll('~0', '~'))
    const key = keys.find(each => Object.hasOwn(holder, each))
    if (key === undefined) return undefined
    value = holder[key]
  }
  return value
}

/** A node whose `$ref` closes a cycle, if one does. */
export function recursionIn(nodes: readonly SchemaNode[]): SchemaNode | undefined {
  const root = nodes[0]!
  // A node leads to the nodes directly within it, definitions apart, and to what it refers to.
  const bySchema = new Map<unknown, SchemaNode>(nodes.map(node => [node.schema, node]))
  const next = ({ schema }: SchemaNode): SchemaNode[] =>
    [
      ...Object.values(isRecord(schema.properties) ? schema.properties : {}),
      ...UNNAMED.flatMap(key => schema[key]),
      isPointer(schema.$ref) && resolve(root.schema, schema.$ref),
    ].flatMap(each => bySchema.get(each) ?? [])
  // A chain of references can be longer than the call stack.
  const stack = [{ node: root, rest: next(root) }]
  const isOpen = new Map([[root, true]])
  for (let top; (top = stack.at(-1));) {
    const node = top.rest.pop()
    if (!node) isOpen.set(stack.pop()!.node, false)
    else if (isOpen.get(node)) return stack.findLast(each => each.node.schema.$ref)?.node
    else if (!isOpen.has(node)) {
      isOpen.set(node, true)
      stack.push({ node, rest: next(node) })
    }
  }
  return undefined
}

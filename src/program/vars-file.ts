import type { Node } from 'jsonc-parser'
import { error, fail, type Diagnostic } from '../syntax/diagnostic.js'
import { VARIABLE_NAME } from '../syntax/expression.js'
import type { JsonFile } from '../syntax/json-file.js'
import { orderedObject, type JsonPath } from '../syntax/json.js'
import { MOST_FAULTS } from '../syntax/limits.js'
import { toText, type Variable } from './variable.js'

/** As `JSON.stringify` writes one. */
const HALF_CHARACTER = /(?<!\\)(?:\\\\)*\\ud[89a-f]/

/** A number that JavaScript would write in another way stays the text that was typed. */
function dataOf(json: JsonFile, node: Node): unknown {
  if (node.type === 'array') return node.children!.map(child => dataOf(json, child))
  if (node.type === 'object')
    return orderedObject(
      node.children!.map(({ children }) => [children![0]!.value, dataOf(json, children![1]!)]),
    )
  return node.type === 'number' && String(node.value) !== json.text(node) ? json.text(node) : node.value
}

function compactOf(json: JsonFile, node: Node): string {
  const inner = node.children?.map(child => compactOf(json, child))
  if (!inner) return node.type === 'string' ? JSON.stringify(node.value) : json.text(node)
  return node.type === 'property'
    ? inner.join(':')
    : node.type === 'array'
      ? `[${inner.join()}]`
      : `{${inner.join()}}`
}

/**
 * Lower-cases the names, and refuses two that become one. A key that no template could reference, such as
 * `$schema`, is passed over: these files often serve other programs too.
 */
export function foldNames(variables: readonly Variable[], problems: Diagnostic[]): Variable[] {
  const byName = new Map<string, Variable>()
  for (const variable of variables) {
    const name = variable.name.toLowerCase()
    if (!VARIABLE_NAME.test(name)) continue
    const first = byName.get(name)
    if (first && problems.length < MOST_FAULTS) {
      const message = `The keys "${first.name}" and "${variable.name}" both set {{${name}}}. Keep one.`
      problems.push(error('duplicate-name', message, variable.at))
    }
    byName.set(name, variable)
  }
  return [...byName].map(([name, variable]) => ({ ...variable, name }))
}

/** The variables in the JSON object at `path`, each value as it was typed. */
export function readJsonVariables(json: JsonFile, path: JsonPath, problems: Diagnostic[]): Variable[] {
  const object = json.node(path)
  if (object.type !== 'object') {
    fail(
      'invalid-variables',
      'Variables must be one JSON object, as in {"name": "value"}.',
      json.spanOf(object),
    )
  }
  const variables = object.children!.map(({ children }): Variable => {
    const [key, node] = [children![0]!, children![1]!]
    const [name, at] = [key.value as string, json.spanOf(key)]
    const compact = compactOf(json, node)
    if (HALF_CHARACTER.test(compact)) {
      const message = `"${name}" holds half of a \\u surrogate pair, which UTF-8 cannot carry. Complete or remove it.`
      return { name, value: undefined, at, fault: error('invalid-value', message, at) }
    }
    const value = toText(dataOf(json, node))
    const isExact = !node.children || JSON.stringify(value) === compact
    return { name, value, at, awaited: value === undefined, json: isExact ? undefined : compact }
  })
  return foldNames(variables, problems)
}

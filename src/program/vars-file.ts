import { error, fail, type Diagnostic } from '../syntax/diagnostic.js'
import type { JsonFile } from '../syntax/json-file.js'
import type { JsonPath } from '../syntax/json.js'
import { MOST_FAULTS } from '../syntax/limits.js'
import { VARIABLE_NAME } from '../syntax/template.js'
import type { Variable } from './variable.js'

const HALF_CHARACTER = /\p{Surrogate}/u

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
    const [key, value] = [children![0]!, children![1]!]
    const at = json.spanOf(key)
    const text = value.children || value.type === 'null' ? undefined : json.text(value)
    if (!value.children && !HALF_CHARACTER.test(text ?? ''))
      return { name: key.value, value: text, at, awaited: text === undefined }
    const message = value.children
      ? `"${key.value}" is a JSON ${value.type}, but the prompt needs text. Write it as one string.`
      : `"${key.value}" holds half of a \\u surrogate pair, which UTF-8 cannot carry. Complete or remove it.`
    return { name: key.value, value: undefined, at, fault: error('invalid-value', message, at) }
  })
  return foldNames(variables, problems)
}

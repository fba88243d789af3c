import { globProblem } from '../host/ignore-globs.js'
import { attempt, error, fail, type Diagnostic } from '../syntax/diagnostic.js'
import type { JsonFile } from '../syntax/json-file.js'
import { formatPath, isRecord, type JsonPath } from '../syntax/json.js'
import { LIMITS, MOST_FAULTS } from '../syntax/limits.js'
import { suggest } from '../syntax/suggest.js'
import type { Locate, RuleLevel, ScopeOptions, SystemPromptOptions, VariableDeclaration } from './options.js'
import type { RuleName } from './rule-names.js'
import { GLOBAL, scopeName } from './scope.js'
import { SETTINGS_SCHEMA, type Schema } from './settings-schema.js'
import { checkToolOrder } from './tool.js'
import { checkVariableName, type Variable } from './variable.js'
import { readJsonVariables } from './vars-file.js'

export interface Settings extends SystemPromptOptions {
  locate?: Locate
  ignore?: readonly string[]
  rules?: Partial<Record<RuleName, RuleLevel>>
  /** Each scope's `vars`. */
  scopeVariables?: ReadonlyMap<string, readonly Variable[]>
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text in quotes',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list in [ ]',
  object: 'an object in { }',
}

function hasType(value: unknown, type: string): boolean {
  if (type === 'integer' || type === 'number')
    return type === 'integer' ? Number.isInteger(value) : Number.isFinite(value)
  return type === 'array' ? Array.isArray(value) : type === 'object' ? isRecord(value) : typeof value === type
}

/** The parts of `value` that fit the schema. Each part that does not is reported. */
function accept(
  value: unknown,
  schema: Schema,
  path: JsonPath,
  json: JsonFile,
  problems: Diagnostic[],
): unknown {
  if (problems.length >= MOST_FAULTS) return undefined
  const reject = (message: string): undefined =>
    void problems.push(
      error('invalid-settings', `${formatPath(path) || 'This file'} ${message}`, json.span(path)),
    )
  const types = [schema.type ?? []].flat()
  if (types.length === 0) return value
  if (!types.some(type => hasType(value, type)))
    return reject(`must be ${types.map(type => TYPE_NAMES[type]).join(', or ')}.`)
  if (schema.enum && !schema.enum.includes(value as string)) {
    return reject(`is not a valid choice. ${suggest(value as string, schema.enum)}`)
  }
  if (schema.minimum !== undefined && (value as number) < schema.minimum)
    return reject(`must be at least ${schema.minimum}.`)
  if (schema.minLength && value === '') return reject('cannot be empty.')
  if (Array.isArray(value)) {
    return value.flatMap((item, index) => accept(item, schema.items!, [...path, index], json, problems) ?? [])
  }
  if (!isRecord(value)) return value

  const { properties = {}, additionalProperties } = schema
  const entries = Object.entries(value).map(([key, item]) => {
    const inner = Object.hasOwn(properties, key) ? properties[key] : additionalProperties
    if (inner) return [key, accept(item, inner, [...path, key], json, problems)]
    const message = `There is no setting ${formatPath([...path, key])}. ${suggest(key, Object.keys(properties))}`
    problems.push(error('invalid-settings', message, json.keySpan([...path, key])))
    return [key, undefined]
  })
  return Object.fromEntries(entries.filter(([, item]) => item !== undefined))
}

/** Reads `dsh-prompt.json`. What is wrong goes to `problems` and is left out, so that the folder is still checked. */
export function readSettings(json: JsonFile, problems: Diagnostic[]): Settings {
  const file = (accept(json.value, SETTINGS_SCHEMA, [], json, problems) ?? {}) as Settings
  const locate = (...path: JsonPath): ReturnType<JsonFile['keySpan']> => json.keySpan(path)

  const variables: Record<string, VariableDeclaration> = {}
  for (const [name, declaration] of Object.entries(file.variables ?? {})) {
    if (problems.length >= MOST_FAULTS) break
    attempt(problems, () => {
      checkVariableName(name, locate('variables', name))
      const example =
        declaration.example === undefined ? undefined : json.text(json.node(['variables', name, 'example']))
      variables[name] = { ...declaration, example }
    })
  }

  if (Object.keys(file.scopes ?? {}).length > LIMITS.files)
    fail('limit-exceeded', 'These settings name over 100,000 scopes.', locate('scopes'))
  const scopes = new Map<string, ScopeOptions>()
  const scopeVariables = new Map<string, Variable[]>()
  for (const [name, options] of Object.entries(file.scopes ?? {})) {
    if (problems.length >= MOST_FAULTS) break
    attempt(problems, () => {
      const scope = scopeName(name.normalize(), GLOBAL, locate('scopes', name))
      if (scopes.has(scope)) {
        problems.push(
          error('invalid-settings', `The scope "${scope}" is set twice. Keep one.`, locate('scopes', name)),
        )
      }
      const { vars, ...rest } = options as ScopeOptions & { vars?: unknown }
      scopes.set(scope, rest)
      if (vars) scopeVariables.set(scope, readJsonVariables(json, ['scopes', name, 'vars'], problems))
    })
  }

  const ignore = file.ignore?.filter((pattern, index) => {
    const message = globProblem(pattern, index)
    if (message && problems.length < MOST_FAULTS)
      problems.push(error('invalid-settings', message, locate('ignore', index)))
    return !message
  })

  const orderProblems = checkToolOrder({ ...file, locate })
  problems.push(...orderProblems)
  const toolOrder = orderProblems.length === 0 ? file.toolOrder : undefined
  return { ...file, ignore, toolOrder, variables, scopes: Object.fromEntries(scopes), scopeVariables, locate }
}

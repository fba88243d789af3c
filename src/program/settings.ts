import type { ErrorObject } from 'ajv'
import { globProblem } from '../host/ignore-globs.js'
import { attempt, error, fail, type Diagnostic } from '../syntax/diagnostic.js'
import type { JsonFile } from '../syntax/json-file.js'
import { formatPath, isRecord, type JsonPath } from '../syntax/json.js'
import { LIMITS, MOST_FAULTS } from '../syntax/limits.js'
import { onlyNearest, suggest } from '../syntax/suggest.js'
import { checkDeclaration, type VariableDeclaration } from './declaration.js'
import type { Locate, RuleLevel, ScopeOptions, SystemPromptOptions } from './options.js'
import type { RuleName } from './rule-names.js'
import { GLOBAL, scopeName } from './scope.js'
import { checkToolOrder } from './tool.js'
import { checkVariableName, toText, type Value, type Variable } from './variable.js'
import { readJsonVariables } from './vars-file.js'

export interface Settings extends SystemPromptOptions {
  locate?: Locate
  extends?: string | readonly string[]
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

/** What is wrong with a value, as the end of a sentence. */
function faultOf({ keyword, params, data }: ErrorObject): string {
  if (keyword === 'type')
    return `must be ${[params.type]
      .flat()
      .map(type => TYPE_NAMES[type])
      .join(', or ')}.`
  if (keyword === 'enum') return `is not a valid choice. ${suggest(String(data), params.allowedValues)}`
  if (keyword === 'minimum') return `must be at least ${params.limit}.`
  return keyword === 'minLength' ? 'cannot be empty.' : `does not meet the schema's "${keyword}".`
}

/** The JSON Pointer of a key, as Ajv writes it. */
function below(pointer: string, key: string): string {
  return `${pointer}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`
}

/** The parts of the file that fit the schema. Each part that does not is reported once. */
function accept(json: JsonFile, problems: Diagnostic[]): Settings {
  const { validate } = require('#validate-settings') as typeof import('#validate-settings')
  if (validate(json.value)) return json.value as Settings
  const refused = new Set<string>()
  for (const fault of validate.errors!) {
    const unknown: string | undefined = fault.params.additionalProperty
    const pointer = unknown === undefined ? fault.instancePath : below(fault.instancePath, unknown)
    if (refused.has(pointer)) continue
    refused.add(pointer)
    if (problems.length >= MOST_FAULTS) continue
    const path: (string | number)[] = []
    for (const key of pointer.split('/').slice(1))
      path.push(
        json.node(path).type === 'array' ? Number(key) : key.replaceAll('~1', '/').replaceAll('~0', '~'),
      )
    const known = Object.keys(fault.parentSchema!.properties ?? {})
    const likely = onlyNearest(unknown ?? '', known)
    problems.push(
      unknown === undefined
        ? error('invalid-settings', `${formatPath(path) || 'This file'} ${faultOf(fault)}`, json.span(path))
        : error(
            'invalid-settings',
            `There is no setting ${formatPath(path)}. ${suggest(unknown, known)}`,
            json.keySpan(path),
            { fix: likely && !(likely in (fault.data as object)) ? JSON.stringify(likely) : undefined },
          ),
    )
  }
  const keep = (value: unknown, pointer: string): unknown => {
    if (typeof value !== 'object' || value === null) return value
    const entries = Object.entries(value)
      .filter(([key]) => !refused.has(below(pointer, key)))
      .map(([key, item]) => [key, keep(item, below(pointer, key))])
    return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries)
  }
  return isRecord(json.value) ? (keep(json.value, '') as Settings) : {}
}

/** Reads `dsh-prompt.json`. What is wrong goes to `problems` and is left out, so that the folder is still checked. */
export function readSettings(json: JsonFile, problems: Diagnostic[]): Settings {
  const file = accept(json, problems)
  const locate = (...path: JsonPath): ReturnType<JsonFile['keySpan']> => json.keySpan(path)

  const variables: Record<string, VariableDeclaration> = {}
  for (const [name, declaration] of Object.entries(file.variables ?? {})) {
    if (problems.length >= MOST_FAULTS) break
    attempt(problems, () => {
      checkVariableName(name, locate('variables', name))
      const typed = (key: 'example' | 'default'): Value =>
        typeof declaration[key] === 'number'
          ? json.text(json.node(['variables', name, key]))
          : declaration[key]
      const before = problems.length
      checkDeclaration(declaration, ['variables', name], (path, message) =>
        problems.push(error('invalid-settings', `${formatPath(path)} ${message}`, locate(...path))),
      )
      variables[name] =
        problems.length > before
          ? {}
          : { ...declaration, example: toText(typed('example')), default: typed('default') }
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

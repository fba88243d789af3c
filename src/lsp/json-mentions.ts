import { basename } from 'node:path'
import { visit, type JSONPath } from 'jsonc-parser'
import { VARS_FILE } from '../host/listing.js'
import { TOOL_ORDER_REST } from '../program/tool.js'
import { formatSubject, ITEM } from '../program/walk.js'
import { VARIABLE_NAME } from '../syntax/expression.js'
import { LIMITS } from '../syntax/limits.js'
import type { Source } from '../syntax/source.js'
import type { Mention, Note } from './mention.js'

type Meaning = [kind: Mention['kind'], name: string, defines: boolean] | undefined

/** `path` leads from a variable's name into its value. */
function inValue([key, ...steps]: JSONPath): Meaning {
  const variable = String(key).toLowerCase()
  const path = steps.map(step => (typeof step === 'number' ? ITEM : step))
  if (!VARIABLE_NAME.test(variable)) return undefined
  return [path.length > 0 ? 'field' : 'variable', formatSubject({ variable, path }), true]
}

/** `path` leads from a variable's name into its declaration. */
function inDeclaration([variable, ...steps]: JSONPath, text?: string): Meaning {
  const path: string[] = []
  while (steps[0] === 'items' || (steps[0] === 'properties' && steps.length > 1))
    path.push(steps.shift() === 'items' ? ITEM : String(steps.shift()))
  const name = formatSubject({ variable: String(variable), path })
  if (text !== undefined) return steps[0] === 'enum' ? ['value', `${name}=${text}`, true] : undefined
  if (steps[0] === 'example' || steps[0] === 'default')
    return steps.length > 1
      ? inValue([variable!, ...path.map(step => (step === ITEM ? 0 : step)), ...steps.slice(1)])
      : undefined
  return steps.length > 0 ? undefined : [path.length > 0 ? 'field' : 'variable', name, true]
}

/** What the key at `path` names or, with `text`, the value there. */
export function meaningIn(file: string, path: JSONPath, text?: string): Meaning {
  const isKey = text === undefined
  if (basename(file) === VARS_FILE) return isKey ? inValue(path) : undefined
  const [top, scope, key] = path
  if (top === 'variables' && path.length > 1) return inDeclaration(path.slice(1), text)
  if (isKey) {
    if (top !== 'scopes') return undefined
    if (path.length === 2) return ['scope', String(scope), true]
    return key === 'vars' && path.length > 3 ? inValue(path.slice(3)) : undefined
  }
  const list = top === 'scopes' ? key : top
  const namesTool = ['knownTools', 'toolOrder', 'onlyTools', 'hideTools'].includes(String(list))
  return namesTool && text !== TOOL_ORDER_REST ? ['tool', text, list === 'knownTools'] : undefined
}

/** The names in the settings or in vars.json, as far as the file can be made out. */
export function noteJson(source: Source, note: Note): void {
  const mention = (meaning: Meaning, offset: number, length: number): void => {
    const quote = source.text[offset] === '"' ? 1 : 0
    const at = { source, offset: offset + quote, length: Math.max(1, length - 2 * quote) }
    if (meaning) note(meaning[0], meaning[1], at, meaning[2] ? 'definition' : 'use')
  }
  visit(source.text, {
    onObjectProperty(key, offset, length, _line, _column, path) {
      if (path().length < LIMITS.depth) mention(meaningIn(source.file, [...path(), key]), offset, length)
    },
    onLiteralValue(value, offset, length, _line, _column, path) {
      mention(meaningIn(source.file, path(), String(value)), offset, length)
    },
  })
}

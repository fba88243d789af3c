import { toSwitches } from '../program/condition.js'
import { scopesBelow } from '../program/scope.js'
import { toTool, type Tool } from '../program/tool.js'
import { readToolEntry } from '../providers/tool-entry.js'
import { copyTool, type ToolSchema } from '../providers/tool.js'
import { fail } from '../syntax/diagnostic.js'
import { isRecord } from '../syntax/json.js'
import type { ToolInput } from './types.js'

/** A caller's tool, detached from its object, once for each scope that it names below `parent`. */
export function toTools(input: ToolInput, parent: string): Tool[] {
  const read = input?.parameters
    ? { tool: input as ToolSchema }
    : readToolEntry(input && { ...input, scope: null, when: null, unless: null, requires: null })
  if (typeof read === 'string') fail('invalid-tool', read)
  const { name, parameters } = read.tool
  if (typeof name !== 'string' || name === '') fail('invalid-tool', 'A tool needs a name.')
  // An instance of a class, such as a Zod schema, would go to the model as a dump of its fields.
  if (!isRecord(parameters) || Object.getPrototypeOf(Object.getPrototypeOf(parameters) ?? Object.prototype))
    fail('invalid-tool', `The tool "${name}" needs "parameters", a JSON Schema as a plain object.`)
  const switches = toSwitches({ ...input, origin: undefined })
  return scopesBelow(parent, input.scope).map(scope => ({ ...toTool(copyTool(read.tool), scope), switches }))
}

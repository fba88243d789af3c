import { isRecord } from '../syntax/json.js'
import type { ToolSchema } from './tool.js'
import type { ReadTool } from './types.js'

/** OpenAI Chat and Bedrock wrap the definition. */
export const TOOL_WRAPPERS = ['function', 'toolSpec']
const SCHEMA_KEYS = [
  'parameters',
  'input_schema',
  'inputSchema',
  'parametersJsonSchema',
  'parameters_json_schema',
]
/** Bedrock and the AI SDK wrap the schema. */
const SCHEMA_WRAPPERS = ['json', 'jsonSchema']
export const MARKER_KEYS = ['cache_control', 'prompt_cache_breakpoint', 'cachePoint', 'providerOptions']
const READ_KEYS = new Set([
  'type',
  'name',
  'description',
  'strict',
  'input_examples',
  'defer_loading',
  ...TOOL_WRAPPERS,
  ...SCHEMA_KEYS,
  ...MARKER_KEYS,
])
/** What an MCP server tells its client of a tool, and no model. */
export const MCP_METADATA = ['title', 'annotations', 'outputSchema', 'icons', 'execution', '_meta']
/** Fields of the providers' and MCP's definitions that may hold structured data, but no input schema. */
const OTHER_KEYS = new Set([
  ...MCP_METADATA,
  ...['cache_control', 'input_examples', 'allowed_callers', 'output_schema'],
  ...['response', 'responseJsonSchema', 'providerOptions'],
])

/** Finds what would be lost to a misspelt key. Other unknown keys are metadata, which formats keep adding. */
function strayField(fields: Record<string, unknown>, hasSchema: boolean): string | undefined {
  for (const [key, value] of Object.entries(fields)) {
    if (value === null || OTHER_KEYS.has(key) || TOOL_WRAPPERS.includes(key)) continue
    if (!hasSchema && (typeof value === 'object' || /param|schema/i.test(key))) {
      return `has no schema, but has ${JSON.stringify(key)}. Put its JSON Schema under "parameters", beside its name.`
    }
    if (fields.description === undefined && /^d[ei][sc]/i.test(key)) {
      return `has no description, but has ${JSON.stringify(key)}. Did you mean "description"?`
    }
  }
  return undefined
}

/** Reads a tool definition in any provider's spelling, sharing its schema object. A string says what is wrong. */
export function readToolEntry(entry: unknown): ReadTool | string {
  if (!isRecord(entry)) return 'A tool must be an object with "name", "description" and "parameters".'
  if (entry.type != null && entry.type !== 'function' && entry.type !== 'custom') {
    return `Only function tools are supported, not "type": ${JSON.stringify(entry.type)}. Add a provider's built-in tool in the request itself.`
  }
  const wrapper = TOOL_WRAPPERS.find(key => isRecord(entry[key]))
  const fields = (wrapper ? entry[wrapper] : entry) as Record<string, unknown>
  const { name } = fields
  if (typeof name !== 'string' || name === '') return 'A tool needs a "name" that is a non-empty string.'

  const problem = (text: string): string => `Tool ${JSON.stringify(name)} ${text}`
  const description = fields.description ?? undefined
  const strict = fields.strict ?? entry.strict ?? undefined
  if (description !== undefined && typeof description !== 'string') {
    return problem('has a "description" that is not a string.')
  }
  if (strict !== undefined && typeof strict !== 'boolean')
    return problem('has a "strict" that is not true or false.')
  const examples = fields.input_examples ?? entry.input_examples ?? undefined
  if (examples !== undefined && !(Array.isArray(examples) && examples.every(isRecord)))
    return problem('has "input_examples" that are not a list of objects.')
  const deferred = fields.defer_loading ?? entry.defer_loading ?? undefined
  if (deferred !== undefined && typeof deferred !== 'boolean')
    return problem('has a "defer_loading" that is not true or false.')
  const [key, second] = SCHEMA_KEYS.filter(key => fields[key] != null)
  if (second) return problem(`has both "${key}" and "${second}". Keep one.`)
  const all = { ...entry, ...fields }
  const stray = strayField(all, key !== undefined)
  if (stray) return problem(stray)

  const tool: ToolSchema = {
    name,
    ...(description !== undefined && { description }),
    parameters: { type: 'object', properties: {} },
    ...(strict !== undefined && { strict }),
    ...(examples && { input_examples: examples }),
    ...(deferred && { defer_loading: true }),
  }
  const others = Object.entries(all).filter(([key, value]) => value != null && !READ_KEYS.has(key))
  const read = { tool, ...(others.length > 0 && { extra: Object.fromEntries(others) }) }
  if (key === undefined) return read
  const schema = fields[key]
  if (!isRecord(schema)) return problem(`has a "${key}" that is not a JSON Schema object.`)
  const inner = key === 'inputSchema' ? SCHEMA_WRAPPERS.find(key => isRecord(schema[key])) : undefined
  tool.parameters = inner ? (schema[inner] as Record<string, unknown>) : schema
  return { ...read, parametersPath: [wrapper, key, inner].filter(step => step !== undefined) }
}

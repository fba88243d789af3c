import { fail } from '../syntax/diagnostic.js'
import { orderedObject } from '../syntax/json.js'
import { markedHistory, type Marking } from './history.js'
import type { ToolSchema } from './tool.js'
import type { Marker, RequestPlan } from './types.js'

export interface UserMessage {
  role: 'user'
  content: string
}

export interface ObjectSchema {
  type: 'object'
  [keyword: string]: unknown
}

/** Drops undefined fields, so that a spread request never blanks a field that the caller set. */
export function defined<const T extends object>(fields: T): { -readonly [K in keyof T]: T[K] } {
  const result = {} as T
  for (const key in fields) if (fields[key] !== undefined) result[key] = fields[key]
  return result
}

/** Several APIs refuse an empty list where they accept none. */
export function unlessEmpty<List extends readonly unknown[]>(items: List): List | undefined {
  return items.length > 0 ? items : undefined
}

/** The history with its markers, if the format has any, and then the context as a user message. */
export function withContext(plan: RequestPlan, marking?: Marking): unknown[] {
  const history = marking ? markedHistory(plan, marking) : [...(plan.messages ?? [])]
  if (plan.context) history.push({ role: 'user', content: plan.context })
  return history
}

export function systemText({ blocks }: RequestPlan): string {
  return blocks.reduce((text, block) => text + block.text, '')
}

/** A deferred tool is outside the prefix, and takes no marker. Index -1 is the search tool, which comes first. */
export function markerOfTool({ tools, toolMarker }: RequestPlan, index: number): Marker | undefined {
  if (tools[index]?.defer_loading) return undefined
  for (let next = index + 1; next < tools.length; next++) if (!tools[next]!.defer_loading) return undefined
  return toolMarker
}

/** Without the provider's search tool, the model would never find a deferred one. */
export function needsSearch({ tools }: RequestPlan): boolean {
  return tools.some(tool => tool.defer_loading)
}

/** The marker's `ttl` field, if it has one that the API takes. */
export function ttlField<const T extends string>(
  { ttl }: Marker,
  api: string,
  taken: readonly T[],
): { ttl?: T } {
  if (ttl === undefined) return {}
  if (taken.includes(ttl as T)) return { ttl: ttl as T }
  return fail(
    'invalid-ttl',
    `${api} takes a cache ttl of ${taken.map(name => `"${name}"`).join(' or ')}, not "${ttl}". ` +
      'Change "cache.ttl", or set "provider" to the provider that it is meant for.',
  )
}

/** A tool's schema for an API that wants `"type": "object"` spelt out. */
export function objectSchema({ name, parameters }: ToolSchema): ObjectSchema {
  if (parameters.type === 'object') return parameters as ObjectSchema
  if (parameters.type !== undefined) {
    fail('invalid-tool', `The schema of tool ${JSON.stringify(name)} must have "type": "object".`)
  }
  return orderedObject([['type', 'object'], ...Object.entries(parameters)]) as ObjectSchema
}

import { isRecord, type JsonPath } from '../syntax/json.js'
import { blockText, continuesHistory, modelKey, readCall, toolOf } from './call.js'
import type { Fields } from './fields.js'
import { restOf } from './rest.js'
import type { CapturedRequest } from './types.js'
import { defined } from './write.js'

/** Reads a request body in any format, bare or as a log's `{ url, request }`. Undefined when the value is neither. */
export function readRequest(value: unknown): CapturedRequest | undefined {
  if (!isRecord(value)) return undefined
  const url = typeof value.url === 'string' ? value.url : undefined
  const call = readCall(value) ?? readCall(value.request, { url })
  if (!call) return undefined
  const { format, provider, body, blocks } = call
  const root = body === value ? [] : ['request']
  const inFile = (path: JsonPath): JsonPath => [...root, ...path]
  const key = modelKey(body)
  const request: CapturedRequest = defined({
    format,
    provider,
    call,
    root,
    model: call.model === undefined ? undefined : { name: call.model, path: key ? inFile([key]) : ['url'] },
    system: [],
    tools: [],
    messages: [],
    rest: restOf(body, blocks, key ? [key] : undefined).map(each => ({ ...each, path: inFile(each.path) })),
    continues: continuesHistory(call),
  })
  for (const block of blocks) {
    const { part, role, index, value } = block
    const placed = defined({ path: inFile(block.path), marker: block.marker })
    if (part === 'tools') {
      const read = toolOf(value as Fields)
      const parametersPath = read.parametersPath && [...placed.path, ...read.parametersPath]
      request.tools.push(defined({ ...read, ...placed, parametersPath }))
    } else if (part === 'system') request.system.push({ text: value as string, ...placed })
    else
      request.messages.push({
        index,
        role,
        text: blockText(block),
        isText: typeof value === 'string',
        ...placed,
      })
  }
  return request
}

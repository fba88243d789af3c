import { isRecord, orderedObject } from '../syntax/json.js'
import { markerOn, takesMarker } from './markers.js'
import { PROVIDERS, type ProviderName } from './options.js'
import { field, list, textField, type Fields } from './fields.js'
import { providerOfModel } from './rules.js'
import { blocksOf, formatOf } from './shapes.js'
import { toolLine } from './tool.js'
import { MARKER_KEYS, readToolEntry } from './tool-entry.js'
import type { Call, CallBlock, Host, ReadTool, RequestFormat } from './types.js'

/** What a log or the user says of a call, beside its body. */
export interface CallOrigin {
  url?: string
  model?: string
  provider?: ProviderName
}

/** Any other address may be a gateway, behind which the model's name decides. */
const ADDRESSES: readonly (readonly [RegExp, ProviderName | undefined, Host?])[] = [
  [/^api\.anthropic\.com$/, 'anthropic'],
  [/^api\.openai\.com$/, 'openai'],
  [/^api\.deepseek\.com$/, 'deepseek'],
  [/^generativelanguage\.googleapis\.com$/, 'gemini'],
  [/^bedrock-runtime\b/, 'bedrock'],
  [/^api\.x\.ai$/, 'xai'],
  [/^api\.mistral\.ai$/, 'mistral'],
  [/^api\.z\.ai$/, 'zai'],
  [/aiplatform\.googleapis\.com$/, undefined, 'vertex'],
  [/\.azure\.com$/, undefined, 'azure'],
]

/** The key under which a body names its model. */
export function modelKey(body: Fields): string | undefined {
  return ['model', 'modelId'].find(key => typeof body[key] === 'string')
}

/** Bedrock, Gemini and Vertex have the model in the path. The query, which may hold a key, is never read. */
function modelInUrl(url: string): string | undefined {
  const path = url.replace(/[?#][^]*/, '')
  const found = /\/model\/(.+)\/(?:converse|invoke)|\/models\/([^/:]+):/.exec(path)
  return (found?.[1] ?? found?.[2])?.replace(/%3A/gi, ':').replace(/%2F/gi, '/').replace(/%40/g, '@')
}

/** What a body shows of its provider when its model's name does not. */
function providerOfBody(format: RequestFormat, body: Fields, model: string | undefined): ProviderName {
  if (format === 'gemini') return 'gemini'
  if (format === 'ai-sdk') {
    const options = field(list(body.instructions)[0], 'providerOptions')
    return PROVIDERS.find(name => field(options, name)) ?? (model ? 'unknown' : 'anthropic')
  }
  // Many servers take the other formats.
  if (model !== undefined) return 'unknown'
  return format === 'anthropic' ? 'anthropic' : 'openai'
}

/** Reads a request body in any format. Undefined when the value is no request. */
export function readCall(body: unknown, origin: CallOrigin = {}): Call | undefined {
  // A saved build has `system` and `tools` too.
  if (!isRecord(body) || 'formatVersion' in body) return undefined
  const { url = '' } = origin
  const key = modelKey(body)
  const model = origin.model ?? (key ? (body[key] as string) : modelInUrl(url))
  const owner = providerOfModel(model)
  const format = formatOf(body, owner)
  if (!format) return undefined
  const address = /^\w+:\/\/([^/:?#]+)/.exec(url)?.[1] ?? ''
  const [, server, host] = ADDRESSES.find(([pattern]) => pattern.test(address)) ?? []
  const isBedrock = format === 'bedrock' || textField(body, 'anthropic_version').startsWith('bedrock')
  const provider =
    origin.provider ?? server ?? (isBedrock ? 'bedrock' : (owner ?? providerOfBody(format, body, model)))
  const blocks = blocksOf(body, format)
  // A marker on the request itself stands for one on the last block that can take it.
  const marker = markerOn(body)
  const last = marker && blocks.findLast(({ value }) => takesMarker(value))
  if (last) last.marker = marker
  return { format, provider, model, host, body, blocks, relayed: !!address && !server && !host }
}

function without(value: Fields, keys: readonly string[]): Fields {
  return orderedObject(Object.entries(value).filter(([key, item]) => item != null && !keys.includes(key)))
}

/** Markers move from request to request without changing what the model reads. */
function unmarked(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(unmarked)
  if (!isRecord(value)) return value
  const copy = without(value, MARKER_KEYS)
  for (const key of ['content', 'output']) {
    if (!Array.isArray(copy[key])) continue
    const parts = unmarked(copy[key]) as unknown[]
    // A result's string becomes a lone text part in order to take a marker.
    const isLone =
      parts.length === 1 && isRecord(parts[0]) && /^(type,text|text,type)$/.test(`${Object.keys(parts[0])}`)
    copy[key] = isLone ? field(parts[0], 'text') : parts
  }
  return copy
}

/** The definition in a block of the tools. A provider's built-in tool is kept whole, as the schema. */
export function toolOf(entry: Fields): ReadTool & { builtIn?: boolean } {
  const read = readToolEntry(entry)
  if (typeof read !== 'string') return read
  const name = [entry.name, entry.type, ...Object.keys(entry)].find(name => typeof name === 'string') ?? ''
  return { tool: { name, parameters: without(entry, MARKER_KEYS) }, builtIn: true }
}

/** A block's text, or else its compact JSON without markers. */
export function blockText({ part, value }: CallBlock): string {
  if (typeof value === 'string') return value
  if (part !== 'tools') return JSON.stringify(unmarked(value)) ?? 'null'
  const { tool, extra } = toolOf(value as Fields)
  return toolLine(tool, extra)
}

/** Whether two JSON values are equal, down to the order of their keys. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false
  if (Array.isArray(a) || Array.isArray(b)) {
    if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return false
    for (let index = 0; index < a.length; index++) if (!sameJson(a[index], b[index])) return false
    return true
  }
  const keys = Object.keys(b)
  let index = 0
  for (const key in a)
    if (key !== keys[index++] || !sameJson((a as Fields)[key], (b as Fields)[key])) return false
  return index === keys.length
}

/** Whether the model reads two blocks alike. Only two that differ as JSON are written out. */
export function sameBlock(a: CallBlock, b: CallBlock): boolean {
  if (a.part !== b.part || a.role !== b.role) return false
  if (typeof a.value === 'string' || typeof b.value === 'string') return a.value === b.value
  return sameJson(a.value, b.value) || blockText(a) === blockText(b)
}

/** The provider holds the earlier messages, so the body has only the new ones. */
export function continuesHistory({ format, body }: Call): boolean {
  return format === 'openai' && (body.previous_response_id ?? body.conversation) != null
}

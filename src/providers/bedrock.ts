import { isRecord } from '../syntax/json.js'
import { anthropic, claude } from './anthropic.js'
import { markedHistory } from './history.js'
import type { Marker, ProviderData, RequestPlan } from './types.js'
import { defined, objectSchema, ttlField, unlessEmpty } from './write.js'

export const NOVA = /amazon\.nova/i
/** These take markers, but no `ttl` on them. */
const FIVE_MINUTES = /amazon\.nova|claude-(3-|(opus|sonnet)-4-(1-)?\d{8})/i
/** Converse refuses the whole request if the model takes no cachePoint, as these are known not to. */
export const UNCACHED =
  /\b(meta\.llama|deepseek\.r1)|claude-(v2|instant|3-(haiku|sonnet|opus)|3-5-sonnet-20240620)/

export const bedrock: ProviderData = {
  asOf: '2027-01',
  owns: /^bedrock\/|^arn:aws[\w-]*:bedrock:|^([a-z-]+\.)?(anthropic|amazon|meta|mistral|cohere|ai21|deepseek|qwen|openai)\./,
  current: {
    ...anthropic.current,
    toolExamples: false,
    toolSearch: false,
    minTokens: undefined,
    readPrice: undefined,
    writePrice: undefined,
    ttls: { '5m': {}, '1h': {} },
  },
  models: [
    [UNCACHED, { markers: false }],
    [claude('opus-4.7'), { minTokens: 4096 }],
    ...anthropic.models.map(([names, { minTokens }]) => [names, { minTokens }] as const),
    [NOVA, { minTokens: 1000, toolMarker: false, tokenizer: 'o200k' }],
    // So other makers' models get none either, though they may cache on their own. A profile's ARN names no maker.
    [/^(?!.*anthropic\.)(.*\/)?[a-z][\w-]*\.[a-z]/, { markers: false, tokenizer: 'o200k' }],
  ],
  soleTtl: [FIVE_MINUTES, '5m'],
}

export type CachePoint = { cachePoint: { type: 'default'; ttl?: '5m' | '1h' } }
type Json = null | boolean | number | string | Json[] | { [key: string]: Json }
type ToolSpec = { name: string; description?: string; inputSchema: { json: Json }; strict?: boolean }

/** The Converse API's input. */
export interface BedrockRequest<Message = never> {
  modelId?: string
  system?: ({ text: string } | CachePoint)[]
  toolConfig?: { tools: ({ toolSpec: ToolSpec } | CachePoint)[] }
  messages: (Message | { role: 'user'; content: { text: string }[] })[]
}

export function cachePoint(marker: Marker, model = ''): CachePoint {
  const ttl = FIVE_MINUTES.test(model) ? {} : ttlField(marker, 'Bedrock', ['5m', '1h'])
  return { cachePoint: { type: 'default', ...ttl } }
}

/**
 * Converse is reported to refuse a cachePoint right after a document, and reasoning takes none. That Nova takes one
 * beside a tool's call or result is unconfirmed. This reads the AI SDK's parts too.
 */
export function takesCachePoint(part: object, { content }: Record<string, unknown>, model = ''): boolean {
  const kind = (each: unknown): string => (isRecord(each) ? String(each.type ?? Object.keys(each)) : '')
  if (NOVA.test(model) && [content].flat().some(each => kind(each).startsWith('tool'))) return false
  return /^(text|image|toolUse|toolResult|tool-call|tool-result)$/.test(kind(part))
}

/** Converse wants roles to alternate, so the context joins a user message that ends the history. */
function withContext(plan: RequestPlan): unknown[] {
  const { context, model } = plan
  const messages = markedHistory(plan, {
    takes: (part, message) => takesCachePoint(part, message, model),
    mark: (part, marker) => [part, cachePoint(marker, model)],
  })
  if (!context) return messages
  const last = messages.at(-1)
  if (isRecord(last) && last.role === 'user' && Array.isArray(last.content)) {
    return messages.with(-1, { ...last, content: [...last.content, { text: context }] })
  }
  return [...messages, { role: 'user', content: [{ text: context }] }]
}

export function writeBedrock(plan: RequestPlan): BedrockRequest<unknown> {
  const after = (marker: Marker | undefined): CachePoint[] => (marker ? [cachePoint(marker, plan.model)] : [])
  const tools = plan.tools.map(tool => ({
    toolSpec: defined({
      name: tool.name,
      description: tool.description || undefined,
      inputSchema: { json: objectSchema(tool) as Json },
      strict: tool.strict,
    }),
  }))
  const toolConfig = tools.length > 0 ? { tools: [...tools, ...after(plan.toolMarker)] } : undefined
  return defined({
    modelId: plan.model,
    system: unlessEmpty(plan.blocks.flatMap(({ text, marker }) => [{ text }, ...after(marker)])),
    toolConfig,
    messages: withContext(plan),
  })
}

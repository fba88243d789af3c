import { isRecord } from '../syntax/json.js'
import { anthropic } from './anthropic.js'
import { field, items, list, messageBlocks, readMessages, readSystem, readTools } from './read.js'
import type { Body, Captured } from './read.js'
import { plainNames } from './tool-entry.js'
import type { Marker, ProviderData, RequestPlan } from './types.js'
import { defined, objectSchema, ttlField, unlessEmpty } from './write.js'

const NOVA = /amazon\.nova/i

export const bedrock: ProviderData = {
  asOf: '2027-01',
  owns: /^arn:aws[\w-]*:bedrock:|^([a-z-]+\.)?(anthropic|amazon|meta|mistral|cohere|ai21|deepseek)\./,
  current: {
    ...anthropic.current,
    toolExamples: false,
    toolSearch: false,
    minTokens: undefined,
    readPrice: undefined,
    writePrice: undefined,
  },
  models: [
    ...anthropic.models,
    [NOVA, { minTokens: 1000, toolMarker: false }],
    // Converse refuses the whole request if the model takes no cachePoint, as these are known not to.
    [
      /\b(meta\.llama|deepseek\.r1)|claude-(v2|instant|3-(haiku|sonnet|opus)|3-5-sonnet-20240620)/,
      { markers: false },
    ],
    // So other makers' models get none either, though they may cache on their own. A profile's ARN names no maker.
    [/^(?!.*anthropic\.)(.*\/)?[a-z][\w-]*\.[a-z]/, { markers: false, reuse: { by: 'unpublished' } }],
  ],
  ttls: { '5m': {}, '1h': {} },
  withoutTtl: NOVA,
  toolName: plainNames(64),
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
  if (NOVA.test(model)) {
    // Five minutes is its only lifetime, which needs no field.
    ttlField(marker, 'Nova on Bedrock', ['5m'])
    return { cachePoint: { type: 'default' } }
  }
  return { cachePoint: { type: 'default', ...ttlField(marker, 'Bedrock', ['5m', '1h']) } }
}

/** Converse wants roles to alternate, so the context joins a user message that ends the history. */
function withContext({ messages = [], context }: RequestPlan): unknown[] {
  if (!context) return [...messages]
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

export function isBedrock(body: Body): boolean {
  if (!Array.isArray(body.messages) && !Array.isArray(body.system)) return false
  return (
    ['modelId', 'toolConfig', 'inferenceConfig'].some(key => key in body) ||
    [...list(body.system), ...messageBlocks(body)].some(block => isRecord(block) && !('type' in block))
  )
}

export function readBedrock(body: Body): Captured {
  return {
    ...readMessages(body.messages, ['messages'], readSystem(body.system, ['system'])),
    tools: readTools(items(field(body.toolConfig, 'tools'), ['toolConfig', 'tools'])),
  }
}

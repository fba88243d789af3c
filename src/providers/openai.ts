import type { ToolSchema } from './tool.js'
import { CACHE_CONTROL } from './anthropic.js'
import { isReply, type Marking } from './history.js'
import type { Marker, ModelRules, ProviderData, RequestPlan } from './types.js'
import {
  defined,
  needsSearch,
  objectSchema,
  systemText,
  ttlField,
  unlessEmpty,
  withContext,
  type UserMessage,
} from './write.js'

/** Models up to GPT-5.5 cache on their own, and reject markers. */
const AUTOMATIC: Partial<ModelRules> = {
  markers: false,
  implicitMarker: false,
  writePrice: 1,
  orderAssumed: true,
  toolSearch: false,
}

export const openai: ProviderData = {
  asOf: '2027-01',
  owns: /^(ft:)?(gpt-\d|gpt-audio-|chatgpt-|codex-|computer-use-|o\d\b)/,
  current: {
    order: ['tools', 'system'],
    markers: true,
    toolMarker: false,
    toolSearch: true,
    maxMarkers: 3,
    implicitMarker: true,
    takesMoreMarkers: true,
    needsModel: true,
    minTokens: 1024,
    readPrice: 0.1,
    writePrice: 1.25,
    ttls: { '30m': { writePrice: 1.25 }, '12h': { writePrice: 2.5 } },
    tokenizer: 'o200k',
    tokenizerExact: true,
  },
  models: [
    [/gpt-6\.(1-(sol|terra)|2-(sol|astra))/, { tokenizerExact: false, readPrice: 0.05 }],
    [/gpt-6(\.[1-3])?(-|$)/, { tokenizerExact: false }],
    [/gpt-5\.6\b/, {}],
    [/gpt-5\.5-pro/, { ...AUTOMATIC, toolSearch: true, readPrice: 1 }],
    [/gpt-5\.[45]\b(?!-nano)/, { ...AUTOMATIC, toolSearch: true }],
    [/gpt-5(\.[1-4])?([-:]|$)/, AUTOMATIC],
    [/gpt-4\.1|\bo3(-\d|$)/, { ...AUTOMATIC, readPrice: 0.25 }],
    [/gpt-4(o(?!-2024-05|.*audio)|\.5)|\bo1(-\d|$)/, { ...AUTOMATIC, readPrice: 0.5 }],
    [/gpt-4o|\bo[134]\b|codex-mini/, { ...AUTOMATIC, readPrice: undefined }],
    [/computer-use-preview|gpt-audio-mini/, { ...AUTOMATIC, readPrice: undefined, tokenizerExact: false }],
    [/gpt-(4|3\.?5)\b/, { ...AUTOMATIC, readPrice: undefined, tokenizer: 'cl100k' }],
  ],
  soleTtl: [/^azure/i, '30m'],
}

export type Breakpoint = { mode: 'explicit'; ttl?: '30m' | '12h' }

export const EXPLICIT = { mode: 'explicit' } as const

interface DeveloperMessage<Type> {
  role: 'developer'
  content: { type: Type; text: string; prompt_cache_breakpoint?: Breakpoint }[]
}

/** The Responses API's body. */
export interface OpenAIRequest<Message = never> {
  model?: string
  prompt_cache_options?: typeof EXPLICIT
  input: (DeveloperMessage<'input_text'> | Message | UserMessage)[]
  tools?: ((ToolSchema & { type: 'function'; strict: boolean }) | { type: 'tool_search' })[]
}

/** A Chat Completions body whose system prompt is one string, which every compatible server takes. */
export interface ChatRequest<Message = never> {
  model?: string
  messages: ({ role: 'system'; content: string } | Message | UserMessage)[]
  tools?: { type: 'function'; function: ToolSchema }[]
}

/** The Chat Completions API's body. */
export type OpenAIChatRequest<Message = never> = ChatRequest<DeveloperMessage<'text'> | Message> & {
  prompt_cache_options?: typeof EXPLICIT
}

export function breakpoint(marker: Marker): Breakpoint {
  return { mode: 'explicit', ...ttlField(marker, 'OpenAI', ['30m', '12h']) }
}

function chatBreakpoint(marker: Marker): Breakpoint {
  return { mode: 'explicit', ...ttlField(marker, 'OpenAI Chat Completions', ['30m']) }
}

function developer<Type>(plan: RequestPlan, type: Type, mark: typeof breakpoint): DeveloperMessage<Type>[] {
  const content = plan.blocks.map(({ text, marker }) =>
    defined({ type, text, prompt_cache_breakpoint: marker && mark(marker) }),
  )
  return content.length > 0 ? [{ role: 'developer', content }] : []
}

/** Only what the user or a tool said takes a marker. */
function breakpoints(text: string, mark: typeof breakpoint): Marking {
  return {
    text,
    takes: ({ type }, message) => !isReply(message) && /(^|_)(text|image|image_url|file)$/.test(String(type)),
    mark: (part, marker) => [{ ...part, prompt_cache_breakpoint: mark(marker) }],
  }
}

function definition(tool: ToolSchema): ToolSchema {
  const { name, description, strict, defer_loading } = tool
  return defined({ name, description, parameters: objectSchema(tool), strict, defer_loading })
}

export function writeOpenAI(plan: RequestPlan): OpenAIRequest<unknown> {
  // Left to itself this API makes a tool strict, which turns its optional parameters into required ones.
  const tools = plan.tools.map(tool => ({
    type: 'function' as const,
    ...definition(tool),
    strict: tool.strict ?? false,
  }))
  const search = needsSearch(plan) ? [{ type: 'tool_search' as const }] : []
  const input = [
    ...developer(plan, 'input_text', breakpoint),
    ...withContext(plan, breakpoints('input_text', breakpoint)),
  ]
  return defined({
    model: plan.model,
    input,
    tools: unlessEmpty([...search, ...tools]),
    prompt_cache_options: plan.explicitOnly ? EXPLICIT : undefined,
  })
}

function chat(plan: RequestPlan, system: readonly unknown[], marking?: Marking): ChatRequest<unknown> {
  const tools = plan.tools.map(tool => ({ type: 'function' as const, function: definition(tool) }))
  const messages = [...system, ...withContext(plan, marking)]
  return defined({ model: plan.model, messages, tools: unlessEmpty(tools) })
}

export function writeChat(plan: RequestPlan): ChatRequest<unknown> {
  return chat(plan, plan.blocks.length > 0 ? [{ role: 'system', content: systemText(plan) }] : [])
}

export function writeOpenAIChat(plan: RequestPlan): OpenAIChatRequest<unknown> {
  if (plan.cacheControl) {
    const content = plan.blocks.flatMap(({ text, marker }) =>
      marker ? CACHE_CONTROL.mark({ type: 'text', text }, marker) : { type: 'text', text },
    )
    return chat(plan, content.length > 0 ? [{ role: 'system', content }] : [], CACHE_CONTROL)
  }
  // Another server's chat template may not know the developer role.
  if ((plan.provider ?? 'openai') !== 'openai') return writeChat(plan)
  const request = chat(plan, developer(plan, 'text', chatBreakpoint), breakpoints('text', chatBreakpoint))
  return plan.explicitOnly ? { ...request, prompt_cache_options: EXPLICIT } : request
}

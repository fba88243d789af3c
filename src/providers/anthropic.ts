import type { Marking } from './history.js'
import { takesMarker } from './markers.js'
import type { Marker, ProviderData, RequestPlan } from './types.js'
import {
  defined,
  markerOfTool,
  needsSearch,
  objectSchema,
  ttlField,
  unlessEmpty,
  withContext,
  type ObjectSchema,
  type UserMessage,
} from './write.js'

/** Matches these models wherever they are hosted, with or without a date, but no later point release. */
export function claude(names: string): RegExp {
  return new RegExp(`claude-(${names.replaceAll('.', '[-.]')})(?![-.]?\\d{1,2}(?!\\d))(?!\\d)`)
}

const EARLY = { minTokens: 1024, toolSearch: false }

export const anthropic: ProviderData = {
  asOf: '2027-01',
  owns: /^claude-/,
  current: {
    order: ['tools', 'system'],
    markers: true,
    toolMarker: true,
    cacheControl: true,
    toolExamples: true,
    toolSearch: true,
    maxMarkers: 4,
    minTokens: 512,
    minRange: [512, 4096],
    readPrice: 0.1,
    writePrice: 1.25,
    ttls: { '5m': { writePrice: 1.25 }, '1h': { writePrice: 2 } },
    tokenizer: 'claude',
    tokenizerExact: false,
  },
  models: [
    [claude('(fable|mythos)-5.[12]'), { minTokens: 512, readPrice: 0.025 }],
    [claude('(opus|sonnet)-5.5'), { minTokens: 512, readPrice: 0.05 }],
    [claude('(opus|fable|mythos)-5|haiku-5.5'), { minTokens: 512 }],
    [claude('opus-4.8|sonnet-4.[56]|sonnet-5'), { minTokens: 1024 }],
    [claude('opus-4.7'), { minTokens: 2048 }],
    [claude('opus-4.[56]|haiku-4.5'), { minTokens: 4096 }],
    [claude('opus-4|opus-4.[01]|sonnet-4|sonnet-4.0|3.[57]-sonnet|3-opus'), EARLY],
    [claude('3.5-haiku|haiku-3.5'), { ...EARLY, minTokens: 2048 }],
    [claude('3-haiku'), { ...EARLY, minTokens: 2048, readPrice: 0.12 }],
  ],
  // On Vertex, whose ids have a route or an "@" before the date.
  soleTtl: [/^(?=vertex|.*@).*claude-3(-[57])?-(sonnet|opus)/i, '5m'],
}

export type CacheControl = { type: 'ephemeral'; ttl?: '5m' | '1h' }

const SEARCH_TOOL = { type: 'tool_search_tool_bm25_20251119', name: 'tool_search_tool_bm25' } as const

/** The Messages API's body, less `max_tokens`. */
export interface AnthropicRequest<Message = never> {
  model?: string
  system?: { type: 'text'; text: string; cache_control?: CacheControl }[]
  tools?: (
    | typeof SEARCH_TOOL
    | {
        name: string
        description?: string
        input_schema: ObjectSchema
        strict?: boolean
        input_examples?: Record<string, unknown>[]
        defer_loading?: boolean
        cache_control?: CacheControl
      }
  )[]
  messages: (Message | UserMessage)[]
}

export function cacheControl(marker: Marker | undefined): CacheControl | undefined {
  return marker && { type: 'ephemeral', ...ttlField(marker, 'Anthropic', ['5m', '1h']) }
}

export const CACHE_CONTROL: Marking = {
  takes: takesMarker,
  mark: (part, marker) => [{ ...part, cache_control: cacheControl(marker) }],
}

export function writeAnthropic(plan: RequestPlan): AnthropicRequest<unknown> {
  const system = plan.blocks.map(({ text, marker }) =>
    defined({ type: 'text', text, cache_control: cacheControl(marker) }),
  )
  const tools = plan.tools.map((tool, index) => {
    const { name, description, strict, input_examples, defer_loading } = tool
    const [input_schema, marker] = [objectSchema(tool), markerOfTool(plan, index)]
    if (description !== undefined && (strict ?? input_examples ?? defer_loading ?? marker) === undefined)
      return { name, description, input_schema }
    return defined({
      name,
      description,
      input_schema,
      strict,
      input_examples,
      defer_loading,
      cache_control: cacheControl(marker),
    })
  })
  const search =
    needsSearch(plan) && defined({ ...SEARCH_TOOL, cache_control: cacheControl(markerOfTool(plan, -1)) })
  // The API joins adjacent user messages, so the context stays behind any tool results.
  return defined({
    model: plan.model,
    system: unlessEmpty(system),
    tools: unlessEmpty(search ? [search, ...tools] : tools),
    messages: withContext(plan, CACHE_CONTROL),
  })
}

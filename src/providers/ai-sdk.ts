import { orderedObject } from '../syntax/json.js'
import type { ToolSchema } from './tool.js'
import { cacheControl, type CacheControl } from './anthropic.js'
import { cachePoint, takesCachePoint, type CachePoint } from './bedrock.js'
import { isReply, type Marking } from './history.js'
import { takesMarker } from './markers.js'
import { breakpoint, EXPLICIT, type Breakpoint } from './openai.js'
import type { Marker, RequestPlan } from './types.js'
import {
  defined,
  markerOfTool,
  needsSearch,
  objectSchema,
  systemText,
  unlessEmpty,
  withContext,
  type UserMessage,
} from './write.js'

type MarkerOptions = Record<
  string,
  {
    cacheControl?: CacheControl
    promptCacheBreakpoint?: Breakpoint
    deferLoading?: boolean
  } & Partial<CachePoint>
>

/** What the SDK's `jsonSchema()` returns. Like that, it accepts any input. */
export interface AiSdkSchema {
  readonly jsonSchema: Record<string, unknown>
  /** The SDK's own schema type has a private brand, so its types know this one as a Standard Schema. */
  readonly '~standard': { version: 1; vendor: string; validate: (value: unknown) => { value: unknown } }
}

/** Options for `generateText` and `streamText`, less `model`. */
export interface AiSdkRequest<Message = never, Schema = AiSdkSchema> {
  instructions?: { role: 'system'; content: string; providerOptions?: MarkerOptions }[]
  tools?: Record<
    string,
    {
      description?: string
      inputSchema: Schema
      strict?: boolean
      inputExamples?: { input: never }[]
      providerOptions?: MarkerOptions
    }
  >
  messages: (Message | UserMessage)[]
  providerOptions?: { openai: { promptCacheOptions: typeof EXPLICIT } }
}

/** As the providers' own `tools.toolSearchBm25_20251119()` and `tools.toolSearch()` make them. */
const SEARCH_TOOLS = {
  anthropic: [
    'tool_search_tool_bm25',
    { id: 'anthropic.tool_search_bm25_20251119', isProviderExecuted: true, supportsDeferredResults: true },
  ],
  openai: ['tool_search', { id: 'openai.tool_search', isProviderExecuted: false }],
} as const

function markerOptions(
  { provider, model }: RequestPlan,
  marker: Marker | undefined,
): MarkerOptions | undefined {
  if (!marker) return undefined
  if (provider === 'openai') return { openai: { promptCacheBreakpoint: breakpoint(marker) } }
  if (provider === 'bedrock') return { bedrock: cachePoint(marker, model) }
  return { anthropic: { cacheControl: cacheControl(marker) } }
}

function marking(plan: RequestPlan): Marking {
  const { provider, model } = plan
  return {
    takes(part, message) {
      // An answer to a request for approval never reaches the model.
      if (String(part.type).includes('approval')) return false
      if (provider === 'bedrock') return takesCachePoint(part, message, model)
      return provider === 'openai' ? !isReply(message) : takesMarker(part)
    },
    mark(part, marker) {
      const theirs = part.providerOptions as MarkerOptions | undefined
      const ours = markerOptions(plan, marker)![provider!]
      return [{ ...part, providerOptions: { ...theirs, [provider!]: { ...theirs?.[provider!], ...ours } } }]
    },
  }
}

function write<Schema>(
  plan: RequestPlan,
  schemaOf: (tool: ToolSchema) => Schema,
): AiSdkRequest<unknown, Schema> {
  // Each block becomes a system message, and a provider without markers has no use for several.
  const split = plan.blocks.length === 0 || plan.blocks.some(block => block.marker)
  const blocks: RequestPlan['blocks'] = split ? plan.blocks : [{ text: systemText(plan) }]
  const instructions = blocks.map(({ text, marker }) =>
    defined({ role: 'system', content: text, providerOptions: markerOptions(plan, marker) }),
  )
  const tools = plan.tools.map((tool, index): [string, object] => {
    const { name, description, strict } = tool
    const inputExamples = tool.input_examples?.map(input => ({ input }))
    const providerOptions = tool.defer_loading
      ? { [plan.provider!]: { deferLoading: true } }
      : markerOptions(plan, markerOfTool(plan, index))
    return [
      name,
      defined({ description, inputSchema: schemaOf(tool), strict, inputExamples, providerOptions }),
    ]
  })
  if (needsSearch(plan)) {
    const [name, fields] = SEARCH_TOOLS[plan.provider as keyof typeof SEARCH_TOOLS]
    tools.unshift([
      name,
      { type: 'provider', ...fields, args: {}, inputSchema: schemaOf({ name, parameters: {} }) },
    ])
  }
  return defined({
    instructions: unlessEmpty(instructions),
    tools: unlessEmpty(tools) && (orderedObject(tools) as AiSdkRequest<unknown, Schema>['tools']),
    messages: withContext(plan, marking(plan)),
    providerOptions: plan.explicitOnly ? { openai: { promptCacheOptions: EXPLICIT } } : undefined,
  })
}

/** As plain JSON: each `inputSchema` still needs the SDK's `jsonSchema()` around it. */
export function writeAiSdk(plan: RequestPlan): AiSdkRequest<unknown, object> {
  return write(plan, objectSchema)
}

const STANDARD: AiSdkSchema['~standard'] = {
  version: 1,
  vendor: 'dsh-prompt',
  validate: value => ({ value }),
}

export function writeAiSdkCall(plan: RequestPlan): AiSdkRequest<unknown> {
  // The SDK sends a schema with this symbol as it is, whereas it rewrites a mere Standard Schema.
  return write(plan, tool => ({
    [Symbol.for('vercel.ai.schema')]: true,
    jsonSchema: objectSchema(tool),
    validate: undefined,
    '~standard': STANDARD,
  }))
}

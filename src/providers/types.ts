import type { JsonPath } from '../syntax/json.js'
import type { CacheOptions, ProviderName } from './options.js'
import type { ToolSchema, ToolSupport } from './tool.js'

export const REQUEST_FORMATS = [
  'anthropic',
  'openai',
  'openai-chat',
  'deepseek',
  'gemini',
  'bedrock',
  'ai-sdk',
] as const
/** The shape of one API's request. `openai` is the Responses API. */
export type RequestFormat = (typeof REQUEST_FORMATS)[number]

/** A cache marker. Without a `ttl`, the provider's default applies. */
export interface Marker {
  ttl?: CacheOptions['ttl']
}

/** A provider's prefix-cache rules for one model, after the settings' overrides. Unknown figures are undefined. */
export interface CacheRules extends ToolSupport {
  provider: ProviderName
  model?: string
  /** False when a model was named that the data does not list, so the provider's current rules stand in. */
  modelKnown: boolean
  /** The month in which the rules were read, as `YYYY-MM`. */
  asOf: string
  /** The order of the first two parts of the prefix; context and messages follow. */
  order: readonly ['tools', 'system'] | readonly ['system', 'tools']
  /** The provider does not publish that order. */
  orderAssumed?: boolean
  /** Whether requests carry markers on system blocks, and on the last tool. */
  markers: boolean
  toolMarker: boolean
  maxMarkers: number
  /** The provider itself marks the end of every request. */
  implicitMarker?: boolean
  ttl?: CacheOptions['ttl']
  /**
   * What is reused after a change: up to a surviving marker; a multiple of `step` tokens (1 for the whole
   * common prefix); or an amount that is not public, of which the shared tokens are an upper bound.
   */
  reuse: { by: 'markers' } | { by: 'step'; step: number } | { by: 'unpublished' }
  minTokens?: number
  /** Multiples of the input price. */
  readPrice?: number
  writePrice?: number
  /** The chosen tokenizer or else the model's default, and whether it is the model's own, not a stand-in. */
  tokenizer: string
  tokenizerExact: boolean
}

export type Ttl = NonNullable<CacheOptions['ttl']>

export type ModelRules = Omit<CacheRules, 'provider' | 'model' | 'modelKnown' | 'asOf' | 'ttl'>

/** What is known of one provider. */
export interface ProviderData {
  asOf: string
  /** Matches the names of models that only this provider would be asked for. */
  owns?: RegExp
  /** The rules of its newest models, which also serve when no model is named. */
  current: ModelRules
  /** How each known model differs; the first match counts. */
  models: readonly (readonly [RegExp, Partial<ModelRules>])[]
  /** The lifetimes that a marker can ask for, each with its write price if known. Empty without markers. */
  ttls: Partial<Record<Ttl, { writePrice?: number }>>
  /** Matches the models that take markers, but no `ttl` on them. */
  withoutTtl?: RegExp
  /** Absent when the provider sets no rule. */
  toolName?: { pattern: RegExp; rule: string }
}

/** What every request format is written from. */
export interface RequestPlan {
  blocks: readonly { text: string; marker?: Marker }[]
  tools: readonly ToolSchema[]
  /** Goes on the last tool that is not deferred. */
  toolMarker?: Marker
  /** The last user message; empty for none. */
  context: string
  model?: string
  /** The caller's history, in the format's own shape. It is never changed. */
  messages?: readonly unknown[]
  /** Matters only to a format that serves several providers. */
  provider?: ProviderName
}

/** A tool definition, read from any provider's spelling. */
export interface ReadTool {
  tool: ToolSchema
  /** Leads to its schema; absent when it has none. */
  parametersPath?: JsonPath
  /** Its other fields, such as `allowed_callers`, if it has any. */
  extra?: Record<string, unknown>
}

/** A request body, read back. Every `path` leads from the body's root to the thing's JSON value. */
export interface CapturedRequest {
  format: RequestFormat
  /** Undefined when the body does not tell. */
  provider?: ProviderName
  model?: { name: string; path: JsonPath }
  /** `path` leads to the text's string. */
  system: { text: string; path: JsonPath; marker?: Marker }[]
  /** `path` leads to the entry and `parametersPath` to its schema. A provider's built-in tool has `builtIn`. */
  tools: (ReadTool & { path: JsonPath; builtIn?: boolean; marker?: Marker })[]
  /**
   * One entry for each content block of each message, in order. `text` is a text block's own text (`path` then
   * leads to the string), or else the block as compact JSON without its marker. A string and a lone text
   * block read the same. `index` is the message's place in the body's own list.
   */
  messages: { index: number; role: string; text: string; isText: boolean; path: JsonPath; marker?: Marker }[]
  /** All else in the body. Whether it bears on the cache is not known here. */
  rest: { path: JsonPath; value: unknown }[]
  /** The provider holds the earlier messages, so `messages` has only the new ones. */
  continues: boolean
}

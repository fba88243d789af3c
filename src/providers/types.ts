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
  ttl?: Ttl
}

/** A provider's prefix-cache rules for one model, after the settings' overrides. Unknown figures are undefined. */
export interface CacheRules extends ToolSupport {
  provider: ProviderName
  model?: string
  /** A cloud that serves the provider's models, under slightly other rules. */
  host?: Host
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
  /** It takes more markers than that, and uses the latest. */
  takesMoreMarkers?: boolean
  /** Its older models reject markers, so none can be written without knowing the model. */
  needsModel?: boolean
  /** In a Chat Completions body its markers are Anthropic's `cache_control`, which gateways pass on. */
  cacheControl?: boolean
  /** The provider itself marks the end of every request. */
  implicitMarker?: boolean
  ttl?: Ttl
  minTokens?: number
  /** Where the model is not known, the least and the most that its minimum may be. */
  minRange?: readonly [number, number]
  /** Multiples of the input price. */
  readPrice?: number
  writePrice?: number
  /** The write price of each lifetime that a marker can ask for. */
  ttls: Partial<Record<Ttl, { writePrice?: number }>>
  /** Dollars for a million input tokens, and the date of the list that gave them. See `withPrices`. */
  inputPrice?: number
  pricesAsOf?: string
  /** The chosen tokenizer or else the model's default, and whether it is the model's own, not a stand-in. */
  tokenizer: string
  tokenizerExact: boolean
  /** The template that prompts were rendered with, and what has kept their figures from being exact. */
  chatTemplate?: { file: string; doubts: ReadonlySet<string> }
}

export type Ttl = NonNullable<CacheOptions['ttl']>

export type Host = 'azure' | 'vertex'

export type ModelRules = Omit<CacheRules, 'provider' | 'model' | 'modelKnown' | 'asOf' | 'ttl'>

/** What is known of one provider. */
export interface ProviderData {
  asOf: string
  /** Matches the names of models that only this provider would be asked for. */
  owns?: RegExp
  /** It serves any maker's models. */
  anyModel?: boolean
  /** The rules of its newest models, which also serve when no model is named. */
  current: ModelRules
  /** How each known model differs; the first match counts. */
  models: readonly (readonly [RegExp, Partial<ModelRules>])[]
  /** Matches the ids, route included, of the models that take no lifetime but the default, which follows. */
  soleTtl?: readonly [RegExp, Ttl]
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
  /** The first goes on the end of the history, and a second where the request before it ended. */
  historyMarkers?: readonly Marker[]
  /** Turns off the marker that the provider would put at the end of the request. */
  explicitOnly?: boolean
  /** Matters only to a format that serves several providers. */
  provider?: ProviderName
  cacheControl?: boolean
}

/** A tool definition, read from any provider's spelling. */
export interface ReadTool {
  tool: ToolSchema
  /** Leads to its schema; absent when it has none. */
  parametersPath?: JsonPath
  /** Its other fields, such as `allowed_callers`, if it has any. */
  extra?: Record<string, unknown>
}

export type CallPart = 'tools' | 'system' | 'messages'

/** A tool, a system text, or a content block of a message. */
export interface CallBlock {
  part: CallPart
  /** Its message's role, and that message's place in the body's own list. Empty and -1 outside the messages. */
  role: string
  index: number
  /** A text, or else the body's own JSON value. A string and a lone text block read the same. */
  value: unknown
  path: JsonPath
  marker?: Marker
}

/** A request as a cache sees it. It shares its values with the body, so reading one costs little. */
export interface Call {
  format: RequestFormat
  provider: ProviderName
  model?: string
  host?: Host
  body: Record<string, unknown>
  /** Tools, system text, then messages. */
  blocks: CallBlock[]
  /** It went to an address that is no provider's own, such as a gateway's. */
  relayed?: boolean
  /** It is only a prompt, which some conversation will follow. */
  open?: boolean
}

/** A request body, read back. Every `path` leads from the file's root to the thing's JSON value. */
export interface CapturedRequest {
  format: RequestFormat
  call: Call
  /** Leads to the body, which a line of a log wraps. */
  root: JsonPath
  provider: ProviderName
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

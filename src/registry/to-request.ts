import { toBlocks, toolMarker, type Block } from '../evaluate/blocks.js'
import { basisOf } from '../evaluate/draft.js'
import { sectionSegments } from '../evaluate/parts.js'
import { renderContextSnapshot } from '../evaluate/render.js'
import type { Rendered } from '../evaluate/rendered.js'
import { textOf, type Segment } from '../evaluate/segment.js'
import { checkKeys, PROVIDER_KEYS, type Keys } from '../program/known-keys.js'
import type { AiSdkRequest } from '../providers/ai-sdk.js'
import type { AnthropicRequest } from '../providers/anthropic.js'
import type { BedrockRequest } from '../providers/bedrock.js'
import { formatOptions, toolSupport, writeCall, writeRequest } from '../providers/formats.js'
import type { GeminiRequest } from '../providers/gemini.js'
import type { ChatRequest, OpenAIChatRequest, OpenAIRequest } from '../providers/openai.js'
import type { ProviderOptions } from '../providers/options.js'
import { isReply } from '../providers/history.js'
import { markersIn } from '../providers/markers.js'
import { cacheRules } from '../providers/rules.js'
import { fitTool, type ToolSchema } from '../providers/tool.js'
import type { CacheRules, Marker, RequestFormat, RequestPlan } from '../providers/types.js'
import { attempt, error, fail, throwIfErrors, warning, type Diagnostic } from '../syntax/diagnostic.js'
import type { PromptAssembly } from './types.js'

/** `provider`, `model` and `cache` default to the settings of the registry that made the assembly. */
export interface RequestOptions<Message = unknown> extends Omit<
  ProviderOptions,
  'tokenizer' | 'chatTemplate'
> {
  /** The history, in the format's own shape. Neither the list nor its messages are changed. */
  messages?: readonly Message[]
  /** How many markers you will add afterwards, such as a request-level `cache_control`. The history is then yours to mark. */
  reserveMarkers?: number
}

/** What `toRequest` returns for each format. `Model` holds the model field when the call names one. */
export interface Requests<Message = never, Model = unknown> {
  anthropic: AnthropicRequest<Message> & Model
  openai: OpenAIRequest<Message> & Model
  'openai-chat': OpenAIChatRequest<Message> & Model
  deepseek: ChatRequest<Message> & Model
  gemini: GeminiRequest<Message> & Model
  bedrock: BedrockRequest<Message> & { modelId: string | undefined }
  'ai-sdk': AiSdkRequest<Message>
}

// A request counts no tokens, but takes `tokenizer`, so that one object can serve a registry too.
const REQUEST_KEYS: Keys<RequestOptions> = { ...PROVIDER_KEYS, messages: true, reserveMarkers: true }

/** Any message. The shape only makes TypeScript infer a literal's arrays as mutable, as the SDKs want them. */
type AnyMessage = { [key: string]: AnyMessage } | AnyMessage[] | NonNullable<unknown> | null | undefined

/** From this many characters on, it is not worth letting the provider write a context that no later request has. */
const LONG_CONTEXT = 1000

/** Places our markers beside the caller's own. Where room runs out, the tools' goes first. */
function planMarkers(
  system: readonly Block[],
  onTools: Marker | undefined,
  context: string,
  rules: CacheRules,
  { messages = [], reserveMarkers = 0 }: RequestOptions,
): Pick<RequestPlan, 'blocks' | 'toolMarker' | 'historyMarkers' | 'explicitOnly'> {
  if (!rules.markers) return { blocks: system }
  const theirs = markersIn(messages)
  let room = rules.maxMarkers - theirs.length - reserveMarkers
  if (room < 0 && !rules.takesMoreMarkers) {
    fail(
      'too-many-markers',
      `${rules.provider} takes ${rules.maxMarkers} cache markers, but the messages and "reserveMarkers" come to ` +
        `${rules.maxMarkers - room}. Remove the markers of earlier messages.`,
    )
  }
  const isOurs = room === rules.maxMarkers && messages.length > 0
  // Behind text that changes every turn, a history would be written each time and never read.
  const isLost = system.at(-1)?.changes === 'turn'
  const explicitOnly = isOurs && rules.implicitMarker && (isLost || context.length >= LONG_CONTEXT)
  // A provider's own marker ends the history, unless the context follows that.
  const marksHistory = isOurs && !isLost && !(rules.implicitMarker && !context) && messages.some(isReply)
  // Without its own marker the provider does not look back, so the last request's end needs one too.
  const historyMarkers = marksHistory ? (explicitOnly ? [{}, {}] : [{}]) : []
  if (marksHistory) room -= rules.takesMoreMarkers ? 1 : 2

  // No one-hour marker may follow a shorter one, and it pays for the whole prefix anyway.
  const forAnHour = theirs.some(({ ttl }) => ttl === '1h') || (reserveMarkers > 0 && rules.ttl === '1h')
  const allow = (marker?: Marker): Marker | undefined =>
    marker && room-- > 0 ? (forAnHour ? { ttl: '1h' } : marker) : undefined
  const blocks = system.map(({ text, marker }) => ({ text, marker: allow(marker) }))
  return { blocks, toolMarker: allow(onTools), historyMarkers, explicitOnly }
}

/** What a request is made of, with the provider options that its format selects. */
interface Content {
  system: readonly Segment[]
  context: string
  tools: readonly ToolSchema[]
  settings: ProviderOptions
}

function planRequest(
  format: RequestFormat,
  { system, context, tools, settings }: Content,
  options: RequestOptions,
  problems: Diagnostic[],
): RequestPlan {
  const rules = cacheRules(settings)
  const { provider, model } = rules
  const { messages = [] } = options
  if (!Array.isArray(messages)) fail('invalid-messages', '"messages" must be an array of messages.')
  if (rules.needsModel && rules.markers && !model) {
    const fix = 'Give --model or the "model" option, or set "model" in dsh-prompt.json to one of its own.'
    problems.push(
      error(
        'missing-model',
        `A request to ${provider} needs a model, since older ones reject cache markers. ${fix}`,
      ),
    )
  }
  throwIfErrors(problems)

  const support = toolSupport(format, rules)
  const onTools = support.toolMarker ? toolMarker(rules) : undefined
  return {
    provider,
    model,
    cacheControl: rules.markers && rules.cacheControl,
    tools: tools.map(tool => fitTool(tool, support)),
    messages,
    context,
    ...planMarkers(toBlocks(system, rules), onTools, context, rules, options),
  }
}

/**
 * The argument of a provider's SDK call: system blocks, tools, cache markers, your history, and then the runtime
 * context as the last user message. Throws a `PromptError`.
 */
export function toRequest<Format extends RequestFormat, const Message extends AnyMessage = never>(
  assembly: PromptAssembly,
  format: Format,
  options: RequestOptions<Message> & { model: string },
): Requests<NoInfer<Message>, { model: string }>[Format]
export function toRequest<Format extends RequestFormat, const Message extends AnyMessage = never>(
  assembly: PromptAssembly,
  format: Format,
  options?: RequestOptions<Message>,
): Requests<NoInfer<Message>>[Format]
export function toRequest(
  assembly: PromptAssembly,
  format: RequestFormat,
  options: RequestOptions = {},
): object {
  checkKeys('toRequest', options, REQUEST_KEYS, "Add the provider's own fields to its result.")
  const problems: Diagnostic[] = []
  const content = {
    system: sectionSegments(assembly, 'section', problems),
    context: assembly.contextInHistory
      ? ''
      : (attempt(problems, () => renderContextSnapshot(assembly)) ?? ''),
    tools: assembly.tools,
    settings: formatOptions(format, basisOf(assembly).environment.options, options),
  }
  return writeCall(format, planRequest(format, content, options, problems))
}

/** @internal The request as plain JSON with no history, as `build --format` prints it. `options` are the format's. */
export function requestFragment(
  { parts, tools, options }: Rendered,
  format: RequestFormat,
  problems: Diagnostic[],
): object {
  const content = { system: parts.system, context: textOf(parts.context), tools, settings: options }
  const plan = planRequest(format, content, {}, [])
  for (const [key, instead] of [
    ['input_examples', 'they end its description'],
    ['defer_loading', 'it is loaded like any other'],
  ] as const) {
    const index = tools.findIndex((tool, index) => tool[key] && !plan.tools[index]![key])
    const message = `This format and model take no "${key}" on a tool, so ${instead}.`
    if (index >= 0) problems.push(warning('tool-field-left-out', message, parts.tools[index]!.trace(0).at))
  }
  const { modelKnown, markers } = cacheRules(options)
  if (options.cache?.markers && !markers && !modelKnown) {
    const message =
      `No cache marker is written for "${options.model}" in this format, so nothing may be cached. ` +
      'If the model takes markers, set "provider" to its maker, and use a format that has them.'
    problems.push(warning('markers-left-out', message))
  }
  return writeRequest(format, plan)
}

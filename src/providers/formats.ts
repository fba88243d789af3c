import { fail } from '../syntax/diagnostic.js'
import { isRecord } from '../syntax/json.js'
import type { ProviderName, ProviderOptions } from './options.js'
import { isAiSdk, readAiSdk, writeAiSdk, writeAiSdkCall } from './ai-sdk.js'
import { isAnthropic, readAnthropic, writeAnthropic } from './anthropic.js'
import { isBedrock, readBedrock, writeBedrock } from './bedrock.js'
import { isGemini, readGemini, writeGemini, writeGeminiCall } from './gemini.js'
import { isOpenAI, readChat, readOpenAI, writeChat, writeOpenAI, writeOpenAIChat } from './openai.js'
import { field, isSystemMessage, list, type Body, type Captured } from './read.js'
import { restOf } from './rest.js'
import { namedProvider, overrideProvider, providerOfModel } from './rules.js'
import type { ToolSupport } from './tool.js'
import { REQUEST_FORMATS, type CapturedRequest, type RequestFormat, type RequestPlan } from './types.js'
import { defined } from './write.js'

interface Format {
  /** The providers that take it; the first is its default. */
  providers: readonly [ProviderName, ...ProviderName[]]
  write: (plan: RequestPlan) => object
  /** The argument of the official SDK's call, where that is not the plain JSON. */
  writeCall?: (plan: RequestPlan) => object
  read: (body: Body) => Captured
  /** It has a place for `input_examples` and `defer_loading`, if the model takes them. */
  richTools?: boolean
}

const FORMATS: Record<RequestFormat, Format> = {
  anthropic: { providers: ['anthropic'], write: writeAnthropic, read: readAnthropic, richTools: true },
  openai: { providers: ['openai'], write: writeOpenAI, read: readOpenAI, richTools: true },
  'openai-chat': { providers: ['openai', 'vllm', 'llama.cpp'], write: writeOpenAIChat, read: readChat },
  deepseek: { providers: ['deepseek', 'vllm', 'llama.cpp'], write: writeChat, read: readChat },
  gemini: { providers: ['gemini'], write: writeGemini, writeCall: writeGeminiCall, read: readGemini },
  bedrock: { providers: ['bedrock'], write: writeBedrock, read: readBedrock },
  // Anthropic's markers are the safe default: all its models take them, and other providers ignore them.
  'ai-sdk': {
    providers: ['anthropic', 'openai', 'bedrock', 'deepseek', 'gemini', 'vllm', 'llama.cpp'],
    write: writeAiSdk,
    writeCall: writeAiSdkCall,
    read: readAiSdk,
    richTools: true,
  },
}

function isRequestFormat(name: string): name is RequestFormat {
  return Object.hasOwn(FORMATS, name)
}

/** The provider that a format selects: the one that the options name, if it takes this format. */
export function formatProvider(format: RequestFormat, options: ProviderOptions = {}): ProviderName {
  if (!isRequestFormat(format)) {
    fail(
      'unknown-format',
      `No request format is named ${JSON.stringify(format)}. Use one of: ${REQUEST_FORMATS.join(', ')}.`,
    )
  }
  const { providers } = FORMATS[format]
  const named = namedProvider(options)
  return named && providers.includes(named) ? named : providers[0]
}

/** The provider options for writing a format, from a folder's settings and one call's choices. */
export function formatOptions(
  format: RequestFormat,
  settings: ProviderOptions,
  chosen: ProviderOptions = {},
): ProviderOptions {
  const options = overrideProvider(settings, chosen)
  // Other makers serve their models in this format too, and take neither OpenAI's roles nor its markers.
  const guest = format === 'openai-chat' && providerOfModel(chosen.model) === options.provider
  const provider = (guest && options.provider) || formatProvider(format, options)
  return overrideProvider(settings, { ...chosen, provider })
}

/** What a format can say of a tool to a model. */
export function toolSupport(format: RequestFormat, model: ToolSupport): ToolSupport {
  return FORMATS[format].richTools ? model : {}
}

/** The request as plain JSON. */
export function writeRequest(format: RequestFormat, plan: RequestPlan): object {
  return FORMATS[format].write(plan)
}

/** The request as the format's official SDK takes it. */
export function writeCall(format: RequestFormat, plan: RequestPlan): object {
  return (FORMATS[format].writeCall ?? FORMATS[format].write)(plan)
}

function formatOf(body: Body, owner: ProviderName | undefined): RequestFormat | undefined {
  if (isGemini(body)) return 'gemini'
  if (isAiSdk(body)) return 'ai-sdk'
  if (isOpenAI(body)) return 'openai'
  if (isBedrock(body)) return 'bedrock'
  if (isAnthropic(body)) return 'anthropic'
  if (!Array.isArray(body.messages) || !body.messages.every(isRecord)) return undefined
  if (owner === 'anthropic' && !body.messages.some(isSystemMessage)) {
    if (!list(body.tools).some(tool => field(tool, 'function'))) return 'anthropic'
  }
  return owner === 'deepseek' ? 'deepseek' : 'openai-chat'
}

/** What a body without a telling model still shows of its provider. */
function providerOfBody(format: RequestFormat, body: Body): ProviderName | undefined {
  if (format === 'openai-chat')
    return field(list(body.messages)[0], 'role') === 'developer' ? 'openai' : undefined
  if (format !== 'ai-sdk') return formatProvider(format)
  const options = field(list(body.instructions)[0], 'providerOptions')
  return FORMATS[format].providers.find(name => field(options, name))
}

/** Reads a captured request body in any format. Undefined when the value is no request. */
export function readRequest(body: unknown): CapturedRequest | undefined {
  // A saved build has `system` and `tools` too.
  if (!isRecord(body) || 'formatVersion' in body) return undefined
  const key = ['model', 'modelId'].find(key => typeof body[key] === 'string')
  const model = key === undefined ? undefined : { name: body[key] as string, path: [key] }
  const owner = providerOfModel(model?.name)
  const format = formatOf(body, owner)
  if (!format) return undefined
  const provider = format === 'bedrock' ? 'bedrock' : (owner ?? providerOfBody(format, body))
  const read = FORMATS[format].read(body)
  const continues = format === 'openai' && (body.previous_response_id ?? body.conversation) != null
  return defined({ format, provider, model, ...read, rest: restOf(body, read, model?.path), continues })
}

import { fail } from '../syntax/diagnostic.js'
import type { ProviderName, ProviderOptions } from './options.js'
import { writeAiSdk, writeAiSdkCall } from './ai-sdk.js'
import { writeAnthropic } from './anthropic.js'
import { writeBedrock } from './bedrock.js'
import { writeGemini, writeGeminiCall } from './gemini.js'
import { writeChat, writeOpenAI, writeOpenAIChat } from './openai.js'
import { namedProvider, overrideProvider, providerOfModel } from './rules.js'
import type { ToolSupport } from './tool.js'
import { REQUEST_FORMATS, type RequestFormat, type RequestPlan } from './types.js'

interface Format {
  /** The providers that take it; the first is its default. */
  providers: readonly [ProviderName, ...ProviderName[]]
  write: (plan: RequestPlan) => object
  /** The argument of the official SDK's call, where that is not the plain JSON. */
  writeCall?: (plan: RequestPlan) => object
  /** It has a place for `input_examples` and `defer_loading`, if the model takes them. */
  richTools?: boolean
}

const FORMATS: Record<RequestFormat, Format> = {
  anthropic: { providers: ['anthropic'], write: writeAnthropic, richTools: true },
  openai: { providers: ['openai'], write: writeOpenAI, richTools: true },
  'openai-chat': { providers: ['openai', 'vllm', 'llama.cpp'], write: writeOpenAIChat },
  deepseek: { providers: ['deepseek', 'vllm', 'llama.cpp'], write: writeChat },
  gemini: { providers: ['gemini'], write: writeGemini, writeCall: writeGeminiCall },
  bedrock: { providers: ['bedrock'], write: writeBedrock },
  // Anthropic's markers are the safe default: all its models take them, and other providers ignore them.
  'ai-sdk': {
    providers: ['anthropic', 'openai', 'bedrock', 'deepseek', 'gemini', 'vllm', 'llama.cpp'],
    write: writeAiSdk,
    writeCall: writeAiSdkCall,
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

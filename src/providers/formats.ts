import { fail } from '../syntax/diagnostic.js'
import { writeAiSdk, writeAiSdkCall } from './ai-sdk.js'
import { writeAnthropic } from './anthropic.js'
import { writeBedrock } from './bedrock.js'
import { writeGemini, writeGeminiCall } from './gemini.js'
import { writeChat, writeOpenAI, writeOpenAIChat } from './openai.js'
import { PROVIDERS, type ProviderName, type ProviderOptions } from './options.js'
import { namedProvider, overrideProvider, providerOfModel, soleTtl } from './rules.js'
import { REQUEST_FORMATS, type CacheRules, type RequestFormat, type RequestPlan } from './types.js'
import { ttlField } from './write.js'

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
    // A bare spread would keep every writer in a bundle that makes no request.
    providers: /* @__PURE__ */ ((): Format['providers'] => ['anthropic', ...PROVIDERS])(),
    write: writeAiSdk,
    writeCall: writeAiSdkCall,
    richTools: true,
  },
}

/** The provider that a format selects: the one that the options name, if it takes this format. */
function formatProvider(format: RequestFormat, options: ProviderOptions): ProviderName {
  if (!Object.hasOwn(FORMATS, format)) {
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
  const named = namedProvider(options)
  // Gateways and other makers serve any model in OpenAI's formats. Those take neither its roles nor its markers.
  const model = format === 'openai-chat' ? options.model : format === 'openai' ? chosen.model : undefined
  const isGuest = model !== undefined && !FORMATS[format].providers.includes(named!)
  const provider = isGuest
    ? (chosen.provider ?? (chosen.model ? providerOfModel(model) : named) ?? 'unknown')
    : formatProvider(format, options)
  return overrideProvider(settings, { ...chosen, provider })
}

/** What a format can say of a tool, of all that the model takes. */
export function toolSupport(
  format: RequestFormat,
  rules: CacheRules,
): Pick<CacheRules, 'toolExamples' | 'toolSearch' | 'toolMarker'> {
  if (!FORMATS[format].richTools) return { toolMarker: format === 'bedrock' && rules.toolMarker }
  // The AI SDK drops a cachePoint on a tool.
  return rules.provider === 'bedrock' ? { toolMarker: false } : rules
}

/** Refuses a lifetime that the API has, but this model or its host lacks. */
function checked(plan: RequestPlan): RequestPlan {
  const sole = plan.provider && soleTtl(plan.provider, plan.model)
  if (sole)
    for (const marker of [plan.toolMarker, ...plan.blocks.map(block => block.marker)])
      ttlField(marker ?? {}, plan.model!, [sole])
  return plan
}

/** The request as plain JSON. */
export function writeRequest(format: RequestFormat, plan: RequestPlan): object {
  return FORMATS[format].write(checked(plan))
}

/** The request as the format's official SDK takes it. */
export function writeCall(format: RequestFormat, plan: RequestPlan): object {
  return (FORMATS[format].writeCall ?? FORMATS[format].write)(checked(plan))
}

import { fail } from '../syntax/diagnostic.js'
import { BUILT_IN_TOKENIZERS, PROVIDERS, type ProviderName, type ProviderOptions } from './options.js'
import { anthropic } from './anthropic.js'
import { bedrock } from './bedrock.js'
import { deepseek } from './deepseek.js'
import { gemini } from './gemini.js'
import { llamaCpp, vllm } from './local.js'
import { openai } from './openai.js'
import type { CacheRules, ProviderData } from './types.js'
import { defined } from './write.js'

const DATA: Record<ProviderName, ProviderData> = {
  deepseek,
  anthropic,
  openai,
  gemini,
  bedrock,
  vllm,
  'llama.cpp': llamaCpp,
}

function dataOf(provider: ProviderName): ProviderData {
  if (Object.hasOwn(DATA, provider)) return DATA[provider]
  return fail(
    'unknown-provider',
    `No provider is named ${JSON.stringify(provider)}. Use one of: ${PROVIDERS.join(', ')}.`,
  )
}

/** The provider that a model's name gives away. */
export function providerOfModel(model: string | undefined): ProviderName | undefined {
  return PROVIDERS.find(name => DATA[name].owns?.test(model?.toLowerCase() ?? ''))
}

/** The provider that the options name, outright or by their model. */
export function namedProvider({ provider, model }: ProviderOptions): ProviderName | undefined {
  return provider ?? providerOfModel(model)
}

/** The rules of the options' provider and model, with their overrides applied. */
export function cacheRules(options: ProviderOptions): CacheRules {
  const { model, cache = {} } = options
  const provider = namedProvider(options) ?? 'deepseek'
  const { asOf, current, models, ttls } = dataOf(provider)
  const listed = model === undefined ? {} : models.find(([names]) => names.test(model.toLowerCase()))?.[1]
  const own = { ...current, ...(listed ?? { tokenizerExact: false }) }
  const markers = own.maxMarkers > 0 && (cache.markers ?? own.markers)
  const ttl = markers ? cache.ttl : undefined
  const tokenizer = options.tokenizer ?? own.tokenizer
  // Without markers of ours, OpenAI still caches on its own.
  const automatic = provider === 'openai' && own.markers && !markers
  return {
    provider,
    model,
    modelKnown: listed !== undefined,
    asOf,
    ...own,
    markers,
    toolMarker: markers && own.toolMarker,
    ttl,
    reuse: markers ? { by: 'markers' } : automatic ? { by: 'unpublished' } : own.reuse,
    minTokens: cache.minTokens ?? own.minTokens,
    readPrice: cache.readPrice ?? own.readPrice,
    writePrice: cache.writePrice ?? (ttl && ttls[ttl]?.writePrice) ?? own.writePrice,
    tokenizer,
    tokenizerExact:
      tokenizer === own.tokenizer ? own.tokenizerExact : !BUILT_IN_TOKENIZERS.includes(tokenizer),
  }
}

/**
 * Lays one call's choices over a folder's settings. When they pick another provider than the settings name, the
 * settings' model, tokenizer and figures stay behind, and so does a `ttl` that the new provider does not take.
 */
export function overrideProvider(settings: ProviderOptions, chosen: ProviderOptions): ProviderOptions {
  const home = namedProvider(settings)
  // A provider that makes no models of its own hosts whichever is chosen.
  const hosts = home && !dataOf(home).owns
  const provider = chosen.provider ?? (hosts ? home : (providerOfModel(chosen.model) ?? home))
  let { model, tokenizer, cache } = settings
  if (home && provider && provider !== home) {
    if (providerOfModel(model) !== provider) model = undefined
    tokenizer = undefined
    const { ttls, withoutTtl } = dataOf(provider)
    const takesTtl = cache?.ttl && ttls[cache.ttl] && !withoutTtl?.test(chosen.model ?? model ?? '')
    cache = {
      ttl: takesTtl ? cache?.ttl : undefined,
      markers: cache?.markers && undefined,
    }
  }
  return defined({
    provider,
    model: chosen.model ?? model,
    tokenizer: chosen.tokenizer ?? tokenizer,
    cache: { ...cache, ...defined(chosen.cache ?? {}) },
  })
}

/** Why the provider would reject a tool's name, as a sentence. */
export function toolNameProblem(provider: ProviderName, name: string): string | undefined {
  const { toolName } = dataOf(provider)
  if (!toolName || toolName.pattern.test(name)) return undefined
  return `${provider} rejects the tool name ${JSON.stringify(name)}. Use ${toolName.rule}.`
}

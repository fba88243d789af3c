import { fail } from '../syntax/diagnostic.js'
import { memoByText } from '../syntax/memo.js'
import { BUILT_IN_TOKENIZERS, PROVIDERS, type ProviderName, type ProviderOptions } from './options.js'
import { anthropic } from './anthropic.js'
import { bedrock } from './bedrock.js'
import { gemini } from './gemini.js'
import { openai } from './openai.js'
import { deepseek, llamaCpp, mistral, unknown, vllm, xai, zai } from './automatic.js'
import type { CacheRules, Host, ModelRules, ProviderData, Ttl } from './types.js'
import { defined } from './write.js'

export const DATA: Record<ProviderName, ProviderData> = {
  deepseek,
  anthropic,
  openai,
  gemini,
  bedrock,
  xai,
  mistral,
  zai,
  vllm,
  'llama.cpp': llamaCpp,
  unknown,
}

function dataOf(provider: ProviderName): ProviderData {
  if (Object.hasOwn(DATA, provider)) return DATA[provider]
  return fail(
    'unknown-provider',
    `No provider is named ${JSON.stringify(provider)}. Use one of: ${PROVIDERS.join(', ')}.`,
  )
}

/** What gateways put before a model's name: a route, a maker, or both. */
const ROUTES =
  /^((openrouter|litellm_proxy|vercel_ai_gateway|azure(_ai)?|vertex_ai(_beta)?|anthropic|openai|google|gemini|models|deepseek|x-?ai|z-?ai|mistral(ai)?)\/)+/
/** Open weights, which any host may serve under rules of its own. */
const OPEN_WEIGHTS = /-(instruct|distill)\b/

/** A model's id in lower case, without a gateway's route. */
export function bareModel(model: string): string {
  return model.toLowerCase().replace(ROUTES, '')
}

/** An agent loop asks about the same model on every step. */
const identify = /* @__PURE__ */ memoByText(model => {
  const name = bareModel(model)
  // With no name, no pattern is compiled.
  const owns = (provider: ProviderName): boolean => name !== '' && !!DATA[provider].owns?.test(name)
  const route = /^(azure|vertex)(_\w+)?\//.exec(model.toLowerCase())?.[1] as Host | undefined
  const hosts = (['bedrock', 'vllm', 'llama.cpp'] as const).find(owns)
  return {
    provider: hosts ?? (OPEN_WEIGHTS.test(name) ? undefined : PROVIDERS.find(owns)),
    host: route,
    listed: {} as Partial<Record<ProviderName, ModelRules & { modelKnown: boolean }>>,
  }
})

/** The provider that a model's name gives away. */
export function providerOfModel(model: string | undefined): ProviderName | undefined {
  return identify(model ?? '').provider
}

function modelRules(provider: ProviderName, model: string | undefined): ModelRules & { modelKnown: boolean } {
  const { current, models } = dataOf(provider)
  if (model === undefined) return { ...current, modelKnown: true }
  const listed = models.find(([names]) => names.test(model.toLowerCase()))?.[1]
  return listed
    ? { ...current, minRange: undefined, ...listed, modelKnown: true }
    : { ...current, tokenizerExact: false, modelKnown: false }
}

/** The default lifetime, where the model or its host takes no other. */
export function soleTtl(provider: ProviderName, model = ''): Ttl | undefined {
  const [ids, ttl] = dataOf(provider).soleTtl ?? []
  return ids?.test(model) ? ttl : undefined
}

/** The provider that the options name, outright or by their model. */
export function namedProvider({ provider, model }: ProviderOptions): ProviderName | undefined {
  return provider ?? providerOfModel(model)
}

/** Whether the provider is a server that one runs oneself, with a chat template. */
export function isOwnServer(provider: ProviderName | undefined): boolean {
  return provider === 'llama.cpp' || provider === 'vllm'
}

export function onOwnServer(options: ProviderOptions): ProviderOptions {
  return isOwnServer(namedProvider(options)) ? options : { ...options, provider: 'llama.cpp' }
}

/** The rules of the options' provider and model, with their overrides applied. */
export function cacheRules(options: ProviderOptions): CacheRules {
  const { model, cache = {} } = options
  const provider = namedProvider(options) ?? (model === undefined ? 'deepseek' : 'unknown')
  const { asOf } = dataOf(provider)
  const { host, listed } = identify(model ?? '')
  const own = (listed[provider] ??= modelRules(provider, model || undefined))
  const markers = own.maxMarkers > 0 && (cache.markers ?? own.markers)
  const ttl = markers ? cache.ttl : undefined
  const tokenizer = options.tokenizer ?? own.tokenizer
  return {
    provider,
    model,
    host,
    asOf,
    ...own,
    markers,
    toolMarker: markers && own.toolMarker,
    ttl,
    minTokens: cache.minTokens ?? own.minTokens,
    minRange: cache.minTokens === undefined ? own.minRange : undefined,
    readPrice: cache.readPrice ?? own.readPrice,
    writePrice: cache.writePrice ?? (ttl && own.ttls[ttl]?.writePrice) ?? own.writePrice,
    ttls: cache.writePrice === undefined ? own.ttls : {},
    inputPrice: cache.inputPrice,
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
  const hosts = home && dataOf(home).anyModel
  const provider = chosen.provider ?? (hosts ? home : (providerOfModel(chosen.model) ?? home))
  let { model, tokenizer, cache } = settings
  if (home && provider && provider !== home) {
    if (providerOfModel(model) !== provider && home !== 'unknown') model = undefined
    tokenizer = undefined
    const takesTtl =
      cache?.ttl && dataOf(provider).current.ttls[cache.ttl] && !soleTtl(provider, chosen.model ?? model)
    cache = {
      ttl: takesTtl ? cache?.ttl : undefined,
      markers: cache?.markers && undefined,
    }
  }
  return defined({
    provider,
    model: chosen.model ?? model,
    tokenizer: chosen.tokenizer ?? tokenizer,
    chatTemplate:
      chosen.chatTemplate ?? (provider === home || isOwnServer(provider) ? settings.chatTemplate : undefined),
    cache: { ...cache, ...defined(chosen.cache ?? {}) },
  })
}

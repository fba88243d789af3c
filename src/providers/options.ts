export const PROVIDERS = [
  'deepseek',
  'anthropic',
  'openai',
  'gemini',
  'bedrock',
  'xai',
  'mistral',
  'zai',
  'vllm',
  'llama.cpp',
  'unknown',
] as const
/** Whose cache rules apply. `unknown` is for a model that nothing identifies. */
export type ProviderName = (typeof PROVIDERS)[number]

export const BUILT_IN_TOKENIZERS: readonly string[] = ['deepseek', 'o200k', 'cl100k', 'claude']
/** What to call those whose name does not say which model they are from. */
export const TOKENIZER_TITLES = /* @__PURE__ */ new Map([['deepseek', "DeepSeek V3's"]])

export const TTLS = ['5m', '30m', '1h', '12h'] as const

/** Overrides for a provider's cache rules. Prices are multiples of the input price. */
export interface CacheOptions {
  /** How long the tools and the first block last: `5m` or `1h` at Anthropic and Bedrock, `30m` or `12h` at OpenAI. */
  ttl?: (typeof TTLS)[number]
  /** Whether requests carry cache markers. Default: if the model takes them. */
  markers?: boolean
  /** The shortest prefix that is cached. */
  minTokens?: number
  readPrice?: number
  writePrice?: number
  /** The input price itself, in dollars for a million tokens. */
  inputPrice?: number
}

/** Whose cache rules and tokenizer apply. */
export interface ProviderOptions {
  /** Default: the maker of `model`, else `deepseek`. */
  provider?: ProviderName
  /** Picks the cache minimum, prices and marker support, and goes into requests. */
  model?: string
  /** `deepseek`, `o200k`, `cl100k`, `claude`, or the path of a Hugging Face `tokenizer.json`. */
  tokenizer?: string
  /** The path of a local server's chat template. Default: the one beside a `tokenizer.json`. */
  chatTemplate?: string
  cache?: CacheOptions
}

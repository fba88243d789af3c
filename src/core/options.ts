import type { Span } from './source.js'

export const LIFETIMES = ['never', 'conversation', 'turn'] as const
/** How often a value changes. */
export type Lifetime = (typeof LIFETIMES)[number]

export function faster(a: Lifetime, b: Lifetime): Lifetime {
  return a === 'never' || b === 'turn' ? b : a
}

export const PROVIDERS = [
  'deepseek',
  'anthropic',
  'openai',
  'gemini',
  'bedrock',
  'vllm',
  'llama.cpp',
] as const
/** Whose cache rules are known. */
export type ProviderName = (typeof PROVIDERS)[number]

export const BUILT_IN_TOKENIZERS: readonly string[] = ['deepseek', 'o200k', 'cl100k']

/** Overrides for a provider's cache rules. Prices are multiples of the input price. */
export interface CacheOptions {
  /** How long the tools and the first block last: `5m` or `1h` at Anthropic and Bedrock, `30m` or `12h` at OpenAI. */
  ttl?: '5m' | '30m' | '1h' | '12h'
  /** Whether requests carry cache markers. Default: if the model takes them. */
  markers?: boolean
  /** The shortest prefix that is cached. */
  minTokens?: number
  readPrice?: number
  writePrice?: number
}

/** Whose cache rules and tokenizer apply. */
export interface ProviderOptions {
  /** Default: the maker of `model`, else `deepseek`. */
  provider?: ProviderName
  /** Picks the cache minimum, prices and marker support, and goes into requests. */
  model?: string
  /** `deepseek`, `o200k`, `cl100k`, or the path of a Hugging Face `tokenizer.json`. */
  tokenizer?: string
  cache?: CacheOptions
}

/** Limits on the system prompt and tools together. */
export interface Budget {
  maxTokens?: number
  maxBytes?: number
}

/** Declares a variable whose value may come only at run time. */
export interface VariableDeclaration {
  changes?: Lifetime
  /** Stands in for the run-time value in reports. It never reaches a build. */
  example?: string
  description?: string
}

/** A scope inherits these from its ancestors; the tool lists only ever narrow. */
export interface ScopeOptions extends Budget {
  /** The only tools that the scope may see. */
  onlyTools?: readonly string[]
  /** Tools that it does not see. */
  hideTools?: readonly string[]
  /** `false` leaves the runtime context out. */
  context?: boolean
}

/** The settings of a registry; `loadPrompts` takes them from `dsh-prompt.json`. */
export interface SystemPromptOptions extends ProviderOptions, Budget {
  /** Tool names, with `TOOL_ORDER_REST` exactly once. */
  toolOrder?: readonly string[]
  /** The first line of the runtime-context snapshot. */
  contextHeader?: string
  variables?: Readonly<Record<string, VariableDeclaration>>
  scopes?: Readonly<Record<string, ScopeOptions>>
  /** @internal Finds a setting in its file. */
  locate?: (...path: (string | number)[]) => Span | undefined
}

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
export type ProviderName = (typeof PROVIDERS)[number]

export const BUILT_IN_TOKENIZERS: readonly string[] = ['deepseek', 'o200k', 'cl100k']

/** Overrides for a provider's cache rules. Prices are multiples of the input price. */
export interface CacheOptions {
  ttl?: '5m' | '30m' | '1h' | '12h'
  markers?: boolean
  minTokens?: number
  readPrice?: number
  writePrice?: number
}

/** Whose cache rules and tokenizer apply. */
export interface ProviderOptions {
  provider?: ProviderName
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

export interface VariableDeclaration {
  changes?: Lifetime
  /** Stands in for the run-time value in reports. It never reaches a build. */
  example?: string
  description?: string
}

/** A scope inherits these from its ancestors; the tool lists only ever narrow. */
export interface ScopeOptions extends Budget {
  onlyTools?: readonly string[]
  hideTools?: readonly string[]
  /** `false` leaves the runtime context out. */
  context?: boolean
}

/** The settings of a registry; `dsh-prompt.json` has the same keys. */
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

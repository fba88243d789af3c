import { BUILT_IN_TOKENIZERS } from './providers/options.js'
import { SystemPrompt as Registry } from './registry/system-prompt.js'
import { provideTokenizers } from './registry/tokenizers.js'
import { builtInCounter } from './tokens/built-in.js'
import { loadCounter } from './tokens/load.js'
import { loadPrompts as load } from './workspace/load-prompts.js'

export * from './runtime.js'
export type { LoadOptions } from './workspace/load-options.js'

/** Marks an export that can count tokens, so that a bundle that uses none of them holds no vocabulary. */
function counting<T>(exported: T): T {
  provideTokenizers(name => (BUILT_IN_TOKENIZERS.includes(name) ? builtInCounter(name) : loadCounter(name)))
  return exported
}

/** A registry of sections, contexts, tools and variables, in nested scopes. */
export const SystemPrompt = /* @__PURE__ */ counting(Registry)
export type SystemPrompt = Registry

/** Loads a prompt folder, folders laid over each other, or one section file, into a new registry. Rejects with a `PromptError`. */
export const loadPrompts = /* @__PURE__ */ counting(load)

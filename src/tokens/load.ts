import { BUILT_IN_TOKENIZERS } from '../providers/options.js'
import type { Counter } from './counter.js'

/**
 * `tokenizer` is a built-in name, or the path of a Hugging Face `tokenizer.json`. Callers may be handed the
 * same counter, but never one for an earlier version of a file.
 */
export async function loadCounter(tokenizer: string): Promise<Counter> {
  return BUILT_IN_TOKENIZERS.includes(tokenizer)
    ? (await import('./built-in.js')).builtInCounter(tokenizer)
    : (await import('./hugging-face.js')).fileCounter(tokenizer)
}

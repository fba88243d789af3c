import type { Program } from '../program/program.js'
import { cacheRules } from '../providers/rules.js'
import { fail } from '../syntax/diagnostic.js'
import type { TokenCounter } from '../tokens/token-counter.js'
import type { Plan } from './store.js'

/** Gives the counter of a built-in tokenizer or of a file, at once where it can. */
export type TokenizerSource = (name: string) => TokenCounter | Promise<TokenCounter> | undefined

let fallback: TokenizerSource | undefined

/** The main entry can load any tokenizer. The runtime alone has only those that a compiled module imports. */
export function provideTokenizers(source: TokenizerSource): void {
  fallback = source
}

/** The counter that a scope's token budget needs, if it has one. Such a budget is never skipped. */
export function counterFor({ view, tokenizer }: Plan): ReturnType<TokenizerSource> {
  if (view.budget.maxTokens === undefined) return undefined
  const name = cacheRules(view.environment.options).tokenizer
  const advice = 'Set "maxTokens" in the folder and compile it again, or use the main entry of the package.'
  return (
    (tokenizer?.name === name ? tokenizer : fallback?.(name)) ??
    fail('invalid-tokenizer', `The budget needs the tokenizer "${name}", which is not loaded. ${advice}`)
  )
}

/** The name of the tokenizer that a program needs, if any of its scopes has a token budget. */
export function budgetTokenizer({ settings, scopes }: Program): string | undefined {
  const budgets = [settings, ...scopes.map(({ options }) => options)]
  return budgets.some(({ maxTokens }) => maxTokens !== undefined) ? cacheRules(settings).tokenizer : undefined
}

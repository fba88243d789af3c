import { vocabularyOf } from '#vocabularies'
import type { TokenCounter } from './token-counter.js'
import { counterOver } from './vocabulary.js'

const counters = new Map<string, TokenCounter>()

/** Loads only the vocabulary that is named, but a bundle that reaches this function holds them all. */
export function builtInCounter(name: string): TokenCounter {
  if (!counters.has(name)) counters.set(name, counterOver(name, vocabularyOf(name)))
  return counters.get(name)!
}

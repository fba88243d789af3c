import { vocabularyOf } from '#vocabularies'
import type { Counter } from './counter.js'
import { counterOver } from './vocabulary.js'

const counters = new Map<string, Counter>()

/** Loads only the vocabulary that is named, but a bundle that reaches this function holds them all. */
export function builtInCounter(name: string): Counter {
  if (!counters.has(name)) counters.set(name, counterOver(name, vocabularyOf(name)))
  return counters.get(name)!
}

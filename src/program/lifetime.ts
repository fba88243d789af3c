import { fail } from '../syntax/diagnostic.js'
import { suggest } from '../syntax/suggest.js'

export const LIFETIMES = ['never', 'variant', 'conversation', 'turn'] as const
/** How often a value changes. A `variant` takes few values, each a prefix that all its users share. */
export type Lifetime = (typeof LIFETIMES)[number]

/** Whether many conversations share a text, so that it belongs in the first block. */
export function isStable(lifetime: Lifetime): boolean {
  return lifetime === 'never' || lifetime === 'variant'
}

export function faster(a: Lifetime, b: Lifetime): Lifetime {
  return b === 'never' || a === b || LIFETIMES.indexOf(a) > LIFETIMES.indexOf(b) ? a : b
}

export function checkLifetime(changes: Lifetime | undefined): void {
  if (changes === undefined || LIFETIMES.includes(changes)) return
  fail('invalid-lifetime', `"${changes}" is not a lifetime. ${suggest(String(changes), LIFETIMES)}`)
}

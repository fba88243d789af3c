import { byCodeUnit, fail } from '../syntax/diagnostic.js'
import { suggest } from '../syntax/suggest.js'

export const BANDS = {
  identity: -100,
  persona: 0,
  instructions: 50,
  tools: 100,
  knowledge: 200,
  task: 900,
} as const
/** A named order. */
export type Band = keyof typeof BANDS

export function isBand(name: string): name is Band {
  return Object.hasOwn(BANDS, name)
}

export function bandOrder(name: string): number {
  if (isBand(name)) return BANDS[name]
  return fail('invalid-order', `No order band is named "${name}". ${suggest(name, Object.keys(BANDS))}`)
}

export function byOrder(a: { order: number; name: string }, b: { order: number; name: string }): number {
  return (a.order === b.order ? 0 : a.order - b.order) || byCodeUnit(a.name, b.name)
}

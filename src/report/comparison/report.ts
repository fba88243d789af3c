import type { ScopeComparison } from '../../cache/comparison.js'
import type { SegmentChange } from '../../cache/segment-changes.js'
import type { Offstage } from '../../cache/variants.js'
import type { Rendered } from '../../evaluate/rendered.js'
import type { Solution } from '../../evaluate/solve.js'
import { GLOBAL } from '../../program/scope.js'
import type { Value } from '../../program/variable.js'
import type { CacheRules } from '../../providers/types.js'
import { isRecord } from '../../syntax/json.js'
import type { Masks } from './masking.js'

export type ScopeReport = ScopeComparison & Offstage

/** Whether what a scope sends differs under any values, as far as can be told. */
export function isChanged({ changed, variants, unreached }: ScopeReport): boolean {
  return changed || variants.length + unreached.length > 0
}

/** `mode="plan"`, for each value that a search has set. */
export function describeSolution({ values, tools }: Solution): string {
  const shown = (value: Value): string =>
    Array.isArray(value) && value.length > 0 ? '[…]' : isRecord(value) ? '{…}' : JSON.stringify(value)
  return [
    ...Object.entries(values).map(([name, value]) => `${name}=${shown(value)}`),
    ...tools.map(name => `tool:${name}`),
  ].join(' and ')
}

/** Each scope, and after it each of its variants as if that were a scope too. */
export function casesOf(scopes: readonly ScopeReport[]): ScopeComparison[] {
  return scopes.flatMap(each => [
    each,
    ...each.variants.map(variant => ({
      ...variant,
      scope: `${each.scope} with ${describeSolution(variant)}`,
    })),
  ])
}

/** A scope's changes, and then those that only its variants show. */
export function changesOf({ changes, variants }: ScopeReport): SegmentChange[] {
  return [
    ...changes,
    ...variants.flatMap(variant => variant.changes.map(change => ({ ...change, off: true as const }))),
  ]
}

/** All that the terminal, Markdown and JSON reports of a diff are drawn from. */
export interface ComparisonReport {
  /** What the two versions are called. */
  before: string
  after: string
  scopes: readonly ScopeReport[]
  rules: CacheRules
  masks: Masks
  /** Set when a git revision could not serve as BEFORE. */
  base?: 'absent' | 'broken'
}

/** Whether a request that only grew was cached is the very question, so it is reported although unchanged. */
export function reportedCases({ scopes }: ComparisonReport): ScopeComparison[] {
  return casesOf(scopes).filter(({ changed, after }) => changed || after?.request)
}

/** Each change once, with the scopes that share it. */
export function sharedChanges(scopes: readonly ScopeReport[]): { change: SegmentChange; scopes: string[] }[] {
  const byName = new Map<string, { change: SegmentChange; scopes: string[] }[]>()
  const all: { change: SegmentChange; scopes: string[] }[] = []
  for (const each of scopes) {
    const { scope, before, after } = each
    for (const change of changesOf(each)) {
      // A new or vanished scope repeats all that it inherits, which is no news.
      const home = (change.after ?? change.before)!.definition?.scope
      if ((!before || !after) && home !== scope && (home !== undefined || scope !== GLOBAL)) continue
      const key = [change.part, change.name, change.change].join('\0')
      const seen = byName.getOrInsert(key, [])
      const same = seen.find(
        other =>
          other.change.before?.text === change.before?.text &&
          other.change.after?.text === change.after?.text,
      )
      // A section that is on in one scope and off in another has one change.
      if (same && !change.off) same.change = change
      if (!same) {
        seen.push({ change, scopes: [scope] })
        all.push(seen.at(-1)!)
      } else if (same.scopes.at(-1) !== scope) same.scopes.push(scope)
    }
  }
  return all
}

export function promptsOf(scopes: readonly ScopeComparison[]): Rendered[] {
  return scopes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat())
}

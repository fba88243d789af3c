// What makes `diff` fail.
import type { ScopeComparison } from '../cache/comparison.js'
import { reportedCases, type ComparisonReport } from '../report/comparison/report.js'
import { error, type Diagnostic } from '../syntax/diagnostic.js'
import { formatNumber } from '../syntax/numbers.js'
import type { Version } from './versions.js'

export interface GateFlags {
  exitCode?: boolean
  allowBrokenBase?: boolean
  minShared?: number
  minReused?: number
}

function belowShare(
  { scope, change }: ScopeComparison,
  flag: string,
  least: number = 0,
  [kept, of]: [number, number],
  what: string,
): Diagnostic[] {
  if (kept * 100 >= least * of) return []
  const amount = `${formatNumber(kept)} of ${formatNumber(of)} tokens (${Math.floor((1000 * kept) / of) / 10}%)`
  const message = `Scope ${scope.replace(/^\S+/, '"$&"')} keeps ${amount} ${what}, under --${flag} ${least}.`
  const at = change?.side === 'after' ? change.at : undefined
  return [{ ...error(`below-${flag}`, message, at), frame: undefined }]
}

export function isGated({ exitCode, minShared, minReused }: GateFlags): boolean {
  return exitCode || (minShared ?? minReused) !== undefined
}

/** The shares that are too small, and what kept a gate from judging. */
export function failedGates(report: ComparisonReport, before: Version, flags: GateFlags): Diagnostic[] {
  const { minShared, minReused, allowBrokenBase } = flags
  const failures = (report.base ? [] : reportedCases(report)).flatMap(each => {
    const { tokens, reuse } = each
    return [
      ...belowShare(each, 'min-shared', minShared, [tokens.shared, tokens.before], 'of its prefix'),
      ...belowShare(
        each,
        'min-reused',
        minReused,
        [reuse.reusable, reuse.earlier],
        "in the provider's cache",
      ),
    ]
  })
  if (isGated(flags) && before.isUnknown && !allowBrokenBase) {
    const cure = 'If this change repairs the base, or adds a new prompt, pass --allow-broken-base.'
    failures.push(error('gate-undecided', `The gate has nothing in ${before.label} to judge by. ${cure}`))
  }
  const unreached = report.scopes.flatMap(each => each.unreached)
  if (unreached.length > 0 && (minShared || minReused)) {
    const why = 'no values that turn it on were found within the bounds of the search'
    failures.push(error('gate-undecided', `The gate cannot judge this edit: ${why}.`, unreached[0]))
  }
  return failures
}

import type { Reuse } from '../cache/reuse.js'
import type { Rendered } from '../evaluate/rendered.js'
import { UNBOUNDED } from '../providers/framing.js'
import type { CacheRules } from '../providers/types.js'
import { formatNumber, plural } from '../syntax/numbers.js'

interface Subject {
  reuse: Reuse
  after?: Rendered
}

function describeLimit({ reuse, after }: Subject, { minTokens }: CacheRules): string | undefined {
  const { why, parameter, reusable } = reuse
  if (why === 'parameter') return `${parameter} changed`
  if (why === 'look-back') return 'the last entry is too far behind the next marker'
  if (why === 'thinking') return 'a new user turn removes the earlier reasoning'
  if (why === 'no-cache') return 'this model has no cache'
  if (reusable > 0) return undefined
  if (why === 'below-minimum')
    return minTokens ? `its minimum is ${plural(minTokens, 'token')}` : 'the prefix is too short'
  const isUnmarked = after?.request?.call.blocks.every(({ marker }) => !marker) && !after.request.continues
  if (why === 'no-marker') return isUnmarked ? 'the later request has no marker' : 'no marker survives'
  return undefined
}

/** The verdict and its figure, as a clause. */
export function describeReuse(subject: Subject, rules: CacheRules): string {
  const { verdict, reusable, atLeast, atMost } = subject.reuse
  const who = rules.provider === 'unknown' ? 'the server' : rules.provider
  const limit = describeLimit(subject, rules)
  const why = limit ? ` (${limit})` : ''
  const amount = `${atLeast === atMost ? '' : 'about '}${plural(reusable, 'token')}`
  if (verdict === 'hit') return `${who} reuses ${amount}${why}`
  if (verdict === 'miss') return `${who} reuses nothing${why}`
  if (reusable > 0) return `${who} may reuse ${amount}${why}`
  return `${who} probably reuses nothing${why}${atMost < UNBOUNDED ? `, and at most ${formatNumber(atMost)}` : ''}`
}

export function reuseJson({ verdict, reusable, atLeast, atMost, why, parameter }: Reuse): object {
  const blocked = reusable === 0 && (why === 'below-minimum' || why === 'no-marker') ? why : undefined
  return { verdict, reusable, atLeast, atMost, upperBound: verdict === 'possible', why, blocked, parameter }
}

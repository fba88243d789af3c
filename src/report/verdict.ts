import type { TokenChange } from '../cache/prefix-break.js'
import type { Reuse } from '../cache/reuse.js'
import type { Rendered } from '../evaluate/rendered.js'
import { behaviourOf } from '../providers/behaviour.js'
import { UNBOUNDED } from '../providers/framing.js'
import type { CacheRules } from '../providers/types.js'
import { formatNumber, plural } from '../syntax/numbers.js'

interface Judgement {
  reuse: Reuse
  after?: Rendered
  change?: TokenChange
  tokens?: { shared: number }
}

function describeLimit({ reuse, after }: Judgement, rules: CacheRules): string | undefined {
  const { minTokens } = rules
  const { why, parameter, reusable } = reuse
  if (why === 'parameter') return `${parameter} changed`
  if (why === 'look-back')
    return `${plural(reuse.added, 'block')} came in, and a marker looks back only ${behaviourOf(rules).lookBack}`
  if (why === 'thinking') return 'a new user turn removes the earlier reasoning'
  if (why === 'no-cache') return 'this model has no cache'
  if (reusable > 0) return undefined
  if (why === 'below-minimum')
    return minTokens ? `its minimum is ${plural(minTokens, 'token')}` : 'the prefix is too short'
  const isUnmarked = after?.request?.call.blocks.every(({ marker }) => !marker) && !after.request.continues
  if (why === 'no-marker' || (why === 'text' && behaviourOf(rules).stores === 'markers'))
    return isUnmarked ? 'the later request has no marker' : 'no marker survives'
  return undefined
}

/** The verdict and its figure, as a clause. */
export function describeReuse(judgement: Judgement, rules: CacheRules): string {
  const { verdict, reusable, atLeast, atMost } = judgement.reuse
  const who = rules.provider === 'unknown' ? 'the server' : rules.provider
  const limit = describeLimit(judgement, rules)
  const why = limit ? ` (${limit})` : ''
  // Beside the text's own count, a larger figure would look like a slip.
  const framed = judgement.tokens && reusable > judgement.tokens.shared ? ' with its framing' : ''
  const amount = `${atLeast === atMost ? '' : 'about '}${plural(reusable, 'token')}${framed}`
  if (verdict === 'hit') return `${who} reuses ${amount}${why}`
  if (verdict === 'miss') return `${who} reuses nothing${why}`
  if (reusable > 0) return `${who} may reuse ${amount}${why}`
  return `${who} probably reuses nothing${why}${atMost < UNBOUNDED ? `, and at most ${formatNumber(atMost)}` : ''}`
}

const APPEND = 'Only append, and send earlier turns back exactly as they were.'
const SERIALISE = 'Serialise schemas and tool arguments the same way every time.'

/** For a break between two requests. An edit to a folder is meant, and costs one miss a deploy. */
function cureOfBreak({ part, cause, side }: TokenChange): string {
  if (cause === 'model') return 'Keep one model for the whole conversation.'
  if (cause === 'tool-order') return 'Sort the tools by name.'
  if (cause === 'key-order') return SERIALISE
  if (cause === 'sliding-window') return 'This misses on every turn. Drop many messages at once, and seldom.'
  if (cause === 'field-dropped') return 'Send each message back with all the fields that it had.'
  if (part === 'tools') return 'Keep one set of tools for the whole conversation, or defer those that vary.'
  if (cause === 'whitespace') return 'Build the text in one place, from files with fixed line ends.'
  if (part === 'messages')
    return cause === 'section-added' && side === 'after' ? 'Put new text at the end of the history.' : APPEND
  return "If this is a clock, an id or a user's data, move it to the last user message."
}

/** What to change, if anything would help. */
export function describeCure({ reuse, after, change }: Judgement): string | undefined {
  const { why, parameter, reusable } = reuse
  if (!after?.request) {
    return change?.cause === 'variable'
      ? 'If this value keeps changing, move it behind the stable text, or to a section with kind: context.'
      : undefined
  }
  if (why === 'parameter') return `Keep ${parameter} the same for the whole conversation.`
  // Two conversations differ in their messages by nature, and can still share all before them.
  if (change?.part === 'messages' && why === 'no-marker' && reusable === 0)
    return `Put a cache marker on the end of the system text, in every request. ${cureOfBreak(change)}`
  if (change) return cureOfBreak(change)
  if (why === 'look-back') return "Add a marker in between, or keep the last request's."
  if (why === 'no-marker')
    return `Put a cache marker on the end of ${reusable > 0 ? 'the history' : 'the system text and of the history'}, in every request.`
  return undefined
}

/** The line that a report leads with. */
export function describeVerdict(judgement: Judgement, rules: CacheRules): [label: string, clause: string] {
  const { reuse, change } = judgement
  const isPart = change !== undefined || reuse.why !== undefined
  const label = { hit: isPart ? 'Partial hit' : 'Cache hit', miss: 'Cache miss', possible: 'No promise' }
  return [`${label[reuse.verdict]}:`, `${describeReuse(judgement, rules)}.`]
}

export function reuseJson({ verdict, reusable, atLeast, atMost, why, parameter }: Reuse): object {
  const blocked = reusable === 0 && (why === 'below-minimum' || why === 'no-marker') ? why : undefined
  return { verdict, reusable, atLeast, atMost, upperBound: verdict === 'possible', why, blocked, parameter }
}

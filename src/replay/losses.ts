// Sets what a call read beside what it could have read, and says why they differ.
import type { Cause } from '../cache/first-change.js'
import type { Limit, Outcome } from '../cache/simulator.js'
import { behaviourOf, TTL_MINUTES, type Behaviour } from '../providers/behaviour.js'
import { continuesHistory } from '../providers/call.js'
import { prefixOf } from '../providers/prefix.js'
import type { CacheRules, Call, CallBlock, Ttl } from '../providers/types.js'
import type { Usage } from '../providers/usage.js'
import type { Break } from './break.js'
import type { CallBlocks, Link, LoggedTurn } from './link.js'
import { prospectOf, tokensUpTo, type Prospect } from './prospect.js'

export interface LossReason {
  cause: Cause | Exclude<Limit, 'cold' | 'no-cache'> | 'model' | 'unexplained'
  broken?: Break
  /** For `no-marker`, the block that lacks one, and how: no block has one, or a later one that does not stay. */
  unmarked?: { block: CallBlock; how: 'none' | 'short' | 'dropped' }
  /** The setting that changed, the milliseconds since the last use, the model's minimum, and the two models. */
  parameter?: string
  idle?: number
  minimum?: number
  models?: [string, string]
}

/** The tokens from `from` to `to` of the call's input. */
export interface Loss extends LossReason {
  from: number
  to: number
}

/** A call, with all that is known of it. */
export interface Case {
  call: Call
  turn: LoggedTurn
  blocks: CallBlocks
  outcome: Outcome<LoggedTurn>
  link: Link | undefined
  usage: Usage | undefined
}

/** The reasons for each stretch of the prefix, in estimated tokens. Each lasts from the end of the one before. */
type Reasons = [end: number, reason: LossReason][]

export const MINUTE = 60_000
/** A conversation that has been silent for longer starts afresh. */
const LONGEST_PAUSE = 24 * 60 * MINUTE
/** A gap of so few tokens is the framing at the end of a request. */
const FRAMING_TOKENS = 32
const UNEXPLAINED: LossReason = { cause: 'unexplained' }

/** How many blocks each entry held that the earlier call stored: all of them, and those that would still be there. */
function entriesOf(
  { call, turn }: Case,
  { turn: before, earlier }: Prospect,
): { all: number[]; live: number[] } {
  if (!earlier) return { all: [], live: [] }
  const behaviour = behaviourOf(before.rules, call.format)
  const { writes, minutes } = prefixOf({ ...call, blocks: earlier.list }, before.rules, behaviour)
  const entries = behaviour.stores === 'markers' ? writes : [{ at: before.length - 1, minutes }]
  const live = entries.filter(({ minutes }) => !(turn.time! - before.time! > minutes * MINUTE))
  return { all: entries.map(({ at }) => at + 1), live: live.map(({ at }) => at + 1) }
}

function noMarker(subject: Case, prospect: Prospect): LossReason {
  const { all } = entriesOf(subject, prospect)
  const { link, blocks } = subject
  const isDropped = link!.continues && all.some(end => end > link!.there)
  const isBare = !prospect.turn.rules.implicitMarker && !blocks.list.some(({ marker }) => marker)
  const how = isBare ? 'none' : isDropped ? 'dropped' : 'short'
  return { cause: 'no-marker', unmarked: { block: blocks.list[prospect.reach - 1]!, how } }
}

/** The simulator saw the whole prefix, and says what kept it from being read. */
function ofWhole(subject: Case, prospect: Prospect): Reasons {
  const { outcome, link, blocks, turn } = subject
  const { why, parameter, idle, read } = outcome
  const end = tokensUpTo(outcome, prospect.reach)
  if (!why || why === 'text' || why === 'cold' || why === 'no-cache' || end <= read) return []
  if (why !== 'no-marker') return [[end, { cause: why, parameter, idle, minimum: turn.rules.minTokens }]]
  // A fork reads up to the call that it goes back to. No call ended where it leaves the conversation.
  if (!link!.continues && read > tokensUpTo(outcome, blocks.head)) return []
  return [[end, noMarker(subject, prospect)]]
}

/**
 * A break is to blame only for what the earlier call had stored, and would still have had. But no marker can store
 * a history behind tools or system text that change in mid-conversation: it would only add the price of a write.
 */
function ofBroken(subject: Case, prospect: Prospect, reason: LossReason): Reasons {
  const { outcome, link, turn, blocks } = subject
  const { reach, fresh, broken, turn: before } = prospect
  const { all, live } = entriesOf(subject, prospect)
  const shift = link!.continues ? link!.here - link!.there : blocks.head - prospect.earlier!.head
  const inReach = (end: number): number => Math.min(reach, end < prospect.earlier!.head ? end : end + shift)
  const tokens = (count: number): number =>
    tokensUpTo(outcome, count) - (count > (broken?.at ?? 0) ? fresh : 0)
  // Text that differs between conversations is in its right place if it follows their last marker.
  const shared = link!.continues ? undefined : live.findLast(end => end + shift <= reach)
  if (shared !== undefined) return shared > broken!.at ? [[tokens(inReach(shared)), reason]] : []
  const [stored, kept] = [inReach(all.at(-1) ?? 0), inReach(live.at(-1) ?? 0)]
  const isBlocked = link!.continues && broken && broken.block.part !== 'messages'
  return [
    [tokens(kept), kept > (broken?.at ?? 0) ? reason : UNEXPLAINED],
    [tokens(stored), { cause: 'expired', idle: turn.time! - before.time! }],
    [tokens(isBlocked ? broken.at : reach), noMarker(subject, prospect)],
    [tokens(reach), reason],
  ]
}

/** Whether a pause is one that a cache could be asked to outlast. */
function isBridgeable({ link, turn }: Case, idle: number): boolean {
  if (link!.continues) return idle <= LONGEST_PAUSE
  return (Object.keys(turn.rules.ttls) as Ttl[]).some(ttl => idle <= TTL_MINUTES[ttl] * MINUTE)
}

function tokenOf(outcome: Outcome, { at, edit }: Break): number {
  const [start, end] = [tokensUpTo(outcome, at), tokensUpTo(outcome, at + 1)]
  return Math.round(start + (edit ? ((end - start) * edit.offset) / (edit.after.length || 1) : 0))
}

function reasonsOf(subject: Case, prospect: Prospect | undefined): Reasons {
  const { outcome, turn } = subject
  const read: Reasons = [[outcome.read, UNEXPLAINED]]
  if (!prospect) return read
  const { broken, turn: before } = prospect
  const nameOf = ({ model, provider }: CacheRules): string => model ?? provider
  const reason: LossReason | undefined =
    before.rules !== turn.rules
      ? { cause: 'model', models: [nameOf(before.rules), nameOf(turn.rules)] }
      : broken &&
        (outcome.why === 'thinking'
          ? { cause: 'thinking' }
          : { cause: broken.cause, broken: { ...broken, token: tokenOf(outcome, broken) } })
  // With no break, and yet more in common than the simulator saw, it has forgotten the prefix.
  const isWhole = !reason && prospect.reach <= outcome.sharedBlocks
  const more = isWhole ? ofWhole(subject, prospect) : ofBroken(subject, prospect, reason ?? UNEXPLAINED)
  let end = outcome.read
  for (const [to, why] of more) {
    if (to <= end) continue
    if (why.cause === 'expired' && !isBridgeable(subject, why.idle!)) break
    read.push([to, why])
    end = to
  }
  return read
}

/**
 * An estimated length of the prefix in the provider's own tokens, and how far off that may be. The earlier call's
 * logged input is the best measure, if the two grew as their bodies did.
 */
function measured(
  { outcome, usage }: Case,
  before: LoggedTurn | undefined,
  tokens: number,
): [number, number] {
  if (!usage) return [tokens, 0]
  const scale = usage.input / outcome.total
  if (usage.summed || before?.summed) return [tokens * Math.min(1, scale), tokens / 2]
  const isPlausible = scale > 0.6 && scale < 1.7
  if (before?.input !== undefined) {
    const [grown, dropped] = [outcome.total - before.total, before.total - tokens]
    const isInStep =
      Math.abs(usage.input - before.input - grown) <= Math.abs(grown) / 2 + 50 + usage.input / 50
    if (isInStep && Math.abs(dropped) < tokens / 4)
      return [
        Math.min(usage.input, before.input - dropped * (isPlausible ? scale : 1)),
        Math.abs(dropped) / 4,
      ]
  }
  const best = tokens * (isPlausible ? scale : Math.min(1, scale))
  return [best, Math.min(best / 10, (usage.input - best) / 2) + (isPlausible ? 0 : best / 4)]
}

function minimumOf({ minTokens, minRange }: CacheRules, { likelyMinimum }: Behaviour): number {
  return minRange?.[1] ?? minTokens ?? likelyMinimum ?? 0
}

/** Logged usage is the truth. What the simulator would have read and the provider did not is unexplained. */
export function lossesOf(subject: Case): Loss[] {
  const { call, turn, outcome, link, usage, blocks } = subject
  const { rules } = turn
  const behaviour = behaviourOf(rules, call.format)
  if (!link || continuesHistory(call) || behaviour.stores === 'nothing') return []
  const prospect = prospectOf(outcome, blocks, link)
  let reasons = reasonsOf(subject, prospect)
  const estimate = reasons.at(-1)![0]
  const [whole, doubt] = measured(subject, prospect?.turn, estimate)
  const could = Math.round(whole) - (Math.round(whole) % behaviour.step)
  const minimum = minimumOf(rules, behaviour)
  if (could < minimum) {
    // Only a marker asks for so short a prefix to be cached.
    if (minimum !== rules.minTokens || !blocks.list.some(({ marker }) => marker)) return []
    reasons = [[estimate, { cause: 'below-minimum', minimum }]]
  }
  // An attempt with no usage may never have arrived, and usage with no cache figure may hide a hit.
  const isUnsure = !usage || usage.silent || link.turn.input === undefined
  const losses: Loss[] = []
  let from = usage?.read ?? outcome.read
  for (const [end, given] of reasons) {
    const isRefuted =
      (given.cause === 'below-minimum' && estimate < minimum && could >= minimum) ||
      (given.cause === 'key-order' && from > (outcome.shared * whole) / estimate + doubt + FRAMING_TOKENS)
    const reason = isRefuted ? UNEXPLAINED : given
    const to = Math.min(could, Math.round((end * whole) / estimate))
    const margin = end === estimate ? doubt : to / 10
    const least = FRAMING_TOKENS + behaviour.step + (reason === UNEXPLAINED ? margin : 0)
    if (!(to - from > least)) continue
    if (reason !== UNEXPLAINED || !isUnsure) losses.push({ ...reason, from, to })
    from = to
  }
  return losses
}

// What happened to a history, where it is more than an edit of one block.
import type { Segment } from '../evaluate/segment.js'
import { isRecord } from '../syntax/json.js'

/** `count` blocks came in, or went, at the first that differs. A sliding window drops the oldest `messages`. */
export interface Shift {
  kind: 'inserted' | 'removed' | 'sliding-window'
  count: number
  messages: number
}

/** How many blocks must line up again, unless a history ends sooner. */
const ALIGNED = 8
/** A sliding window may keep the task, and a first answer to it. */
const KEPT_MESSAGES = 2

/** A block that opens a message has its role for a lead. */
function opens({ lead }: Segment): boolean {
  return lead.trim() !== ''
}

/** How far into `longer` the blocks of `other` from `at` on turn up again; 0 if they do not. */
function distance(longer: readonly Segment[], other: readonly Segment[], at: number): number {
  for (let from = at + 1; from < longer.length; from++) {
    const length = Math.min(ALIGNED, longer.length - from, other.length - at)
    let same = 0
    while (same < length && longer[from + same]!.text === other[at + same]!.text) same++
    // One short block, such as "Continue", can recur far off by chance.
    if (same === length && (length > 1 || (length === 1 && from === at + 1))) return from - at
  }
  return 0
}

/** `at` is the first block that differs. */
export function historyShift(
  before: readonly Segment[],
  after: readonly Segment[],
  at: number,
): Shift | undefined {
  if (before[at]?.text === after[at]?.text) return undefined
  const [removed, inserted] = [distance(before, after, at), distance(after, before, at)]
  const isInserted = inserted > 0 && (removed === 0 || inserted < removed)
  const count = isInserted ? inserted : removed
  if (count === 0) return undefined
  const blocks = isInserted ? after : before
  const isWhole = opens(blocks[at]!) && opens(blocks[at + count]!)
  const messages = isWhole ? blocks.slice(at, at + count).filter(opens).length : 0
  const slides = messages > 1 - Number(at === 0) && before.slice(0, at).filter(opens).length <= KEPT_MESSAGES
  return { kind: isInserted ? 'inserted' : slides ? 'sliding-window' : 'removed', count, messages }
}

export type FieldChange = 'field-dropped' | 'field-added'

function firstFieldChange(before: unknown, after: unknown): FieldChange | 'other' | undefined {
  if (typeof before !== 'object' || typeof after !== 'object' || !before || !after)
    return before === after ? undefined : 'other'
  const [old, now] = [Object.entries(before), Object.entries(after)]
  for (let at = 0; at < Math.max(old.length, now.length); at++) {
    const [was, is] = [old[at], now[at]]
    if (was?.[0] !== is?.[0]) {
      if (!isRecord(before) || !isRecord(after)) return 'other'
      if (was && !Object.hasOwn(after, was[0])) return 'field-dropped'
      return is && !Object.hasOwn(before, is[0]) ? 'field-added' : 'other'
    }
    const change = firstFieldChange(was![1], is![1])
    if (change) return change
  }
  return undefined
}

/** Whether two JSON texts first differ by a field that only one of them has. */
export function fieldChange(before: string, after: string): FieldChange | undefined {
  try {
    const change = firstFieldChange(JSON.parse(before), JSON.parse(after))
    return change === 'other' ? undefined : change
  } catch {
    return undefined
  }
}

import { diffArrays } from 'diff'
import type { Rendered } from '../evaluate/rendered.js'
import { segmentAt, textOf, type PartName, type Segment, type Stretch } from '../evaluate/segment.js'
import { historyShift } from './history-change.js'

/** What became of one section, tool or message. */
export interface SegmentChange {
  part: PartName
  name: string
  change: 'added' | 'removed' | 'moved' | 'edited'
  /** It shows only under other values than the given ones. */
  off?: true
  before?: Segment
  after?: Segment
}

const MOST_MOVES = 500
/** How many blocks of a history are listed, of those that came in or went together. */
const MOST_BLOCKS = 4

/** The fewest of the names in both lists that explain their new order. */
function movedNames(old: readonly Segment[], now: readonly Segment[]): Set<string> {
  const names = (segments: readonly Segment[]): string[] => segments.map(({ name }) => name)
  const inPlace = (a: readonly Segment[], b: readonly Segment[]): boolean =>
    a.every(({ name }, index) => name === b[index]!.name)
  if (inPlace(old, now)) return new Set()
  // Of two that swapped, the one that moved is the one whose order was edited.
  const orders = new Map(old.map(({ name, order }) => [name, order]))
  const reordered = new Set(names(now.filter(({ name, order }) => orders.get(name) !== order)))
  const others = (segments: readonly Segment[]): Segment[] =>
    segments.filter(({ name }) => !reordered.has(name))
  if (reordered.size === 1 && inPlace(others(old), others(now))) return reordered
  const edits = diffArrays(names(old), names(now), { maxEditLength: MOST_MOVES })
  if (edits) return new Set(edits.flatMap(({ added, value }) => (added ? value : [])))
  return new Set(names(now.filter(({ name }, index) => name !== old[index]!.name)))
}

function changesByName(
  part: PartName,
  before: readonly Segment[],
  after: readonly Segment[],
): SegmentChange[] {
  const old = new Map(before.map(each => [each.name, each]))
  const now = new Map(after.map(each => [each.name, each]))
  const moved = movedNames(
    [...old.values()].filter(({ name }) => now.has(name)),
    [...now.values()].filter(({ name }) => old.has(name)),
  )
  const changes: SegmentChange[] = []
  for (const [name, segment] of old)
    if (!now.has(name)) changes.push({ part, name, change: 'removed', before: segment })
  for (const [name, segment] of now) {
    const was = old.get(name)
    if (!was) changes.push({ part, name, change: 'added', after: segment })
    if (was && was.text !== segment.text)
      changes.push({ part, name, change: 'edited', before: was, after: segment })
    if (moved.has(name)) changes.push({ part, name, change: 'moved', before: was, after: segment })
  }
  return changes
}

/** A part as one segment, for when its pieces have nothing to be compared with. */
function joined(part: PartName, segments: readonly Segment[]): Segment[] {
  if (segments.length === 0) return []
  const trace: Segment['trace'] = offset => {
    const { index, within } = segmentAt(segments, offset)
    return segments[index]!.trace(within)
  }
  const stretches = (): Stretch[] => {
    let end = 0
    return segments.flatMap(segment => {
      const base = end + segment.lead.length
      end = base + segment.text.length
      return (segment.stretches?.() ?? []).map(each => ({
        ...each,
        start: base + each.start,
        end: base + each.end,
      }))
    })
  }
  return [
    { name: part, lead: '', text: textOf(segments), changes: 'never', prefix: 'never', trace, stretches },
  ]
}

/** Only the first message that differs: once history is rewritten, the numbers of the rest mean little. */
function messageChange(before: readonly Segment[], after: readonly Segment[]): SegmentChange[] {
  const index = before.findIndex(({ lead, text }, at) => after[at]?.text !== text || after[at].lead !== lead)
  if (index < 0) return []
  const [old, now] = [before[index]!, after[index]]
  const shift = historyShift(before, after, index)
  if (shift) {
    const [change, side, blocks] =
      shift.kind === 'inserted'
        ? (['added', 'after', after] as const)
        : (['removed', 'before', before] as const)
    const shown = blocks.slice(index, index + Math.min(shift.count, MOST_BLOCKS))
    return shown.map(block => ({ part: 'messages', name: block.name, change, [side]: block }))
  }
  return [{ part: 'messages', name: old.name, change: now ? 'edited' : 'removed', before: old, after: now }]
}

/** Every change, part by part in `order`. `recut` lists the parts to compare as whole texts. */
export function segmentChanges(
  before: Rendered,
  after: Rendered,
  order: readonly PartName[],
  recut: readonly PartName[],
): SegmentChange[] {
  return order.flatMap(part => {
    const [old, now] = [before.parts[part], after.parts[part]]
    if (part === 'messages') return messageChange(old, now)
    if (recut.includes(part)) return changesByName(part, joined(part, old), joined(part, now))
    return changesByName(part, old, now)
  })
}

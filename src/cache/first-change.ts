import {
  segmentAt,
  textOf,
  type PartName,
  type Segment,
  type Stretch,
  type Trace,
} from '../evaluate/segment.js'
import { byCodeUnit } from '../syntax/diagnostic.js'
import { isRecord } from '../syntax/json.js'
import { fieldChange, historyShift, type FieldChange, type Shift } from './history-change.js'

export type Cause =
  | 'text'
  | 'variable'
  | 'whitespace'
  | 'section-added'
  | 'section-removed'
  | 'section-order'
  | 'tool'
  | 'tool-order'
  | 'key-order'
  | 'sliding-window'
  | FieldChange

type Parts = Partial<Readonly<Record<PartName, readonly Segment[]>>>

/** The first place where two versions differ, found in the text alone. */
export interface FirstChange extends Trace {
  part: PartName
  /** Of the first changed character, in UTF-16 units from the start of the part. */
  offset: number
  /** The section, tool or message that is to blame. */
  section: string
  /** The version that `section` and the trace belong to: `before` only for something removed. */
  side: 'before' | 'after'
  cause: Cause
  /** For a change of order, what stood here before. */
  displaced?: string
  /** For blocks of a history that came in or went. */
  shift?: Shift
}

type Blame = Omit<FirstChange, 'part' | 'offset'>

const STRIDE = 1024

/** The length of the common prefix, which never ends inside a surrogate pair. */
export function commonPrefix(a: string, b: string): number {
  const most = Math.min(a.length, b.length)
  let at = 0
  while (at + STRIDE <= most && a.slice(at, at + STRIDE) === b.slice(at, at + STRIDE)) at += STRIDE
  while (at < most && a.charCodeAt(at) === b.charCodeAt(at)) at++
  return at > 0 && Math.max(a.codePointAt(at - 1)!, b.codePointAt(at - 1)!) > 0xffff ? at - 1 : at
}

/** Whether two JSON texts hold the same data, whatever the order of their keys. */
function sameData(a: string, b: string): boolean {
  const sorted = (_: string, value: unknown): unknown =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([x], [y]) => byCodeUnit(x, y))) : value
  try {
    return JSON.stringify(JSON.parse(a), sorted) === JSON.stringify(JSON.parse(b), sorted)
  } catch {
    return false
  }
}

/** The reference whose new value explains a change at `offset`, if one does. */
function changedValue(before: Segment, after: Segment, offset: number): Stretch | undefined {
  const stretches = after.stretches?.() ?? []
  const old = before.stretches?.()
  // Without the old source map, a change inside a value is taken to be a change of that value.
  if (!old) return stretches.find(({ variable, start, end }) => variable && start <= offset && offset < end)
  const oldValues = new Map(
    old.filter(each => each.variable).map(each => [`${each.variable}@${each.start}`, each]),
  )
  return stretches.find(({ variable, start, end }) => {
    const was = start <= offset && oldValues.get(`${variable}@${start}`)
    return was && before.text.slice(was.start, was.end) !== after.text.slice(start, end)
  })
}

/** `shared` counts from the start of the lead, and can reach into a paragraph that was added at the end. */
function blameEdit(part: PartName, before: Segment, after: Segment, shared: number): Blame {
  const offset = commonPrefix(before.text, after.text)
  const within = Math.max(0, Math.min(shared - after.lead.length, after.text.length))
  // A line that was added at the end is the change, not the line before it.
  const gap =
    within === before.text.length ? (/^\n+(?=[^\n])/.exec(after.text.slice(within))?.[0].length ?? 0) : 0
  const found = { section: after.name, side: 'after', ...after.trace(within + gap) } as const
  const value = changedValue(before, after, offset)
  if (value)
    return { ...found, at: value.at, variable: value.variable, field: value.field, cause: 'variable' }

  const squeeze = ({ lead, text }: Segment): string => (lead + text).replace(/\s+/g, '')
  const isJson = part === 'tools' || (part === 'messages' && after.text.startsWith('{'))
  if (isJson && before.lead === after.lead && sameData(before.text, after.text)) {
    return { ...found, cause: 'key-order' }
  }
  if (part === 'tools') return { ...found, cause: 'tool' }
  const cause = isJson ? fieldChange(before.text, after.text) : undefined
  if (cause) {
    const [side, segment] =
      cause === 'field-dropped' ? (['before', before] as const) : (['after', after] as const)
    // A last field starts with its comma.
    return {
      section: segment.name,
      side,
      ...segment.trace(offset + Number(segment.text[offset] === ',')),
      cause,
    }
  }
  return { ...found, cause: squeeze(before) === squeeze(after) ? 'whitespace' : 'text' }
}

/** Says what happened at the head of two lists of segments, which differ there. */
function blame(part: PartName, before: readonly Segment[], after: readonly Segment[], shared: number): Blame {
  const [old, now] = [before[0], after[0]]
  const whole = (segment: Segment, side: Blame['side'], cause: Cause): Blame => {
    const toolCause = cause === 'section-order' ? 'tool-order' : 'tool'
    return { section: segment.name, side, ...segment.trace(0), cause: part === 'tools' ? toolCause : cause }
  }
  if (!now) return whole(old!, 'before', 'section-removed')
  if (!old) return whole(now, 'after', 'section-added')
  if (old.name === now.name) return blameEdit(part, old, now, shared)

  const oldStays = after.some(segment => segment.name === old.name)
  const nowWasThere = before.some(segment => segment.name === now.name)
  if (oldStays && nowWasThere) return { ...whole(now, 'after', 'section-order'), displaced: old.name }
  if (nowWasThere) return whole(old, 'before', 'section-removed')
  // One name gone and one new in its place is a rename; if they start alike, the edit is what broke the cache.
  if (!oldStays && part !== 'tools' && commonPrefix(old.text, now.text) > 0)
    return blameEdit(part, old, now, shared)
  return whole(now, 'after', 'section-added')
}

function blameShift(shift: Shift, old: Segment, now: Segment): Blame {
  const [side, segment] = shift.kind === 'inserted' ? (['after', now] as const) : (['before', old] as const)
  const found = { section: segment.name, side, ...segment.trace(0), shift }
  if (shift.kind === 'sliding-window') return { ...found, cause: shift.kind }
  // The fields that a message has beside its content are one block, whose path is the message's.
  if (shift.count === 1 && shift.messages === 0 && /^(request\.)?\w+\[\d+\]$/.test(found.path ?? ''))
    return { ...found, ...segment.trace(1), cause: side === 'after' ? 'field-added' : 'field-dropped' }
  return { ...found, cause: side === 'after' ? 'section-added' : 'section-removed' }
}

function blameByOffset(before: readonly Segment[], after: readonly Segment[], offset: number): Blame {
  const { index, within } = segmentAt(after, offset)
  const segment = after[index]!
  const squeeze = (segments: readonly Segment[]): string => textOf(segments).replace(/\s+/g, '')
  const trace = segment.trace(within)
  const cause = trace.variable ? 'variable' : squeeze(before) === squeeze(after) ? 'whitespace' : 'text'
  return { section: segment.name, side: 'after', ...trace, cause }
}

/** Whether the shared text runs on past the first segment of `now`, because text only moved between segments. */
function outlasts(old: readonly Segment[], now: readonly Segment[], shared: number): boolean {
  const isPast = ([first, second]: readonly Segment[]): boolean =>
    !!second && shared > first!.lead.length + first!.text.length + second.lead.length
  // A section that lost its last paragraph may share a few characters with the next one by chance.
  const isShortened = old[0]!.name === now[0]!.name && old[1]?.name === now[1]?.name && now[1]?.lead !== ''
  return isPast(now) && (isPast(old) || !isShortened)
}

function changeIn(
  part: PartName,
  before: readonly Segment[],
  after: readonly Segment[],
  isRecut: boolean,
): FirstChange | undefined {
  let index = 0
  let start = 0
  for (; index < before.length && index < after.length; index++) {
    const { lead, text } = after[index]!
    if (before[index]!.text !== text || before[index]!.lead !== lead) break
    start += lead.length + text.length
  }
  if (index === before.length && (index === after.length || part === 'messages')) return undefined

  const [old, now] = [before.slice(index), after.slice(index)]
  // The change nearly always lies in the next two segments, which spares joining all the rest.
  let [oldText, nowText] = [textOf(old.slice(0, 2)), textOf(now.slice(0, 2))]
  let shared = commonPrefix(oldText, nowText)
  if (shared === Math.min(oldText.length, nowText.length)) {
    ;[oldText, nowText] = [textOf(old), textOf(now)]
    if (oldText === nowText) return undefined
    shared = commonPrefix(oldText, nowText)
  }
  const shift = part === 'messages' ? historyShift(before, after, index) : undefined
  if (shift) return { part, offset: start + shared, ...blameShift(shift, old[0]!, now[0]!) }
  const byOffset = old.length > 0 && now.length > 0 && (isRecut || outlasts(old, now, shared))
  const blamed = byOffset ? blameByOffset(old, now, shared) : blame(part, old, now, shared)
  return { part, offset: start + shared, ...blamed }
}

/**
 * The first change in the first of the parts in `order` that differs. Further messages at the end are none.
 * `recut` lists the parts whose segments do not correspond, as between a folder and a finished prompt.
 */
export function firstChange(
  before: Parts,
  after: Parts,
  order: readonly PartName[],
  recut: readonly PartName[] = [],
): FirstChange | undefined {
  for (const part of order) {
    const change = changeIn(part, before[part] ?? [], after[part] ?? [], recut.includes(part))
    if (change) return change
  }
  return undefined
}

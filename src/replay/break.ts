// Where a call stops being the same as an earlier one.
import { commonPrefix, firstChange, type Cause } from '../cache/first-change.js'
import type { PartName, Segment } from '../evaluate/segment.js'
import { blockText, sameBlock, toolOf } from '../providers/call.js'
import type { Fields } from '../providers/fields.js'
import type { CacheRules, CallBlock } from '../providers/types.js'
import { formatPath } from '../syntax/json.js'
import type { CallBlocks } from './link.js'

/** The two texts of a block, and how many characters they share at the start. */
export interface BlockEdit {
  before: string
  after: string
  offset: number
}

export interface Break {
  cause: Cause
  /** The place of the first block that differs, and the block that is to blame. */
  at: number
  block: CallBlock
  /** About how many tokens come before it. */
  token?: number
  /** A tool's name. */
  name?: string
  edit?: BlockEdit
}

/**
 * The blocks of one part, for `firstChange`. Each is named by its content, so that one that was moved, added or
 * dropped is told from one that was edited. Only the text of those in `spelt` is written out.
 */
function segmentsOf(
  blocks: CallBlocks,
  part: PartName,
  count: number,
  from: number,
  spelt: (number | undefined)[],
): Segment[] {
  const segments: Segment[] = []
  for (let at = 0; at < count; at++) {
    const block = blocks.list[at]!
    if (block.part !== part || (at < from && part !== 'messages')) continue
    const print = at < from ? undefined : blocks.print(at)
    segments.push({
      name: part === 'tools' ? toolOf(block.value as Fields).tool.name : `${print}`,
      lead: block.index === blocks.list[at - 1]?.index ? '\n' : `\n${block.role}`,
      text: print === undefined ? '' : spelt.includes(print) ? blockText(block) : `${print}`,
      changes: 'never',
      prefix: 'never',
      trace: () => ({ path: formatPath(block.path) }),
    })
  }
  return segments
}

/** The first change within the first `here` blocks of `after` and `there` of `before`. */
export function findBreak(
  before: CallBlocks,
  after: CallBlocks,
  there: number,
  here: number,
  rules: CacheRules,
): Break | undefined {
  let at = 0
  while (at < here && at < there && sameBlock(before.list[at]!, after.list[at]!)) at++
  const sides = [at < there ? before.list[at] : undefined, at < here ? after.list[at] : undefined]
  const part = ([...rules.order, 'messages'] as const).find(name => sides.some(block => block?.part === name))
  if (!part) return undefined
  const spelt = [sides[0] && before.print(at), sides[1] && after.print(at)]
  const [old, now] = [segmentsOf(before, part, there, at, spelt), segmentsOf(after, part, here, at, spelt)]
  const first = part === 'messages' ? at - after.head : 0
  const [was, is] = [old[first], now[first]]
  const lacks = (segments: Segment[], { name }: Segment): boolean =>
    segments.every(each => each.name !== name)
  const isEdit =
    was &&
    is &&
    (was.name === is.name || (part !== 'tools' && was.lead === is.lead && lacks(now, was) && lacks(old, is)))
  const edit = isEdit
    ? { before: was.text, after: is.text, offset: commonPrefix(was.text, is.text) }
    : undefined
  if (edit) {
    // Of a long text, the stretch that differs is enough to tell how.
    const isText = sides.every(block => typeof block!.value === 'string')
    const [start, end] = isText ? [edit.offset, commonSuffix(edit)] : [0, 0]
    const cut = (text: string): string => (isText ? `…${text.slice(start, text.length - end)}…` : text)
    old[first] = { ...was!, text: cut(edit.before) }
    now[first] = { ...is!, name: was!.name, text: cut(edit.after) }
  }
  const change = firstChange({ [part]: old }, { [part]: now }, [part])
  if (!change) return undefined
  return {
    cause: change.cause,
    at,
    block: sides[Number(change.side === 'after')]!,
    name: part === 'tools' ? change.section : undefined,
    edit,
  }
}

/** How many characters the two texts share at their ends, after the offset. */
function commonSuffix({ before, after, offset }: BlockEdit): number {
  let end = 0
  const most = Math.min(before.length, after.length) - offset
  // Slices compare far faster than characters do.
  for (let step = 4096; step >= 1; step >>= 3) {
    const tail = (text: string): string => text.slice(text.length - end - step, text.length - end)
    while (end + step <= most && tail(before) === tail(after)) end += step
  }
  return end
}

/** The characters of an edited text that the earlier one lacks: its new lines, less what is the same at their ends. */
export function newCharacters(edit: BlockEdit): number {
  const { before, after, offset } = edit
  const end = commonSuffix(edit)
  const middle = after.slice(offset, after.length - end)
  if (middle.length < 200) return middle.length
  const pieces = (text: string): string[] => text.split(/(?<=\n|\. |\\n)/)
  const known = new Set(pieces(before.slice(offset, before.length - end)))
  return pieces(middle).reduce((sum, piece) => sum + (known.has(piece) ? 0 : piece.length), 0)
}

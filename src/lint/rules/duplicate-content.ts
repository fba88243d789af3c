import type { Segment } from '../../evaluate/segment.js'
import type { Selection } from '../../evaluate/select.js'
import { goalOf, solve } from '../../evaluate/solve.js'
import type { Body } from '../../program/body.js'
import type { Section } from '../../program/section.js'
import { walkBody, type Step } from '../../program/walk.js'
import { linesOf } from '../../syntax/code.js'
import { memo } from '../../syntax/memo.js'
import { mention } from '../../syntax/source.js'
import { hasCondition } from '../candidates.js'
import { MOST_IN_PASSAGE, remembering } from '../passages.js'
import type { Inspection, Passage, Rule } from '../rule.js'

/** A passage is long at this many characters. It starts at a line of prose with at least `LEAST_LINE`. */
const LONG = 200
const LEAST_LINE = 16
/** A copy is held against this many earlier ones, any of which may be in a branch that excludes it. */
const MOST_EARLIER = 8

/** One place where a long passage starts. `first` is the earliest with the same text, and names the group. */
interface Copy {
  readonly passage: Passage
  readonly offset: number
  first?: Copy
}

/** `start` counts in the text without its layout. */
type Window = [text: string, offset: number, start: number]

/** Each long passage of a text, with indentation, wrapping and blank lines aside, and where it starts. */
function* windowsOf(text: string): Generator<Window> {
  if (text.length < LONG) return
  const starts: [flat: number, offset: number][] = []
  let flat = ''
  for (const { line, offset, fenced } of linesOf(text)) {
    if (!fenced && line.length >= LEAST_LINE && /\p{L}/u.test(line)) starts.push([flat.length, offset])
    flat += `${line} `
  }
  for (const [start, offset] of starts)
    if (start + LONG < flat.length) yield [flat.slice(start, start + LONG), offset, start]
}

/** Each copy that repeats text from further up, less those that only carry on a repeat, with where that text is. */
function repeatsIn(passage: Passage, windows: readonly Window[]): [Copy, ...Copy[]][] {
  const seen = new Map<string, { offset: number; start: number }[]>()
  const repeats: [Copy, ...Copy[]][] = []
  let reach = -1
  for (const [index, [window, offset, start]] of windows.entries()) {
    const earlier = seen.get(window) ?? []
    const apart = earlier.filter(each => each.start + LONG <= start)
    if (earlier.length < MOST_EARLIER) seen.set(window, [...earlier, { offset, start }])
    // Tables may share a head, which is mostly dashes and spaces.
    if (apart.length === 0 || window.replace(/\P{L}/gu, '').length < LONG / 2) continue
    if (start > reach || passage.text.slice(0, offset).trimEnd().endsWith('}}'))
      repeats.push([{ passage, offset }, ...apart.map(each => ({ passage, offset: each.offset }))])
    reach = Math.max(start + LONG + 1, windows[index + 1]?.[2] ?? 0)
  }
  return repeats
}

const scan = remembering(passage => {
  const windows = [...windowsOf(passage.text)]
  return { windows, repeated: repeatsIn(passage, windows).slice(0, MOST_IN_PASSAGE) }
})

type Text = Step & { role: 'text' }

/** The first text that ends after `offset`. */
function textFrom(texts: readonly Text[], offset: number): Text | undefined {
  let low = 0
  for (let high = texts.length; low < high;) {
    const middle = (low + high) >> 1
    const { node } = texts[middle]!
    if (node.offset + node.text.length > offset) high = middle
    else low = middle + 1
  }
  return texts[low]
}

const textsOf = memo((body: Body) => {
  const steps: Text[] = []
  walkBody(body, {}, step => step.role === 'text' && steps.push(step))
  return steps
})

/** Whether some values send both copies, as none do for `if` and `else`, or for a comment. */
function canMeet(copies: readonly Copy[], selection: Selection | undefined): boolean {
  const guards = copies.map(({ passage: { body, text }, offset }) => {
    if (!body) return undefined
    const step = textFrom(textsOf(body), offset)
    const isSent = step && (step.node.offset <= offset || /^\{\{(?!~?!)/.test(text.slice(offset, offset + 4)))
    return isSent ? step.guard : null
  })
  if (guards.includes(null)) return false
  return (
    !guards.some(Boolean) ||
    typeof solve({ all: guards.map(guard => goalOf(guard!)) }, selection!) === 'object'
  )
}

/** The sections in the prompt now, and then those that a condition would add to it. */
function sectionsOf({ rendered, candidates }: Inspection): { on: Section[]; off: Section[] } {
  const entryOf = ({ definition }: Segment): Section | [] => definition ?? []
  const on = [...rendered.parts.system, ...rendered.parts.context].flatMap(entryOf)
  const isOn = new Set(on)
  const off = candidates.filter(
    ({ section, obstacle }) => !obstacle && hasCondition(section) && !isOn.has(section),
  )
  return { on, off: off.map(({ section }) => section).filter(section => !section.complete) }
}

const checks: Rule['checks'] = ({ target, report }) => {
  const firsts = new Map<string, Copy>()
  /** For each file, or each block of a JSON target, its passages that some other has too. */
  const shared = new Map<unknown, Copy[]>()
  const reported = new Map<Passage, Set<Passage>>()
  const repeats: [Copy, ...Copy[]][] = []
  const share = (copy: Copy): void => {
    const key = copy.passage.section?.origin ?? copy.passage
    if (shared.has(key)) shared.get(key)!.push(copy)
    else shared.set(key, [copy])
  }

  /** One finding for each pair of sections, and for each repeat within one. */
  const reportPair = async (
    { passage, offset }: Copy,
    original: Copy,
    reader = 'the model',
  ): Promise<void> => {
    const partners = reported.get(passage) ?? new Set()
    reported.set(passage, partners.add(original.passage))
    const there = original.passage.at(original.offset, 1)
    const message =
      `The passage that starts here is also ${there ? `at ${mention(there)}` : 'in another section'}, ` +
      `so ${reader} is sent it twice. Keep one copy.`
    await report({
      at: passage.at(offset, LONG),
      section: passage.section,
      message,
      related: [[there, 'The other copy.']],
    })
  }
  const isNewPair = ({ passage }: Copy, original: Copy): boolean => {
    const partners = reported.get(passage)
    return !partners || (!partners.has(original.passage) && partners.size < MOST_IN_PASSAGE)
  }

  return {
    async passage(passage) {
      if (passage.part !== 'system' && passage.part !== 'context') return
      const { windows, repeated } = scan(passage)
      for (const copies of repeated)
        repeats.push(copies.map(({ offset }) => ({ passage, offset })) as [Copy, ...Copy[]])
      for (const [window, offset] of windows) {
        const first = firsts.get(window)
        if (!first) firsts.set(window, { passage, offset })
        if (!first || first.passage === passage) continue
        if (!first.first) share(Object.assign(first, { first }))
        const copy = { passage, offset, first }
        share(copy)
        if (!target.folder && isNewPair(copy, first)) await reportPair(copy, first)
      }
    },

    async scope(view) {
      const { selection, scope } = view.rendered
      for (const [copy, ...earlier] of repeats.splice(0)) {
        const original = earlier.find(each => canMeet([each, copy], selection))
        if (original) await reportPair(copy, original)
      }
      if (shared.size === 0) return
      const { on, off } = sectionsOf(view)
      const earlier = new Map<Copy, { copy: Copy; section: Section }>()
      for (const [index, section] of on.concat(off).entries()) {
        if (section.lintIgnore.includes('duplicate-content')) continue
        const isOn = index < on.length
        for (const copy of shared.get(section.origin) ?? []) {
          const other = earlier.get(copy.first!)
          if (!other && isOn) earlier.set(copy.first!, { copy, section })
          if (!other || other.section.name === section.name) continue
          // Two sections with conditions may be alternatives, which are never sent together.
          if (!isOn && hasCondition(other.section)) continue
          if (isNewPair(copy, other.copy) && canMeet([other.copy, copy], selection))
            await reportPair(copy, other.copy, 'loads' in target ? scope : undefined)
        }
      }
    },
  }
}

export const rule: Rule = {
  severity: 'warning',
  summary: 'A long passage is twice in one prompt.',
  help: 'Keep one copy.',
  checks,
}

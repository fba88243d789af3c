import type { Segment } from '../../evaluate/segment.js'
import type { Section } from '../../program/section.js'
import { mention } from '../../syntax/source.js'
import { hasCondition } from '../candidates.js'
import { linesOf, MOST_IN_PASSAGE } from '../passages.js'
import type { Inspection, Passage, Rule } from '../rule.js'

/** A passage is long at this many characters. It starts at a line of prose with at least `LEAST_LINE`. */
const LONG = 200
const LEAST_LINE = 16

/** One place where a long passage starts. `first` is the earliest with the same text, and names the group. */
interface Copy {
  readonly passage: Passage
  readonly offset: number
  first?: Copy
}

/** Each long passage of a text, with indentation, wrapping and blank lines aside, and where it starts. */
function* windowsOf(text: string): Generator<[window: string, offset: number]> {
  if (text.length < LONG) return
  const starts: [flat: number, offset: number][] = []
  let flat = ''
  for (const { line, offset, fenced } of linesOf(text)) {
    if (!fenced && line.length >= LEAST_LINE && /\p{L}/u.test(line)) starts.push([flat.length, offset])
    flat += `${line} `
  }
  for (const [start, offset] of starts)
    if (start + LONG < flat.length) yield [flat.slice(start, start + LONG), offset]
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
  const share = (copy: Copy): void => {
    const key = copy.passage.section?.origin ?? copy.passage
    if (shared.has(key)) shared.get(key)!.push(copy)
    else shared.set(key, [copy])
  }

  /** One finding for each pair of sections. */
  const reportPair = async ({ passage, offset }: Copy, original: Copy): Promise<void> => {
    const partners = reported.get(passage) ?? new Set()
    reported.set(passage, partners.add(original.passage))
    const there = original.passage.at(original.offset, 1)
    const message =
      `The passage that starts here is also ${there ? `at ${mention(there)}` : 'in another section'}, ` +
      'so the model is sent it twice. Keep one copy.'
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
      for (const [window, offset] of windowsOf(passage.text)) {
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
          if ((isOn || !hasCondition(other.section)) && isNewPair(copy, other.copy))
            await reportPair(copy, other.copy)
        }
      }
    },
  }
}

export const rule: Rule = {
  severity: 'warning',
  summary: 'A long passage is in two sections of one prompt.',
  help: 'Keep one copy.',
  checks,
}

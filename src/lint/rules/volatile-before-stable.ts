import { byteLength } from '../../evaluate/budget.js'
import type { Draft } from '../../evaluate/draft.js'
import { variableLifetime } from '../../evaluate/lifetime.js'
import type { Segment } from '../../evaluate/segment.js'
import { factsOf } from '../../evaluate/view.js'
import type { Stretch } from '../../evaluate/writer.js'
import { keySpan } from '../../program/body.js'
import { isStable } from '../../program/lifetime.js'
import { usesOf } from '../../program/uses.js'
import { formatNumber } from '../../syntax/numbers.js'
import { mention, type Span } from '../../syntax/source.js'
import type { Inspection, Rule } from '../rule.js'

/** Less stable text than this is not worth reordering a prompt for. */
const LEAST_TOKENS = 256
const MOST_NAMED = 12
const NAME = 'volatile-before-stable'

/** Something that changes with each conversation, or faster, in the system prompt. */
interface Culprit {
  /** How the advice names it. */
  label: string
  /** The start of a sentence. */
  subject: string
  at: Span | undefined
  /** The index of its segment or, if it is off just now, of the segment after its place. */
  index: number
}

function inSavedBuild({ rendered }: Inspection): Culprit[] {
  return rendered.parts.system.flatMap(({ name, changes, trace }, index) =>
    isStable(changes)
      ? []
      : {
          label: `"${name}"`,
          subject: `The section "${name}" changes every ${changes}`,
          at: trace(0).at,
          index,
        },
  )
}

/** In every branch, since one that is off now is on for someone. */
function inFolder({ candidates, cost, rendered }: Inspection): Culprit[] {
  const { view, draft } = rendered.selection!
  const { environment } = view
  return candidates.flatMap((candidate): Culprit[] => {
    const { section, obstacle } = candidate
    if (obstacle || section.kind !== 'section' || section.lintIgnore.includes(NAME)) return []
    const index = (): number =>
      section.complete && !rendered.parts.system[0]?.definition?.complete ? Infinity : cost.indexOf(candidate)
    if (!section.cacheable)
      return [
        {
          label: `the section "${section.name}"`,
          subject: 'This section is not cacheable',
          at: keySpan(section, 'cacheable'),
          index: index(),
        },
      ]
    return usesOf(section, environment.partials)
      .filter(
        ({ name, role }) =>
          role !== 'test' && view.variables.has(name) && variableLifetime(draft, name) === 'conversation',
      )
      .map(({ name, at }) => {
        const subject = factsOf(environment, name)?.changes
          ? `"${name}" changes with each conversation`
          : `"${name}" is taken to change with each conversation, as it declares no "changes"`
        return { label: `"${name}"`, subject, at, index: index() }
      })
  })
}

/** The text of a segment that would be stable once what changes has left it. */
function stablePieces(segment: Segment, draft: Draft | undefined): string[] {
  if (isStable(segment.changes)) return [segment.text]
  if (!draft || !segment.definition?.cacheable) return []
  const isKept = ({ variable }: Stretch): boolean => !variable || isStable(variableLifetime(draft, variable))
  const kept = segment.stretches!()
    .filter(isKept)
    .map(({ start, end }) => segment.text.slice(start, end))
  // A little text around a value belongs with it, and moves with it.
  return byteLength(kept) < LEAST_TOKENS * 4 ? [] : kept
}

const checks: Rule['checks'] = ({ report }) => {
  const reported = new Set<string>()
  return {
    async scope(inspection) {
      const { cost, rendered } = inspection
      const { system } = rendered.parts
      const culprits = (rendered.selection ? inFolder(inspection) : inSavedBuild(inspection)).sort(
        (a, b) => a.index - b.index,
      )
      const [first] = culprits
      if (!first || culprits.every(({ label }) => reported.has(label))) return

      const stable = system
        .slice(first.index)
        .map(segment => stablePieces(segment, rendered.selection?.draft))
      // No token is shorter than a byte, so a short text needs no tokenizer.
      if (byteLength(stable.flat()) < LEAST_TOKENS) return
      const counter = await cost.counter
      const tokens = counter.count(stable.flat())
      if (tokens < LEAST_TOKENS) return

      // What stands after the last stable text worth keeping is where it should be.
      let end = stable.length
      for (let behind = 0; end > 0 && behind < LEAST_TOKENS;) behind += counter.count(stable[--end]!)
      const early = culprits.filter(({ index }) => index <= first.index + end)
      const labels = [...new Set(early.map(({ label }) => label))]
      if (labels.every(label => reported.has(label))) return
      for (const label of labels) reported.add(label)

      const freed = counter.count(
        stable.slice(0, (culprits[early.length]?.index ?? Infinity) - first.index).flat(),
      )
      if (freed < LEAST_TOKENS) return
      const tools = await cost.toolsBehind()
      const behind = tools > 0 ? ` The tools come later still, and add ${formatNumber(tools)}.` : ''
      const firsts = new Set(
        new Map(early.toReversed().map(each => [each.label + each.at?.source.file, each])).values(),
      )
      const places = early
        .filter(each => firsts.has(each))
        .map(({ label, at }) => (at ? `${label} (${mention(at)})` : label))
      const more = places.length > MOST_NAMED ? ` and ${places.length - MOST_NAMED} more` : ''
      const what =
        places.length > 1
          ? `the text that writes ${places.slice(0, MOST_NAMED).join(', ')}${more}`
          : 'the changing text'
      const message =
        `${first.subject}, so the stable text around and after it misses the cache too: ${cost.figure(freed)}.${behind} ` +
        `To free them, put ${what} in a section with a later "order", or with "kind: context". ` +
        'A mere test of a value can stay. For a variable that takes only a few values, declare "changes": "variant" instead.'
      const related = early.slice(1).map(({ at, label }) => [at, `Move ${label} too.`] as const)
      await report({ at: first.at, message, related })
    },
  }
}

export const rule: Rule = {
  severity: 'warning',
  summary: 'Changing text keeps the stable text after it out of the cache.',
  help: 'Put the changing text in a section with a later "order", or with "kind: context".',
  checks,
}

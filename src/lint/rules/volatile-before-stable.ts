import { factsOf, type View } from '../../evaluate/view.js'
import type { Lifetime } from '../../program/options.js'
import { keySpan, type Section } from '../../program/section.js'
import { usesOf } from '../../program/uses.js'
import { formatNumber } from '../../syntax/numbers.js'
import type { Span } from '../../syntax/source.js'
import type { Inspection, Rule } from '../rule.js'

/** Less stable text than this is not worth reordering a prompt for. */
const LEAST_TOKENS = 256

interface Culprit {
  /** The start of a sentence. */
  subject: string
  at: Span | undefined
  section?: Section
  /** The literal text after the value in its own section, and the index of the segment after that. */
  rest: string[]
  next: number
}

function inSavedBuild({ rendered }: Inspection): Culprit[] {
  const { system } = rendered.parts
  return system.flatMap((segment, index) => {
    if (segment.changes === 'never' || system[index + 1]?.changes !== 'never') return []
    const subject = `The section "${segment.name}" changes every ${segment.changes}`
    return [{ subject, at: segment.trace(0).at, rest: [], next: index + 1 }]
  })
}

/** A name that the settings declare with neither a lifetime nor a value gets its value at run time. */
function lifetimeOf(name: string, { program, environment }: View): Lifetime | undefined {
  const { changes, own } = factsOf(environment, name) ?? {}
  return changes ?? (program.settings.variables?.[name] && !own ? 'conversation' : undefined)
}

function inFolder({ candidates, view, cost, rendered }: Inspection, done: ReadonlySet<unknown>): Culprit[] {
  return candidates.flatMap((candidate): Culprit[] => {
    const { section, obstacle } = candidate
    if (obstacle || section.kind !== 'section') return []
    const use = usesOf(section).find(({ name }) => lifetimeOf(name, view!) === 'conversation')
    if (
      (section.cacheable && !use) ||
      done.has(section) ||
      section.lintIgnore.includes('volatile-before-stable')
    )
      return []
    const index = cost.indexOf(candidate)
    const { system } = rendered.parts
    const next = section.complete ? system.length : system[index]?.name === section.name ? index + 1 : index
    if (!section.cacheable)
      return [
        {
          subject: 'This section is not cacheable',
          at: keySpan(section, 'cacheable'),
          section,
          rest: [],
          next,
        },
      ]
    const { name, at, offset = Infinity } = use!
    const rest = section.template.pieces.filter(piece => piece.offset > offset && !piece.variable)
    const subject = factsOf(view!.environment, name)?.changes
      ? `"${name}" changes with each conversation`
      : `"${name}" is taken to change with each conversation, as it declares no "changes"`
    return [{ subject, at, section, rest: rest.map(piece => piece.text), next }]
  })
}

const checks: Rule['checks'] = ({ report }) => {
  const done = new Set<unknown>()
  return {
    async scope(inspection) {
      const { cost, rendered } = inspection
      const culprits = inspection.view ? inFolder(inspection, done) : inSavedBuild(inspection)
      if (culprits.length === 0) return
      // No token is shorter than a byte. Under half the threshold in the section and half after it needs no tokenizer.
      let bytes = 0
      const lastLong = rendered.parts.system.findLastIndex(
        ({ changes, lead, text }) =>
          changes === 'never' && (bytes += Buffer.byteLength(lead + text)) >= LEAST_TOKENS / 2,
      )
      for (const { subject, at, section, rest, next } of culprits) {
        if (next > lastLong && Buffer.byteLength(rest.join('')) < LEAST_TOKENS / 2) continue
        const tokens = (await cost.counter).count(rest) + (await cost.from(next, 'stable'))
        if (tokens < LEAST_TOKENS) continue
        done.add(section)
        const tools = await cost.toolsBehind()
        const behind = tools > 0 ? ` The tools come later still, and add ${formatNumber(tools)}.` : ''
        const message =
          `${subject}, so the stable text after it misses the cache too: ${cost.figure(tokens)}.${behind} ` +
          'Put the changing text in a section with a later "order", or with "kind: context".'
        await report({ at, section, message })
      }
    },
  }
}

export const rule: Rule = {
  severity: 'warning',
  summary: 'Changing text keeps the stable text after it out of the cache.',
  help: 'Put the changing text in a section with a later "order", or with "kind: context".',
  checks,
}

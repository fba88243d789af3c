import { declaredLifetime } from '../../evaluate/lifetime.js'
import { keySpan, type Entry } from '../../program/entry.js'
import { formatNumber } from '../../syntax/numbers.js'
import type { Lifetime } from '../../program/options.js'
import type { Plan } from '../../evaluate/plan.js'
import type { Span } from '../../syntax/source.js'
import { templateIn, usesOf } from '../candidates.js'
import type { Rule, ScopeView } from '../rule.js'

/** Less stable text than this is not worth reordering a prompt for. */
const LEAST_TOKENS = 256

interface Culprit {
  /** The start of a sentence. */
  subject: string
  at: Span | undefined
  entry?: Entry
  /** The literal text after the value in its own section, and the index of the segment after that. */
  rest: string[]
  next: number
}

function inSavedBuild({ rendered }: ScopeView): Culprit[] {
  const { system } = rendered.parts
  return system.flatMap((segment, index) => {
    if (segment.changes === 'never' || system[index + 1]?.changes !== 'never') return []
    const subject = `The section "${segment.name}" changes every ${segment.changes}`
    return [{ subject, at: segment.trace(0).at, rest: [], next: index + 1 }]
  })
}

/** A name that the settings declare with neither a lifetime nor a value gets its value at run time. */
function lifetimeOf(name: string, plan: Plan): Lifetime | undefined {
  const isRunTime = plan.options.variables?.[name] && !plan.variables.definitions.get(name)?.own
  return declaredLifetime({ plan }, name) ?? (isRunTime ? 'conversation' : undefined)
}

function inFolder({ candidates, plan, cost, rendered }: ScopeView, done: ReadonlySet<unknown>): Culprit[] {
  return candidates.flatMap((candidate): Culprit[] => {
    const { entry, obstacle } = candidate
    if (obstacle || entry.kind !== 'section') return []
    const use = usesOf(entry).find(({ name }) => lifetimeOf(name, plan!) === 'conversation')
    if ((entry.cacheable && !use) || done.has(entry) || entry.lintIgnore.includes('volatile-before-stable'))
      return []
    const index = cost.indexOf(candidate)
    const { system } = rendered.parts
    const next = entry.complete ? system.length : system[index]?.name === entry.name ? index + 1 : index
    if (!entry.cacheable)
      return [
        { subject: 'This section is not cacheable', at: keySpan(entry, 'cacheable'), entry, rest: [], next },
      ]
    const { name, at, offset = Infinity } = use!
    const rest = templateIn(entry).pieces.filter(piece => piece.offset > offset && !piece.variable)
    const subject = declaredLifetime({ plan: plan! }, name)
      ? `"${name}" changes with each conversation`
      : `"${name}" is taken to change with each conversation, as it declares no "changes"`
    return [{ subject, at, entry, rest: rest.map(piece => piece.text), next }]
  })
}

export const volatileBeforeStable: Rule = ({ report }) => {
  const done = new Set<unknown>()
  return {
    async scope(view) {
      const { cost, rendered } = view
      const culprits = view.plan ? inFolder(view, done) : inSavedBuild(view)
      if (culprits.length === 0) return
      // No token is shorter than a byte. Under half the threshold in the section and half after it needs no tokenizer.
      let bytes = 0
      const lastLong = rendered.parts.system.findLastIndex(
        ({ changes, lead, text }) =>
          changes === 'never' && (bytes += Buffer.byteLength(lead + text)) >= LEAST_TOKENS / 2,
      )
      for (const { subject, at, entry, rest, next } of culprits) {
        if (next > lastLong && Buffer.byteLength(rest.join('')) < LEAST_TOKENS / 2) continue
        const tokens = (await cost.counter).count(rest) + (await cost.from(next, 'stable'))
        if (tokens < LEAST_TOKENS) continue
        done.add(entry)
        const tools = await cost.toolsBehind()
        const behind = tools > 0 ? ` The tools come later still, and add ${formatNumber(tools)}.` : ''
        const message =
          `${subject}, so the stable text after it misses the cache too: ${cost.figure(tokens)}.${behind} ` +
          'Put the changing text in a section with a later "order", or with "kind: context".'
        await report({ at, entry, message })
      }
    },
  }
}

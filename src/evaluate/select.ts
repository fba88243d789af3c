import { holds } from '../program/condition.js'
import { keySpan, type Kind, type Section } from '../program/section.js'
import type { Values } from '../program/variable.js'
import { error, note, type Diagnostic } from '../syntax/diagnostic.js'
import { memo } from '../syntax/memo.js'
import { mention } from '../syntax/source.js'
import { reportReference } from './fill.js'
import { isConditional, lineUp, type Lineup } from './lineup.js'
import { chooseTools, type Offer, type ToolChoice } from './tool-set.js'
import { factsOf, type View } from './view.js'

const MOST_LINEUPS = 64

/** Which of a scope's sections and tools are in its prompt under some values. */
export interface Selection {
  readonly view: View
  readonly values: Values
  readonly tools: ToolChoice
  /** The sections whose conditions fail. */
  readonly off: ReadonlySet<Section>
  readonly lineups: Readonly<Record<Kind, Lineup>>
  /** Whether a name that has no value yet counts as off, and prints as a placeholder. */
  readonly lenient: boolean
}

export interface SelectOptions {
  offer?: Offer
  lenient?: boolean
}

/** What serves every selection from one view. Sorting is needed only for a mix of conditions that is new. */
const workOf = memo((view: View) => ({
  conditional: [...view.stacks.section, ...(view.suppressed ? [] : view.stacks.context)]
    .flat()
    .filter(isConditional),
  tools: chooseTools(view),
  outcomes: new Map<string, Pick<Selection, 'off' | 'lineups'>>(),
}))

function checkComplete({ places, complete }: Lineup, scope: string, problems: Diagnostic[]): void {
  const [first, ...others] = complete.map(index => places[index]!.section)
  const at = keySpan(first!, 'complete')
  for (const other of others) {
    const both = `"${first!.name}"${at ? ` (${mention(at)})` : ''} and "${other.name}" are both complete`
    const message = `${both}${at ? '' : ` in scope "${scope}"`}. Keep one, or give them one name so that the nearer shadows.`
    problems.push(
      error('multiple-complete', message, keySpan(other, 'complete'), { related: [[at, 'The other one.']] }),
    )
  }
}

/** Decides conditions, then shadowing, then `complete`. */
export function select(
  view: View,
  values: Values,
  { offer, lenient = false }: SelectOptions,
  problems: Diagnostic[],
): Selection {
  const { environment } = view
  const { conditional, outcomes, tools: fixedTools } = workOf(view)
  const tools = offer ? chooseTools(view, offer) : fixedTools
  note(problems, tools.problems)

  const isOn = (section: Section): boolean => {
    for (const { variable: name, at } of [...section.when, ...section.unless]) {
      const facts = factsOf(environment, name)
      const mayLack = !facts?.fault && (lenient || !facts?.required)
      if (
        Object.hasOwn(values, name) &&
        (values[name] === undefined ? mayLack : typeof values[name] === 'string')
      )
        continue
      reportReference({ name, section: section.name, at }, values, environment, problems)
    }
    return (
      holds(section.when, values) &&
      !(section.unless.length > 0 && holds(section.unless, values)) &&
      section.requires.every(name => tools.names.includes(name))
    )
  }
  let key = ''
  for (const section of conditional) key += isOn(section) ? '1' : '0'
  let outcome = outcomes.get(key)
  if (!outcome) {
    const off = new Set(conditional.filter((_, index) => key[index] === '0'))
    const section = lineUp(view.stacks.section, each => !off.has(each))
    const context = lineUp(view.suppressed ? [] : view.stacks.context, each => !off.has(each))
    if (outcomes.size >= MOST_LINEUPS) outcomes.clear()
    outcomes.set(key, (outcome = { off, lineups: { section, context } }))
  }
  const { off, lineups } = outcome
  if (lineups.section.complete.length > 1) checkComplete(lineups.section, environment.scope, problems)
  return { view, values, tools, off, lineups, lenient }
}

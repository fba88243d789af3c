import { keySpan } from '../program/body.js'
import { typeOf } from '../program/declaration.js'
import type { Kind, Section } from '../program/section.js'
import type { Values } from '../program/variable.js'
import { error, note, type Diagnostic } from '../syntax/diagnostic.js'
import { memo } from '../syntax/memo.js'
import { mention } from '../syntax/source.js'
import { checkBody, TYPE_CODES } from './check.js'
import { isOn } from './fill.js'
import { TOOL_SET, type Dependence, type Filling } from './filling.js'
import { isConditional, lineUp, type Lineup } from './lineup.js'
import { chooseTools, type Offer, type ToolChoice } from './tool-set.js'
import type { View } from './view.js'

const MOST_LINEUPS = 64
/** No variable has this name, so what depends on it counts as changing with each conversation. */
const OFFER = '@offer'

/** Which of a scope's sections and tools are in its prompt under some values. */
export interface Selection {
  readonly view: View
  readonly values: Values
  readonly tools: ToolChoice
  /** The sections whose conditions fail. */
  readonly off: ReadonlySet<Section>
  /** What the choice of tools depends on. */
  readonly toolDependence: Dependence
  readonly lineups: Readonly<Record<Kind, Lineup>>
  /** Whether a name that has no value yet counts as off, and prints as a placeholder. */
  readonly lenient: boolean
}

export interface SelectOptions {
  offer?: Offer
  lenient?: boolean
}

/** What serves every selection from one view. Sorting is needed only for a mix of conditions that is new. */
const workOf = memo((view: View) => {
  const conditional = [...view.stacks.section, ...(view.suppressed ? [] : view.stacks.context)]
    .flat()
    .filter(isConditional)
  const typed = [...view.declarations.values()].some(typeOf)
  const bodies = typed ? [...conditional, ...view.tools.flatMap(({ texts }) => texts)] : []
  return {
    conditional,
    // A fault against a type is one under any values, so it does not wait for its section to be on.
    typeFaults: bodies
      .flatMap(body => checkBody(body, view.environment).problems)
      .filter(({ code }) => TYPE_CODES.includes(code)),
    toolsAreFixed: view.tools.every(({ switches }) => switches.length === 0),
    fixedTools: undefined as ToolChoice | undefined,
    outcomes: new Map<string, Pick<Selection, 'off' | 'lineups'>>(),
  }
})

/** What the selection's templates are filled from. */
export function fillingFor(
  { view, values, tools, lenient }: Pick<Selection, 'view' | 'values' | 'lenient'> & { tools?: ToolChoice },
  problems: Diagnostic[],
  dependence?: Dependence,
): Filling {
  const { environment } = view
  return {
    environment,
    values,
    tools: tools?.names ?? [],
    knownTools: tools?.known ?? [],
    toolList: undefined,
    lenient,
    problems,
    steps: 0,
    readsTools: false,
    dependence,
  }
}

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
  const work = workOf(view)
  const { conditional, outcomes } = work
  const toolDependence: Dependence = new Map(offer && [[OFFER, true]])
  const choose = (): ToolChoice =>
    chooseTools(view, offer, fillingFor({ view, values, lenient }, [], toolDependence))
  const tools = offer || !work.toolsAreFixed ? choose() : (work.fixedTools ??= choose())
  toolDependence.delete(TOOL_SET)
  note(problems, tools.problems)
  note(problems, work.typeFaults)

  const filling = fillingFor({ view, values, tools, lenient }, problems)
  let key = ''
  for (const section of conditional) key += isOn(section, filling) ? '1' : '0'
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
  return { view, values, tools, toolDependence, off, lineups, lenient }
}

import { lifetimeOf } from '../evaluate/lifetime.js'
import type { Rendered } from '../evaluate/rendered.js'
import { solve, type Goal, type Solution } from '../evaluate/solve.js'
import { placeholderFor, untidy } from '../evaluate/stand-ins.js'
import type { Value } from '../program/variable.js'
import { walkDefinition } from '../program/walk.js'
import { sameJson } from '../providers/call.js'
import { toTerm } from '../syntax/expression.js'
import type { Span } from '../syntax/source.js'
import { comparePrefix, compareScope, type Pair, type ScopeComparison, type Yardstick } from './comparison.js'
import { editsBetween, type Edit } from './edits.js'
import type { PrefixBreak } from './prefix-break.js'

/** How many sets of values are tried for one scope, and how many variables are switched. */
const MOST_VARIANTS = 32
const MOST_SWITCHES = 128

/** Evaluates a version's scope again under other values. Undefined if that version refuses them. */
export type Reevaluate = (solution: Solution) => Promise<Rendered | undefined>

/** The same comparison under other values, which turn on a change that is off under the given ones. */
interface Variant extends ScopeComparison, Solution {}

export interface Offstage {
  variants: Variant[]
  /** Edits that may go out, but for which no values were found, or tried, within the bounds. */
  unreached: (Span | undefined)[]
}

/** Values that turn an edit on. Only an untidy one can show a change in how a variable is trimmed or sorted. */
function solutionFor({ goal, selection, redeclared: name }: Edit): ReturnType<typeof solve> {
  const solution = solve(goal, selection)
  const declared = name === undefined ? undefined : selection.view.declarations.get(name)
  if (!declared || typeof solution === 'string') return solution
  const plain = solution.values[name!] ?? placeholderFor(name!, declared)
  const value = untidy(plain, declared) as Value
  return sameJson(value, plain) ? solution : { ...solution, values: { ...solution.values, [name!]: value } }
}

/** The changes between two versions of a scope that ship although the given values do not show them. */
export async function findVariants(
  pair: Pair,
  again: Record<'before' | 'after', Reevaluate>,
  yardstick: Yardstick,
): Promise<Offstage> {
  const found: Offstage = { variants: [], unreached: [] }
  const [before, after] = [pair.before?.selection, pair.after?.selection]
  if (!before || !after || before === after || yardstick.byText) return found
  /** Whether each solution shows a change. */
  const tried = new Map<string, boolean>()
  for (const edit of editsBetween(before, after)) {
    const solution = solutionFor(edit)
    if (solution === 'impossible') continue
    const id = JSON.stringify(solution)
    const isGiven =
      solution !== 'unknown' && Object.keys(solution.values).length + solution.tools.length === 0
    if (isGiven && !edit.isLoose) continue
    if (solution !== 'unknown' && !tried.has(id) && tried.size < MOST_VARIANTS) {
      const other = isGiven
        ? pair
        : {
            scope: pair.scope,
            before: (await again.before(solution)) ?? pair.before,
            after: (await again.after(solution)) ?? pair.after,
          }
      const comparison = compareScope(other, yardstick)
      tried.set(id, comparison.changed)
      if (comparison.changed && !isGiven) found.variants.push({ ...comparison, ...solution })
    }
    if (!tried.has(id) || (edit.isLoose && !tried.get(id))) found.unreached.push(edit.at)
  }
  return found
}

/** What it costs to switch one variable in the middle of a conversation. */
export interface SwitchCost {
  name: string
  /** The dearest switch. Undefined if none changes the tools or the system prompt while the other values stay. */
  worst?: PrefixBreak & Solution
}

/** For each variable that selects among a few prefixes, where it first matters. */
export async function findSwitches(
  rendered: Rendered,
  again: Reevaluate,
  yardstick: Yardstick,
): Promise<SwitchCost[]> {
  const { selection } = rendered
  if (!selection) return []
  const { view, draft } = selection
  const goals = new Map<string, Map<string, Goal>>()
  for (const owner of [...view.tools, ...view.stacks.section.flat()]) {
    if (owner.kind !== 'tool' && owner.template.plain && owner.switches.length === 0) continue
    walkDefinition(owner, view.environment.partials, (step, key) => {
      if (!('variable' in step) || !view.variables.has(step.variable!)) return
      const name = step.variable!
      if (lifetimeOf(draft, [[name, step.role !== 'test' || !!key]]) !== 'variant') return
      const own = goals.getOrInsertComputed(name, () => new Map())
      const choices = view.declarations
        .get(name)
        ?.enum?.map(choice => toTerm(step.node, { oneOf: [String(choice)] }))
      for (const term of choices ?? [step.role === 'test' ? step.node : toTerm(step.node, {})]) {
        for (const holds of [true, false])
          own.set(JSON.stringify([step.path, term.oneOf, holds]), {
            variable: name,
            path: step.path,
            term,
            holds,
            isList: step.role === 'loop',
          })
      }
    })
  }

  const costs: SwitchCost[] = []
  for (const [name, own] of [...goals].slice(0, MOST_SWITCHES)) {
    const solutions = [...own.values()]
      .map(goal => solve(goal, selection))
      .filter(each => typeof each !== 'string')
    const distinct = new Map(
      solutions.filter(({ values }) => name in values).map(each => [JSON.stringify(each), each]),
    )
    let worst: SwitchCost['worst']
    for (const solution of [...distinct.values()].slice(0, MOST_VARIANTS)) {
      const after = await again(solution)
      const found = after && comparePrefix({ scope: rendered.scope, before: rendered, after }, yardstick)
      if (
        found?.change &&
        found.change.part !== 'context' &&
        found.tokens.shared < (worst?.tokens.shared ?? Infinity)
      )
        worst = { ...found, ...solution }
    }
    costs.push({ name, worst })
  }
  return costs.sort(
    (a, b) => (a.worst?.tokens.shared ?? Number.MAX_VALUE) - (b.worst?.tokens.shared ?? Number.MAX_VALUE),
  )
}

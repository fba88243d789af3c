import { variableLifetime } from '../evaluate/lifetime.js'
import { isConditional, winnerOf } from '../evaluate/lineup.js'
import type { Rendered } from '../evaluate/rendered.js'
import type { Selection } from '../evaluate/select.js'
import { solve, switchGoal, type Goal } from '../evaluate/solve.js'
import type { Stack } from '../evaluate/view.js'
import type { ScopedVariable } from '../program/program.js'
import { GLOBAL } from '../program/scope.js'
import { KINDS, type Kind, type Section } from '../program/section.js'

/** Why a section cannot be in a scope's output, whatever values are given. */
export type Obstacle = 'shadowed' | 'complete' | 'requires' | 'contradiction' | 'no-context'

/** A section or context as one scope sees it. */
export interface Candidate {
  readonly section: Section
  /** It and its namesakes. */
  readonly stack: Stack
  readonly order: number
  readonly obstacle?: Obstacle
  /** Whether a farther scope has one of the same name. */
  readonly shadows: boolean
}

/** Whether it is on under some values and off under others, as far as its conditions tell. */
export function hasCondition({ switches }: Section): boolean {
  return switches.some(({ key }) => key !== 'requires')
}

/** The variables that a scope keeps as its folder has them: those that never change, and those that it sets itself. */
export function fixedIn({ view, draft }: NonNullable<Rendered['selection']>): (name: string) => boolean {
  return name => {
    const variable = view.variables.get(name) as ScopedVariable | undefined
    return variableLifetime(draft, name) === 'never' || (!!variable?.own && variable.scope !== GLOBAL)
  }
}

/** That a section is what its scope has under its name: it is on, and none nearer is. */
export function winsGoal(section: Section, stack: Stack): Goal {
  const nearer = stack.slice(stack.indexOf(section) + 1)
  return { all: [switchGoal(section, true), ...nearer.map(each => switchGoal(each, false))] }
}

function ofKind(selection: Selection, kind: Kind): Candidate[] {
  const canBe = (section: Section, isOn: boolean): boolean =>
    selection.off.has(section) !== isOn ||
    (isConditional(section) && solve(switchGoal(section, isOn), selection) !== 'impossible')
  const ownObstacle = (section: Section): Obstacle | undefined => {
    if (kind === 'context' && selection.view.suppressed) return 'no-context'
    if (canBe(section, true)) return undefined
    const required = section.switches.filter(({ key }) => key === 'requires')
    return solve(switchGoal({ ...section, switches: required }, true), selection) !== 'impossible'
      ? 'contradiction'
      : 'requires'
  }
  const orders = new Map(selection.lineups[kind].places.map(({ section, order }) => [section, order]))
  let alwaysComplete = false
  const candidates = selection.view.stacks[kind].flatMap(stack => {
    const certain = stack.filter(section => !ownObstacle(section) && !canBe(section, false))
    const found = stack.map((section, index): Candidate => {
      // Its best chance: nothing else is on that need not be.
      const winner = winnerOf(stack, other => other === section || certain.includes(other))!
      const obstacle = winner.section === section ? ownObstacle(section) : 'shadowed'
      return { section, stack, order: orders.get(section) ?? winner.order, obstacle, shadows: index > 0 }
    })
    alwaysComplete ||= certain.length > 0 && found.every(each => each.obstacle || each.section.complete)
    return found
  })
  if (!alwaysComplete) return candidates
  return candidates.map(each =>
    each.obstacle || each.section.complete ? each : { ...each, obstacle: 'complete' },
  )
}

/** Every section and context that a scope sees, on or off. Any variable may be given any value at run time. */
export function candidatesOf(selection: Selection): Candidate[] {
  return KINDS.flatMap(kind => ofKind(selection, kind))
}

import { winnerOf } from '../evaluate/lineup.js'
import type { Selection } from '../evaluate/select.js'
import type { Test } from '../program/condition.js'
import { KINDS, type Kind, type Section } from '../program/section.js'
import type { Candidate, Obstacle } from './rule.js'

export function hasCondition({ when, unless }: Section): boolean {
  return when.length + unless.length > 0
}

/** Whether `unless` holds whenever `when` does. */
function contradicts({ when, unless }: Section): boolean {
  const implies = (a: Test, b: Test): boolean =>
    a.variable === b.variable &&
    (a.values && b.values ? a.values.every(value => b.values!.includes(value)) : a.values === b.values)
  return unless.length > 0 && unless.every(test => when.some(other => implies(other, test)))
}

function ofKind({ view, tools }: Selection, kind: Kind): Candidate[] {
  const ownObstacle = (section: Section): Obstacle | undefined => {
    if (kind === 'context' && view.suppressed) return 'no-context'
    if (!section.requires.every(name => tools.names.includes(name))) return 'requires'
    return contradicts(section) ? 'contradiction' : undefined
  }
  const isCertain = (section: Section): boolean => !hasCondition(section) && !ownObstacle(section)
  let alwaysComplete = false
  const candidates = view.stacks[kind].flatMap(stack => {
    const found = stack.map((section, index): Candidate => {
      // Its best chance: nothing else is on that need not be.
      const winner = winnerOf(stack, other => other === section || isCertain(other))!
      const obstacle = winner.section === section ? ownObstacle(section) : 'shadowed'
      return { section, order: winner.order, obstacle, shadows: index > 0 }
    })
    alwaysComplete ||= stack.some(isCertain) && found.every(each => each.obstacle || each.section.complete)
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

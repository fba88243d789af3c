import type { Test } from '../program/condition.js'
import { spanIn, templateOf, type Entry, type Kind } from '../program/entry.js'
import type { Provenance } from '../evaluate/provenance.js'
import type { Template } from '../syntax/template.js'
import type { Candidate, Obstacle, Use } from './rule.js'

/** A folder's sections are all text. */
export function templateIn(entry: Entry): Template {
  return templateOf(entry, entry.text as string)
}

export function hasCondition({ when, unless }: Entry): boolean {
  return when.length + unless.length > 0
}

/** Whether `unless` holds whenever `when` does. */
function contradicts({ when, unless }: Entry): boolean {
  const implies = (a: Test, b: Test): boolean =>
    a.variable === b.variable &&
    (a.values && b.values ? a.values.every(value => b.values!.includes(value)) : a.values === b.values)
  return unless.length > 0 && unless.every(test => when.some(other => implies(other, test)))
}

function ofKind({ plan, tools }: Provenance, kind: Kind): Candidate[] {
  const ownObstacle = (entry: Entry): Obstacle | undefined => {
    if (kind === 'context' && plan.suppressed) return 'no-context'
    if (!entry.requires.every(name => tools.names.has(name))) return 'requires'
    return contradicts(entry) ? 'contradiction' : undefined
  }
  const candidates: Candidate[] = []
  let alwaysComplete = false
  for (const stack of plan.candidates[kind].stacks.values()) {
    const certain = stack.findLastIndex(entry => !hasCondition(entry) && !ownObstacle(entry))
    alwaysComplete ||= certain >= 0 && stack.every((entry, index) => index < certain || entry.complete)
    let order = 0
    stack.forEach((entry, index) => {
      order = entry.order ?? order
      const obstacle = index < certain ? 'shadowed' : ownObstacle(entry)
      candidates.push({ entry, order, obstacle, shadows: index > 0 })
    })
  }
  if (!alwaysComplete) return candidates
  return candidates.map(each =>
    each.obstacle || each.entry.complete ? each : { ...each, obstacle: 'complete' },
  )
}

/** Every section and context that a scope sees, on or off. Any variable may be given any value at run time. */
export function candidatesOf(provenance: Provenance): Candidate[] {
  return ofKind(provenance, 'section').concat(ofKind(provenance, 'context'))
}

const uses = new WeakMap<Entry, Use[]>()

export function usesOf(entry: Entry): readonly Use[] {
  let found = uses.get(entry)
  if (!found) {
    const template = templateIn(entry)
    const byName = new Map<string, Use>()
    for (const { variable: name, offset, text } of template.pieces) {
      if (name === undefined || byName.has(name)) continue
      byName.set(name, { name, offset, at: spanIn(entry, template, offset, text.length) })
    }
    for (const { variable: name, at } of [...entry.when, ...entry.unless]) {
      if (!byName.has(name)) byName.set(name, { name, at })
    }
    uses.set(entry, (found = [...byName.values()]))
  }
  return found
}

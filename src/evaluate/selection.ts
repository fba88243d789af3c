import type { Entry } from '../program/entry.js'
import { byOrder } from '../program/order.js'

/** Stands among a section's condition variables for a tool set that a function provides. */
const PROVIDED_TOOLS = '#tools'

/** An entry with the order that it ends up with. */
export interface Place {
  readonly name: string
  readonly entry: Entry
  readonly order: number
}

export interface ActivePlace extends Place {
  /** The variables that decide whether this entry stands here. */
  readonly conditions: readonly string[]
  /** Those that decide whether anything stands between the place before and this one. */
  readonly gates: string[]
}

/** The outcome of conditions and shadowing for the sections, or the contexts, of one scope. */
export interface Selection {
  readonly active: readonly ActivePlace[]
  readonly off: readonly Place[]
  readonly shadowed: readonly (Place & { by: Entry })[]
  /** The variables that decide whether a `complete` section is in effect. */
  readonly completeGates: readonly string[]
  /** The last join of the rendered texts, which serves again while they are the same. */
  joined?: { texts: readonly string[]; text: string }
}

export function isConditional(entry: Entry): boolean {
  return entry.when.length + entry.unless.length + entry.requires.length > 0
}

interface Gate {
  name: string
  /** The earliest order that the name can take under any values. */
  order: number
  variables: string[]
  complete: boolean
}

/** What can vary about one name. `stack` holds its entries, farthest scope first. */
function gateOf(name: string, stack: readonly Entry[], toolsVary: boolean): Gate {
  const gate: Gate = { name, order: Infinity, variables: [], complete: false }
  let inherits = false
  for (const entry of stack.toReversed()) {
    for (const test of [...entry.when, ...entry.unless]) gate.variables.push(test.variable)
    if (toolsVary && entry.requires.length > 0) gate.variables.push(PROVIDED_TOOLS)
    gate.complete ||= entry.complete
    if (entry.order === undefined) inherits = true
    else gate.order = Math.min(gate.order, entry.order)
    if (entry.order !== undefined && !isConditional(entry)) return gate
  }
  if (inherits) gate.order = Math.min(gate.order, 0)
  return gate
}

/** Applies conditions, then shadowing, then sorts. */
export function select(
  stacks: ReadonlyMap<string, readonly Entry[]>,
  offEntries: ReadonlySet<Entry>,
  toolsVary: boolean,
): Selection {
  const active: ActivePlace[] = []
  const off: Place[] = []
  const shadowed: (Place & { by: Entry })[] = []
  const gates: Gate[] = []
  for (const [name, stack] of stacks) {
    const gate = stack.some(isConditional) ? gateOf(name, stack, toolsVary) : undefined
    if (gate) gates.push(gate)
    let top: ActivePlace | undefined
    for (const entry of stack) {
      const order = entry.order ?? top?.order ?? 0
      if (offEntries.has(entry)) {
        off.push({ name, entry, order })
        continue
      }
      if (top) shadowed.push({ ...top, by: entry })
      top = { name, entry, order, conditions: gate?.variables ?? [], gates: [] }
    }
    if (top) active.push(top)
  }
  active.sort(byOrder)

  let next = 0
  for (const gate of gates.sort(byOrder)) {
    while (next < active.length && byOrder(active[next]!, gate) < 0) next++
    for (const variable of gate.variables) active[next]?.gates.push(variable)
  }
  const completeGates = gates.filter(gate => gate.complete).flatMap(gate => gate.variables)
  return { active, off: off.sort(byOrder), shadowed: shadowed.sort(byOrder), completeGates }
}

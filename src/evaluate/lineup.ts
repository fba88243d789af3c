import { byOrder } from '../program/order.js'
import type { Section } from '../program/section.js'
import { TOOL_SET } from './filling.js'
import type { Stack } from './view.js'

/** A section with the order that it ends up with. */
export interface Place {
  readonly name: string
  readonly section: Section
  readonly order: number
  /** The variables that decide whether this section stands here. */
  conditions: readonly string[]
  /** Those that decide whether anything stands between the place before and this one. */
  readonly gates: string[]
}

/** The outcome of conditions and shadowing for the sections, or the contexts, of one scope. */
export interface Lineup {
  readonly places: readonly Place[]
  /** The indices of the `complete` ones. More than one is an error. */
  readonly complete: readonly number[]
  /** The variables that decide whether a `complete` section is in effect. */
  readonly completeGates: readonly string[]
}

export function isConditional({ switches }: Section): boolean {
  return switches.length > 0
}

/** Shadowing: the nearest section that is on wins, and takes its order from those that it hides if it has none. */
export function winnerOf(stack: Stack, isOn: (section: Section) => boolean): Place | undefined {
  let winner: Section | undefined
  let order = 0
  for (const section of stack) {
    if (!isOn(section)) continue
    winner = section
    order = section.order ?? order
  }
  return winner && { name: winner.name, section: winner, order, conditions: [], gates: [] }
}

/** What can vary about one name. */
interface Gate {
  name: string
  /** The earliest order that the name can take under any values. */
  order: number
  variables: string[]
  complete: boolean
}

function gateOf(stack: Stack): Gate {
  const gate: Gate = { name: stack[0]!.name, order: Infinity, variables: [], complete: false }
  let inherits = false
  for (const section of stack.toReversed()) {
    for (const { test } of section.switches)
      for (const { name, tool } of test.terms) gate.variables.push(tool ? TOOL_SET : name)
    gate.complete ||= section.complete
    if (section.order === undefined) inherits = true
    else gate.order = Math.min(gate.order, section.order)
    if (section.order !== undefined && !isConditional(section)) return gate
  }
  if (inherits) gate.order = Math.min(gate.order, 0)
  return gate
}

/** Each name's winner, sorted, with the variables that could have put something else before it. */
export function lineUp(stacks: readonly Stack[], isOn: (section: Section) => boolean): Lineup {
  const places: Place[] = []
  const gates: Gate[] = []
  for (const stack of stacks) {
    const place = winnerOf(stack, isOn)
    if (place) places.push(place)
    if (!stack.some(isConditional)) continue
    const gate = gateOf(stack)
    gates.push(gate)
    if (place) place.conditions = gate.variables
  }
  places.sort(byOrder)

  let next = 0
  for (const gate of gates.sort(byOrder)) {
    while (next < places.length && byOrder(places[next]!, gate) < 0) next++
    for (const variable of gate.variables) places[next]?.gates.push(variable)
  }
  return {
    places,
    complete: [...places.keys()].filter(index => places[index]!.section.complete),
    completeGates: gates.filter(gate => gate.complete).flatMap(gate => gate.variables),
  }
}

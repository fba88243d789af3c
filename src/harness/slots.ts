import type { PromptSectionOrderName } from '@deepseek-ai/dsh-system-prompt'
import { isConditional, winnerOf } from '../evaluate/lineup.js'
import type { View } from '../evaluate/view.js'
import { byOrder, type Band } from '../program/order.js'
import type { Kind, Section } from '../program/section.js'
import { byCodeUnit } from '../syntax/diagnostic.js'

export const HOST_ORDERS: Record<Band, PromptSectionOrderName> = {
  identity: 'HARNESS_IDENTITY',
  persona: 'DEPLOYMENT_PERSONA_PREFIX',
  instructions: 'PLAN_POLICY',
  tools: 'TOOL_BASH',
  knowledge: 'TOOLS_SDK',
  task: 'DEPLOYMENT_PERSONA_SUFFIX',
}

/**
 * One registration in Harness. An assembly there no longer knows its orders, so a name holds a slot at each
 * order that its conditions can give it.
 */
export interface Slot {
  readonly name: string
  readonly order: number
  /** What Harness knows it by: `name` itself for at most one slot of that name. */
  readonly hostName: string
  hostOrder: number
  /** What stands here while every condition is off. */
  readonly base?: Section
  /** No condition bears on this name, so Harness needs no help with it. */
  readonly isFixed: boolean
}

export interface Placement {
  /** Makes this mount's spare names unique. */
  tag: string
  /** A farther layer of Harness may have a section of the same name, which must show while ours is off. */
  hasFartherLayer: boolean
  /** The order in Harness that an entry asks for. */
  orderOf(entry: Section): number | undefined
}

/** Small enough to pass none of Harness's own orders, and exact in binary. */
const NUDGE = 2 ** -20

/** Moves a slot later, as little as it takes, where Harness would sort it before one that it follows. */
function keepOrder(slots: Slot[], kind: Kind): Slot[] {
  slots.sort(byOrder).forEach((slot, index) => {
    const before = slots[index - 1]
    if (!before || slot.hostOrder > before.hostOrder) return
    // Harness breaks ties by name only among sections.
    const tieIsSafe = kind === 'section' && byCodeUnit(before.hostName, slot.hostName) < 0
    slot.hostOrder = before.hostOrder + (tieIsSafe ? 0 : NUDGE)
  })
  return slots
}

/** The slots of a scope's sections, or contexts, in the folder's order. */
export function slotsOf(view: View, kind: Kind, { tag, hasFartherLayer, orderOf }: Placement): Slot[] {
  const slots = view.stacks[kind].flatMap(stack => {
    const { name } = stack[0]!
    const base = winnerOf(stack, section => !isConditional(section))
    const nearest = stack.at(-1)!
    const isFixed = nearest.order === undefined ? !stack.some(isConditional) : !isConditional(nearest)
    const hostOrders = new Map(stack.map(entry => [entry.order ?? 0, orderOf(entry) ?? 0]))
    const orders = isFixed ? [base!.order] : [...hostOrders.keys()]
    const main = base?.order ?? (hasFartherLayer ? undefined : orders[0])
    return orders.map(order => ({
      name,
      order,
      hostName: order === main ? name : `${name} (${tag}, ${order})`,
      hostOrder: hostOrders.get(order)!,
      base: order === main ? base?.section : undefined,
      isFixed,
    }))
  })
  return keepOrder(slots, kind)
}

import { hash } from 'node:crypto'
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
  /** The variable that carries its rendered text, since Harness never scans a value. */
  readonly variable: string
  /** What is registered: a reference to that variable, or the text itself if nothing in it can vary. */
  readonly text: string
  /** No condition bears on it, so Harness itself can enforce `complete`. */
  readonly complete: boolean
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

/**
 * The slots of a scope's sections, or contexts, in the folder's order. `depth` counts the scopes of Harness around
 * the mount. Names depend on nothing else, since a session of Harness remembers them across saves and restarts.
 */
export function slotsOf(view: View, kind: Kind, depth: number, orderOf: (entry: Section) => number): Slot[] {
  const slots = view.stacks[kind].flatMap(stack => {
    const nearest = stack.at(-1)!
    const { name, template } = nearest
    const base = winnerOf(stack, section => !isConditional(section))
    const isFixed = nearest.order === undefined ? !stack.some(isConditional) : !isConditional(nearest)
    const isLiteral = isFixed && nearest.template.plain && !template.text.includes('{{')
    const hostOrders = new Map(stack.map(entry => [entry.order ?? 0, orderOf(entry)]))
    const orders = isFixed ? [base!.order] : [...hostOrders.keys()]
    // A farther scope may have a section of this name, which must show while ours is off.
    const main = base?.order ?? (depth > 0 ? undefined : orders[0])
    return orders.map(order => {
      const hostName = order === main ? name : `${name} (${depth}, ${order})`
      const id = hash('sha256', `${depth} ${kind} ${hostName}`)
      const variable = `dsh_prompt_${id.slice(0, 16)}`
      return {
        name,
        order,
        hostName,
        hostOrder: hostOrders.get(order)!,
        variable,
        text: isLiteral ? template.text : `{{${variable}}}`,
        complete: isFixed && nearest.complete,
      }
    })
  })
  return keepOrder(slots, kind)
}

import type { Context } from '@deepseek-ai/cordis'
import { scopeChainOf, scopeOf } from '@deepseek-ai/dsh-scope'
import { KINDS, type Kind, type Section } from '../program/section.js'
import type { Disposer } from '../registry/types.js'
import { refuseName, settle, type Seen, type Share } from './settle.js'
import { HOST_ORDERS, slotsOf, type Slot } from './slots.js'
import type { ScopeSnapshot } from './snapshot.js'
import { restrictTools } from './tools.js'

/** One snapshot, registered in Harness. */
export class Mount implements Share {
  readonly depth: number
  readonly slots: Record<Kind, Slot[]>
  readonly #disposers: Disposer[] = []

  constructor(
    readonly ctx: Context,
    readonly snapshot: ScopeSnapshot,
    readonly seen: Seen,
  ) {
    this.depth = scopeChainOf(scopeOf(ctx)).length
    const orderOf = ({ kind, band, order = 0 }: Section): number =>
      band && kind === 'section' ? ctx.systemPrompt.getSectionOrder(HOST_ORDERS[band]) : order
    const { view } = snapshot
    this.slots = {
      section: slotsOf(view, 'section', this.depth, orderOf),
      context: view.suppressed ? [] : slotsOf(view, 'context', this.depth, orderOf),
    }
  }

  /** Registers all of it. After a failure, `remove` takes back the part that went in. */
  add(): void {
    const { ctx, snapshot } = this
    const keep = (dispose: Disposer): void => void this.#disposers.push(dispose)
    keep(ctx.on('system-prompt/assemble', (...turn) => settle(this, ...turn), { prepend: true }))
    if (snapshot.view.suppressed) keep(ctx.systemPrompt.suppressRuntimeContext())
    for (const kind of KINDS) {
      for (const { name, hostName, hostOrder: order, text, complete } of this.slots[kind]) {
        try {
          keep(ctx.systemPrompt[kind]({ name: hostName, order, text, ...(complete && { complete }) }))
        } catch (thrown) {
          if (!/is already registered/.test(String(thrown))) throw thrown
          refuseName(snapshot, kind, name)
        }
      }
    }
    restrictTools(ctx, snapshot.hosted, keep)
  }

  remove(): void {
    for (const dispose of this.#disposers.splice(0)) dispose()
  }
}

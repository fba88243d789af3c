import type { Context } from '@deepseek-ai/cordis'
import { scopeChainOf, scopeOf } from '@deepseek-ai/dsh-scope'
import type { AssembleContext } from '@deepseek-ai/dsh-system-prompt'
import { keySpan, spanIn } from '../program/body.js'
import type { Kind, Section } from '../program/section.js'
import type { Disposer } from '../registry/types.js'
import { fail } from '../syntax/diagnostic.js'
import { BRACE_PREFIX, settle, type Share } from './settle.js'
import { HOST_ORDERS, slotsOf, type Slot } from './slots.js'
import type { Snapshot } from './snapshot.js'

let mounts = 0

/** One snapshot, registered in Harness. */
export class Mount {
  readonly #tag = `${BRACE_PREFIX}${++mounts}`
  readonly #depth: number
  readonly #slots: Record<Kind, Slot[]>
  readonly #asked = new WeakMap<AssembleContext, Set<Slot>>()
  readonly #disposers: Disposer[] = []

  constructor(
    readonly ctx: Context,
    readonly snapshot: Snapshot,
    readonly onHostVariables: Share['onHostVariables'],
  ) {
    this.#depth = scopeChainOf(scopeOf(ctx)).length
    const orderOf = ({ kind, band, order }: Section): number | undefined =>
      band && kind === 'section' ? ctx.systemPrompt.getSectionOrder(HOST_ORDERS[band]) : order
    const placement = { tag: this.#tag, hasFartherLayer: this.#depth > 0, orderOf }
    const { view } = snapshot
    this.#slots = {
      section: slotsOf(view, 'section', placement),
      context: view.suppressed ? [] : slotsOf(view, 'context', placement),
    }
  }

  /** Registers all of it. After a failure, `remove` takes back the part that went in. */
  add(): void {
    const { ctx } = this
    // Harness has no escape, but never scans a value. It also calls this before any text of an assembly.
    const brace = (context: AssembleContext): string => {
      this.#asked.set(context, new Set())
      return '{'
    }
    this.#disposers.push(
      ctx.systemPrompt.variable(this.#tag, brace),
      ctx.on(
        'system-prompt/assemble',
        (assembly, context, next) => settle(assembly, this.#share(context), next),
        { prepend: true },
      ),
    )
    if (this.snapshot.view.suppressed) this.#disposers.push(ctx.systemPrompt.suppressRuntimeContext())
    for (const kind of ['section', 'context'] as const) {
      for (const slot of this.#slots[kind]) this.#disposers.push(this.#register(kind, slot))
    }
  }

  remove(): void {
    for (const dispose of this.#disposers.splice(0).reverse()) dispose()
  }

  #share(context: AssembleContext): Share {
    return {
      snapshot: this.snapshot,
      depth: this.#depth,
      slots: this.#slots,
      asked: this.#asked.get(context) ?? new Set(),
      textOf: entry => this.#textOf(entry),
      onHostVariables: this.onHostVariables,
    }
  }

  #register(kind: Kind, slot: Slot): Disposer {
    const { hostName: name, hostOrder: order, base, isFixed } = slot
    const template = base ? this.#textOf(base) : ''
    const text = (context: AssembleContext): string => {
      this.#asked.get(context)?.add(slot)
      return template
    }
    try {
      return this.ctx.systemPrompt[kind]({
        name,
        order,
        text,
        ...(isFixed && base!.complete && { complete: true }),
      })
    } catch (thrown) {
      if (!/is already registered/.test(String(thrown))) throw thrown
      const entry = this.snapshot.view.stacks[kind].find(([first]) => first!.name === slot.name)!.at(-1)!
      const cure =
        "Rename this one, or mount the folder in an agent's scope, where it shadows the global one."
      return fail(
        'duplicate-name',
        `Harness already has a ${kind} named "${name}" here. ${cure}`,
        keySpan(entry, 'name'),
      )
    }
  }

  /** An entry as a Harness template, in which no literal brace can open a reference. */
  #textOf(entry: Section): string {
    return entry.template.nodes
      .map(node => {
        if (node.type === 'text') return node.text.replace(/\{(?=\{|$)/g, `{{${this.#tag}}}`)
        if (node.type === 'value' && node.fields.length === 0) return `{{${node.name}}}`
        return fail(
          'not-mounted',
          'Harness takes only plain variables in a section.',
          spanIn(entry, node.offset),
        )
      })
      .join('')
  }
}

// What the plugin relies on in parts of Harness that are no dependency of this project, written from their source.
import { Context, Service } from '@deepseek-ai/cordis'
import { scopeChainOf, scopeOf } from '@deepseek-ai/dsh-scope'
import SystemPrompt, { renderPrompt } from '@deepseek-ai/dsh-system-prompt'

/** `dsh-tools`: a mask hides what a scope inherits, never its own tools, and a guard refuses calls. */
export class Tools extends Service {
  static inject = ['systemPrompt']
  entries = new Set()

  constructor(ctx) {
    super(ctx, 'tools')
    ctx.systemPrompt.tools(({ scope }) => ({ schemas: this.schemas(scope) }))
  }

  add(entry) {
    const scoped = { ...entry, scope: scopeOf(this.ctx) }
    const changed = () => entry.guard || this.ctx.emit('tools/change')
    const dispose = this.ctx.effect(() => {
      this.entries.add(scoped)
      return () => void (this.entries.delete(scoped), changed())
    })
    changed()
    return dispose
  }

  around(scope) {
    return [...this.entries].filter(each => !each.scope || scopeChainOf(scope).includes(each.scope))
  }

  register(tool) {
    return this.add({ tool })
  }

  guard(guard) {
    return this.add({ guard })
  }

  restrict({ deny }) {
    const scope = scopeOf(this.ctx)
    const inherits = name => this.around(scope).some(each => each.tool?.name === name && each.scope !== scope)
    if (!scope || !deny.every(inherits)) throw new Error('Nothing to restrict.')
    return this.add({ deny })
  }

  schemas(scope) {
    const entries = this.around(scope)
    const denied = entries.flatMap(({ deny = [] }) => deny)
    return entries
      .filter(each => each.tool && (each.scope === scope || !denied.includes(each.tool.name)))
      .map(({ tool: { name, description, parameters } }) => ({ name, description, parameters }))
  }

  async execute(call) {
    const isVisible = this.schemas(call.agent).some(({ name }) => name === call.name)
    return { isError: !isVisible || this.around(call.agent).some(({ guard }) => guard?.(call)) }
  }
}

/**
 * `dsh-system-prompt` as of 0.2.3: listeners get no tools, sections carry orders and are sorted again, one that is
 * left out stays in force, and contexts get their registered text again before they are sent.
 */
export class LaterSystemPrompt extends SystemPrompt {
  get state() {
    return (this.ctx[Context.root][Symbol.for('later')] ??= {
      orders: new Map(),
      contexts: new Map(),
      sent: new Map(),
    })
  }

  section(section) {
    this.state.orders.set(section.name, section.order)
    return super.section(section)
  }

  context(context) {
    this.state.contexts.set(context.name, context.text)
    return super.context(context)
  }

  async assemble(context) {
    const { orders, contexts, sent } = this.state
    const present = (assembly, _, next) => {
      delete assembly.tools
      for (const section of assembly.sections) section.order = orders.get(section.name)
      return next()
    }
    const dispose = this.ctx[Context.root].on('system-prompt/assemble', present, { prepend: true })
    const { sections, variables, ...rest } = await super.assemble(context).finally(dispose)
    for (const each of sections) {
      if (typeof each.order !== 'number') throw new Error(`"${each.name}" has no order.`)
      sent.set(each.name, { ...each, text: renderPrompt({ sections: [each], variables }) })
    }
    return {
      variables,
      sections: [...sent.values()].sort((a, b) => a.order - b.order || (a.name < b.name ? -1 : 1)),
      contexts: rest.contexts.map(({ name }) => ({ name, text: contexts.get(name) })),
    }
  }
}

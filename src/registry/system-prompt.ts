import { toPartial } from '../program/body.js'
import { checkKeys, slipChecker } from '../program/known-keys.js'
import { programOfOptions } from '../program/options-check.js'
import type { Lifetime } from '../program/lifetime.js'
import type { SystemPromptOptions } from '../program/options.js'
import { bandOrder, type Band } from '../program/order.js'
import { GLOBAL, scopeName } from '../program/scope.js'
import { SECTION_KEYS, toSections } from '../program/section.js'
import { checkLifetime } from '../program/lifetime.js'
import { checkVariableName, toText, type Value } from '../program/variable.js'
import { fail } from '../syntax/diagnostic.js'
import { suggest } from '../syntax/suggest.js'
import { assemble, renderNow } from './assemble.js'
import { Store } from './store.js'
import { toTools } from './tool-input.js'
import type {
  AssembleContext,
  AssembledPrompt,
  AssembleListener,
  ContextInput,
  Disposer,
  ListenerOptions,
  SectionInput,
  ToolInput,
  ToolProvider,
  VariableProvider,
} from './types.js'

const checkSection = slipChecker('section()', [...SECTION_KEYS, 'text'])
export const checkRequest = slipChecker('assemble()', ['scope', 'variables', 'signal'], { vars: 'variables' })
/** The numbers that DeepSeek Harness gives its own contexts. */
const CONTEXT_ORDERS = { SANDBOX_POLICY: 110, APPROVAL_POLICY: 115, SUBAGENT_DELEGATION: 120 }
const EVENTS = ['system-prompt/assemble', 'system-prompt/change']

/** Registers contributions on one layer of a registry. Every registration returns its disposer. */
export abstract class PromptLayer {
  readonly #store: Store
  /** The scope that this layer is. */
  readonly name: string

  /** @internal */
  constructor(store: Store, name: string) {
    this.#store = store
    this.name = name
  }

  /** @internal */
  get store(): Store {
    return this.#store
  }

  /** @internal Makes a registration; a scope also remembers it for `dispose`. */
  register(add: () => Disposer): Disposer {
    return add()
  }

  /** Adds a section of the system prompt. */
  section(section: SectionInput): Disposer {
    checkSection(section)
    const { text } = section
    const sections = toSections({ ...section, origin: undefined }, this.name)
    return this.register(() => this.#store.define(sections, typeof text === 'function' ? text : undefined))
  }

  /** Adds a part of the runtime-context snapshot, which goes outside the system prompt. */
  context(context: ContextInput): Disposer {
    return this.section({ ...context, kind: 'context' })
  }

  /** Defines `{{name}}`. Unless `changes` or the settings say otherwise, it lasts one conversation. */
  variable(name: string, value: Value | VariableProvider, options: { changes?: Lifetime } = {}): Disposer {
    checkKeys('variable()', options, { changes: true })
    checkVariableName(name)
    checkLifetime(options.changes)
    const computed = typeof value === 'function'
    const variable = {
      kind: 'variable',
      scope: this.name,
      name,
      value: computed ? undefined : toText(value),
      changes: options.changes,
      computed,
    } as const
    return this.register(() =>
      this.#store.define([variable], computed ? (value as VariableProvider) : undefined),
    )
  }

  /** Adds a text that `{{> name}}` includes. */
  partial(name: string, text: string): Disposer {
    if (typeof name !== 'string' || !name || typeof text !== 'string')
      fail('invalid-section', 'partial() takes a name and a text.')
    return this.register(() => this.#store.define([toPartial(name, text, this.name)]))
  }

  /** Adds tools. An array is copied now; a function runs once an assembly. */
  tools(tools: readonly ToolInput[] | ToolProvider): Disposer {
    if (typeof tools === 'function')
      return this.register(() => this.#store.hook({ kind: 'tools', scope: this.name, provide: tools }))
    if (!Array.isArray(tools)) fail('invalid-tool', 'tools() takes an array of tools, or a function.')
    const definitions = tools.flatMap(tool => toTools(tool, this.name))
    return this.register(() => this.#store.define(definitions))
  }

  /** Leaves the runtime context out of this scope and those below it, until every suppressor is disposed. */
  suppressRuntimeContext(): Disposer {
    return this.register(() => this.#store.hook({ kind: 'suppressor', scope: this.name }))
  }

  /** `assemble` listeners see this scope and those below it; `change` listeners hear of every scope. */
  on(event: 'system-prompt/assemble', listener: AssembleListener, options?: ListenerOptions): Disposer
  on(event: 'system-prompt/change', listener: () => void, options?: ListenerOptions): Disposer
  on(event: string, listener: AssembleListener | (() => void), options: ListenerOptions = {}): Disposer {
    checkKeys('on()', options, { prepend: true })
    if (!EVENTS.includes(event))
      fail('unknown-event', `No event is named "${event}". ${suggest(event, EVENTS)}`)
    return this.register(() =>
      event === 'system-prompt/change'
        ? this.#store.observe(listener as () => void, options.prepend)
        : this.#store.hook({
            kind: 'listener',
            scope: this.name,
            listener: listener as AssembleListener,
            ...options,
          }),
    )
  }

  /** The layer of a scope below this one, which exists from now on. */
  scope(name: string): PromptScope {
    return new PromptScope(this, scopeName(name, this.name))
  }

  /** The number of a named order. */
  getSectionOrder(band: Band): number {
    return bandOrder(band)
  }

  /** The same for a context, whose order may also have one of Harness's names. */
  getContextOrder(name: Band | keyof typeof CONTEXT_ORDERS): number {
    return Object.hasOwn(CONTEXT_ORDERS, name) ? CONTEXT_ORDERS[name as 'SANDBOX_POLICY'] : bandOrder(name)
  }

  /** Resolves a scope, by default this one, and applies its budget. Rejects with a `PromptError`. */
  async assemble(context: AssembleContext = {}): Promise<AssembledPrompt> {
    const request = this.#complete(context)
    return assemble(this.#store.plan(request.scope), request)
  }

  /** What `renderPrompt(await assemble(context))` gives, at once. It throws if it meets a listener or an async value. */
  render(context: AssembleContext = {}): string {
    const request = this.#complete(context)
    return renderNow(this.#store.plan(request.scope), request)
  }

  #complete(context: AssembleContext): AssembleContext & { scope: string } {
    checkRequest(context)
    return { ...context, scope: context.scope ?? this.name }
  }
}

/** A handle on one scope's layer. */
export class PromptScope extends PromptLayer {
  readonly #parent: PromptLayer
  readonly #disposers = new Set<Disposer>()

  /** @internal */
  constructor(parent: PromptLayer, name: string) {
    super(parent.store, name)
    this.#parent = parent
    parent.store.open(name)
  }

  /** @internal */
  override register(add: () => Disposer): Disposer {
    const undo = this.#parent.register(add)
    const dispose = (): void => {
      this.#disposers.delete(dispose)
      undo()
    }
    this.#disposers.add(dispose)
    return dispose
  }

  /** Undoes every registration made through this handle, or through a scope that came from it. */
  dispose(): void {
    const thrown: unknown[] = []
    for (const dispose of [...this.#disposers].reverse()) {
      try {
        dispose()
      } catch (error) {
        thrown.push(error)
      }
    }
    if (thrown.length > 0) throw thrown[0]
  }
}

/** A registry of sections, contexts, tools and variables, in nested scopes. */
export class SystemPrompt extends PromptLayer {
  constructor(options?: SystemPromptOptions)
  /** @internal */
  constructor(store: Store)
  constructor(source: SystemPromptOptions | Store = {}) {
    super(source instanceof Store ? source : new Store(programOfOptions(source)), GLOBAL)
  }

  /** Every scope that exists: `global`, then the others by name. */
  get scopes(): string[] {
    return this.store.scopes
  }
}

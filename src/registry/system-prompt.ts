import { applyBudget, hasBudget } from '../evaluate/budget.js'
import { assemble } from '../evaluate/assemble.js'
import { fail, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { SECTION_KEYS } from '../program/entry.js'
import { checkKeys, slipChecker } from '../program/known-keys.js'
import type { Lifetime, SystemPromptOptions } from '../program/options.js'
import { bandOrder, type Band } from '../program/order.js'
import { provenanceOf } from '../evaluate/provenance.js'
import { GLOBAL, scopeName } from '../program/scope.js'
import { Store } from '../evaluate/store.js'
import { suggest } from '../syntax/suggest.js'
import { toToolEntry } from '../evaluate/tool-set.js'
import type { ToolSchema } from '../providers/tool.js'
import type {
  AssembleContext,
  AssembleListener,
  ContextInput,
  Disposer,
  PromptAssembly,
  SectionInput,
  ToolProvider,
  Value,
  VariableProvider,
} from '../evaluate/types.js'
import { toText } from '../program/variable.js'

const checkSection = slipChecker('section()', ['text', ...SECTION_KEYS])
const checkRequest = slipChecker('assemble()', ['scope', 'variables', 'signal'])
const EVENTS = ['system-prompt/assemble', 'system-prompt/change']

/** An assembly as `assemble` returns it. */
export type AssembledPrompt = PromptAssembly & { dropped: string[] }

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
    return this.register(() => this.#store.addSection(section, this.name))
  }

  /** Adds a part of the runtime-context snapshot, which goes outside the system prompt. */
  context(context: ContextInput): Disposer {
    return this.section({ ...context, kind: 'context' })
  }

  /** Defines `{{name}}`. Unless `changes` or the settings say otherwise, it lasts one conversation. */
  variable(name: string, value: Value | VariableProvider, options: { changes?: Lifetime } = {}): Disposer {
    checkKeys('variable()', options, { changes: true })
    const { changes } = options
    const variable = { name, value: typeof value === 'function' ? value : toText(value), changes }
    return this.register(() => this.#store.addVariable(variable, this.name))
  }

  /** Adds tools. An array is copied now; a function runs once an assembly. */
  tools(tools: readonly ToolSchema[] | ToolProvider): Disposer {
    if (typeof tools === 'function') return this.register(() => this.#store.addToolProvider(tools, this.name))
    if (!Array.isArray(tools)) fail('invalid-tool', 'tools() takes an array of tools, or a function.')
    const entries = tools.map(tool => toToolEntry(tool, this.name))
    return this.register(() => this.#store.addTools(entries, this.name))
  }

  /** Leaves the runtime context out of this scope and those below it, until every suppressor is disposed. */
  suppressRuntimeContext(): Disposer {
    return this.register(() => this.#store.addSuppressor(this.name))
  }

  /** `assemble` listeners see this scope and those below it; `change` listeners hear of every scope. */
  on(event: 'system-prompt/assemble', listener: AssembleListener): Disposer
  on(event: 'system-prompt/change', listener: () => void): Disposer
  on(event: string, listener: AssembleListener | (() => void)): Disposer {
    if (!EVENTS.includes(event))
      fail('unknown-event', `No event is named "${event}". ${suggest(event, EVENTS)}`)
    return this.register(() =>
      event === 'system-prompt/change'
        ? this.#store.addObserver(listener as () => void)
        : this.#store.addListener(listener as AssembleListener, this.name),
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

  /** Resolves a scope, by default this one, and applies its budget. Rejects with a `PromptError`. */
  async assemble(context: AssembleContext = {}): Promise<AssembledPrompt> {
    checkRequest(context)
    const problems: Diagnostic[] = []
    const request = context.scope === undefined ? Object.assign({}, context, { scope: this.name }) : context
    const assembly = await assemble(this.#store, request, problems)
    throwIfErrors(problems)
    const { budget, options } = provenanceOf(assembly)!.plan
    if (hasBudget(budget)) {
      await applyBudget(assembly, budget, options)
      context.signal?.throwIfAborted()
    }
    return assembly as AssembledPrompt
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
    parent.store.layer(name)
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
  constructor(options: SystemPromptOptions = {}) {
    super(new Store(options), GLOBAL)
  }

  /** Every scope that exists: `global`, then the others by name. */
  get scopes(): string[] {
    return this.store.scopes
  }
}

import { byCodeUnit, fail, PromptError, throwIfErrors } from '../syntax/diagnostic.js'
import { keySpan, toEntry, type Entry, type Kind } from '../program/entry.js'
import { BUDGET_KEYS, checkRegistryKeys } from '../program/known-keys.js'
import type { Budget, SystemPromptOptions } from '../program/options.js'
import { makePlan, type Plan } from './plan.js'
import { GLOBAL, scopeChain, scopeName } from '../program/scope.js'
import { mention } from '../syntax/source.js'
import { suggest } from '../syntax/suggest.js'
import { checkToolOrder, duplicateTool, type ToolEntry } from './tool-set.js'
import type { AssembleListener, Disposer, SectionInput, ToolProvider } from './types.js'
import { checkLifetime, checkVariableName, type Variable } from '../program/variable.js'

/** What one scope contributes. */
export class Layer {
  readonly entries: Record<Kind, Map<string, Entry>> = { section: new Map(), context: new Map() }
  /** From the folder's files; a registered variable of the same name wins. */
  readonly defaults = new Map<string, Variable>()
  readonly variables = new Map<string, Variable>()
  readonly tools = new Map<string, ToolEntry>()
  readonly toolProviders = new Set<{ provide: ToolProvider }>()
  readonly suppressors = new Set<object>()
}

/** No size is greater than `NaN`, so such a budget would silently be none. */
function checkBudget(budget: Budget): void {
  for (const key of Object.keys(BUDGET_KEYS) as (keyof Budget)[]) {
    const most = budget[key]
    if (most === undefined || (typeof most === 'number' && most >= 1)) continue
    fail('invalid-settings', `${key} must be a number, 1 or more.`)
  }
}

/** A registry's state: its layers, its listeners, and a plan for each scope that lasts until the next change. */
export class Store {
  readonly options: SystemPromptOptions
  readonly layers = new Map<string, Layer>([[GLOBAL, new Layer()]])
  /** Values from outside the folder, which win in every scope. */
  readonly overrides = new Map<string, Variable>()
  readonly listeners = new Set<{ scope: string; listener: AssembleListener }>()
  readonly #observers = new Set<{ observe: () => void }>()
  readonly #plans = new Map<string, Plan>()

  constructor(options: SystemPromptOptions = {}) {
    checkRegistryKeys(options)
    throwIfErrors(checkToolOrder(options))
    checkBudget(options)
    const scopes = Object.entries(options.scopes ?? {}).map(([name, settings]) => {
      const scope = scopeName(name, GLOBAL, options.locate?.('scopes', name))
      checkBudget(settings)
      this.layer(scope)
      return [scope, settings] as const
    })
    for (const [name, { changes }] of Object.entries(options.variables ?? {})) {
      checkVariableName(name, options.locate?.('variables', name))
      checkLifetime(changes)
    }
    this.options = { ...options, scopes: Object.fromEntries(scopes) }
  }

  /** `global` first, then by name. */
  get scopes(): string[] {
    return [GLOBAL, ...[...this.layers.keys()].slice(1).sort(byCodeUnit)]
  }

  /** A scope's layer. Asking for it brings the scope and its ancestors into being. */
  layer(scope: string): Layer {
    if (!this.layers.has(scope)) {
      for (const name of scopeChain(scope)) if (!this.layers.has(name)) this.layers.set(name, new Layer())
    }
    return this.layers.get(scope)!
  }

  plan(scope: string): Plan {
    let plan = this.#plans.get(scope)
    if (!plan) {
      if (!this.layers.has(scope)) {
        fail('unknown-scope', `No scope is named "${scope}". ${suggest(String(scope), this.layers.keys())}`)
      }
      plan = makePlan(this, scope)
      this.#plans.set(scope, plan)
    }
    return plan
  }

  addSection(input: SectionInput, parent: string = GLOBAL): Disposer {
    const names = [input.scope ?? []].flat().map(name => scopeName(name, parent, keySpan(input, 'scope')))
    const entries = (names.length > 0 ? [...new Set(names)] : [parent]).map(scope => toEntry(input, scope))
    const home = ({ scope, kind }: Entry): Map<string, Entry> => this.layer(scope).entries[kind]
    for (const entry of entries) {
      const first = this.layers.get(entry.scope)?.entries[entry.kind].get(entry.name)
      if (!first) continue
      const place = first.origin ? ` (${mention(keySpan(first, 'name')!)})` : ''
      const message = `Scope "${entry.scope}" already has a ${entry.kind} named "${entry.name}"${place}.`
      fail('duplicate-name', `${message} Rename one, or give it another scope.`, keySpan(entry, 'name'))
    }
    return this.#contribute(
      () => entries.forEach(entry => home(entry).set(entry.name, entry)),
      () => entries.forEach(entry => home(entry).delete(entry.name)),
    )
  }

  addVariable(variable: Variable, scope: string): Disposer {
    checkVariableName(variable.name)
    checkLifetime(variable.changes)
    const layer = this.layer(scope)
    const home = variable.own ? layer.defaults : layer.variables
    if (home.has(variable.name)) {
      fail(
        'duplicate-name',
        `Scope "${scope}" already has a variable named "${variable.name}". Dispose of it first.`,
      )
    }
    return this.#contribute(
      () => home.set(variable.name, variable),
      () => home.delete(variable.name),
    )
  }

  override(variable: Variable): void {
    this.overrides.set(variable.name, variable)
    this.#plans.clear()
  }

  addTools(entries: readonly ToolEntry[], scope: string): Disposer {
    const { tools } = this.layer(scope)
    const added = new Map<string, ToolEntry>()
    for (const entry of entries) {
      const first = tools.get(entry.tool.name) ?? added.get(entry.tool.name)
      if (first) throw new PromptError([duplicateTool(entry, first)])
      added.set(entry.tool.name, entry)
    }
    return this.#contribute(
      () => added.forEach((entry, name) => tools.set(name, entry)),
      () => added.forEach((_, name) => tools.delete(name)),
    )
  }

  addToolProvider(provide: ToolProvider, scope: string): Disposer {
    return this.#join(this.layer(scope).toolProviders, { provide })
  }

  addSuppressor(scope: string): Disposer {
    return this.#join(this.layer(scope).suppressors, {})
  }

  /** A listener is no contribution, so this fires no change. */
  addListener(listener: AssembleListener, scope: string): Disposer {
    const registration = { scope, listener }
    this.listeners.add(registration)
    this.#plans.clear()
    return () => void (this.listeners.delete(registration) && this.#plans.clear())
  }

  addObserver(observe: () => void): Disposer {
    const registration = { observe }
    this.#observers.add(registration)
    return () => void this.#observers.delete(registration)
  }

  #join<T>(set: Set<T>, member: T): Disposer {
    return this.#contribute(
      () => set.add(member),
      () => set.delete(member),
    )
  }

  /** Makes a change and announces it. If an observer throws, the addition is taken back. */
  #contribute(add: () => void, remove: () => void): Disposer {
    add()
    try {
      this.#changed()
    } catch (thrown) {
      remove()
      this.#plans.clear()
      throw thrown
    }
    let live = true
    return () => {
      if (!live) return
      live = false
      remove()
      this.#changed()
    }
  }

  #changed(): void {
    if (this.#plans.size > 0) this.#plans.clear()
    if (this.#observers.size > 0) for (const { observe } of [...this.#observers]) observe()
  }
}

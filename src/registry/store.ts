import { refuseScope, scopesByName, viewOf, type View } from '../evaluate/view.js'
import {
  definitionKey,
  duplicateName,
  type Definition,
  type Program,
  type Scope,
} from '../program/program.js'
import { GLOBAL, scopeChain } from '../program/scope.js'
import { byCodeUnit, PromptError } from '../syntax/diagnostic.js'
import { memo } from '../syntax/memo.js'
import type { TokenCounter } from '../tokens/token-counter.js'
import type { AssembleListener, Disposer, SectionInput, ToolProvider, VariableProvider } from './types.js'

const MOST_PLANS = 1000

/** What code adds to a scope that is no data, and so no part of a program. */
export type Hook = { scope: string } & (
  | { kind: 'tools'; provide: ToolProvider }
  | { kind: 'suppressor' }
  | { kind: 'listener'; listener: AssembleListener; prepend?: boolean }
)

/** The function behind a definition that is `computed`. */
export type Computation = Exclude<SectionInput['text'], string> | VariableProvider

/** What assembling one scope takes. It lasts until the registry changes. */
export interface Plan {
  readonly view: View
  readonly tokenizer: TokenCounter | undefined
  readonly computations: WeakMap<object, Computation>
  readonly variableProviders: readonly (readonly [name: string, provide: VariableProvider])[]
  readonly toolProviders: readonly { scope: string; provide: ToolProvider }[]
  readonly listeners: readonly AssembleListener[]
}

/** A scope's definitions that code may not repeat. It may lay a variable over the folder's. */
const takenIn = memo(
  ({ definitions }: Scope) =>
    new Map(definitions.filter(({ kind }) => kind !== 'variable').map(each => [definitionKey(each), each])),
)

/** A registry's state: one program, and what code has added to it. */
export class Store {
  /** Only scopes that hold something are here, so that a disposed one costs no more than its name. */
  readonly #added = new Map<string, Map<unknown, Definition | (Hook & { rank: number })>>()
  readonly #names = new Set<string>()
  readonly #toolCounts = new Map<string, number>()
  readonly #computations = new WeakMap<object, Computation>()
  #observers = new Set<{ observe: () => void }>()
  readonly #plans = new Map<string, Plan>()
  #hooks = 0

  /** `tokenizer` is the one that the program's budget needs, if it is already loaded. */
  constructor(
    private program: Program,
    private tokenizer?: TokenCounter,
  ) {}

  /** `global` first, then by name. */
  get scopes(): string[] {
    const names = new Set([...scopesByName(this.program).keys(), ...this.#names])
    return [GLOBAL, ...[...names].slice(1).sort(byCodeUnit)]
  }

  /** Brings a scope and its ancestors into being. */
  open(scope: string): void {
    if (!this.#names.has(scope)) for (const name of scopeChain(scope)) this.#names.add(name)
  }

  plan(scope: string): Plan {
    let plan = this.#plans.get(scope)
    if (!plan) {
      if (!this.#names.has(scope) && !scopesByName(this.program).has(scope)) refuseScope(scope, this.scopes)
      if (this.#plans.size >= MOST_PLANS) this.#plans.clear()
      this.#plans.set(scope, (plan = this.#makePlan(scope)))
    }
    return plan
  }

  /** The scope's chain is a program of its own: the folder's part of it, with what code added. */
  #makePlan(scope: string): Plan {
    const hooks: (Hook & { rank: number })[] = []
    const scopes = scopeChain(scope).map((name): Scope => {
      const own = scopesByName(this.program).get(name)
      const definitions = [...(own?.definitions ?? [])]
      for (const each of this.#added.get(name)?.values() ?? []) {
        if ('rank' in each) hooks.push(each)
        else definitions.push(each)
      }
      const suppressed = hooks.some(({ kind }) => kind === 'suppressor')
      return { name, definitions, options: { ...own?.options, ...(suppressed && { context: false }) } }
    })
    const knownTools = [...this.program.knownTools, ...this.#toolCounts.keys()]
    const view = viewOf({ ...this.program, scopes, knownTools }, scope)
    const computations = this.#computations
    return {
      view,
      tokenizer: this.tokenizer,
      computations,
      variableProviders: [...view.variables.values()]
        .filter(({ computed }) => computed)
        .map(each => [each.name, computations.get(each) as VariableProvider]),
      toolProviders: hooks.filter(hook => hook.kind === 'tools'),
      listeners: hooks
        .filter(hook => hook.kind === 'listener')
        .sort((a, b) => a.rank - b.rank)
        .map(hook => hook.listener),
    }
  }

  define(definitions: readonly Definition[], computation?: Computation): Disposer {
    const fresh = new Map<string, Definition>()
    for (const each of definitions) {
      const [key, own] = [definitionKey(each), scopesByName(this.program).get(each.scope)]
      const first =
        fresh.get(`${each.scope} ${key}`) ??
        this.#added.get(each.scope)?.get(key) ??
        (own && takenIn(own).get(key))
      if (first) throw new PromptError([duplicateName(each, first as Definition)])
      fresh.set(`${each.scope} ${key}`, each)
      if (computation) this.#computations.set(each, computation)
    }
    return this.#contribute(isAdded => {
      for (const each of definitions) {
        this.#set(each.scope, definitionKey(each), isAdded ? each : undefined)
        if (each.kind !== 'tool') continue
        const count = (this.#toolCounts.get(each.name) ?? 0) + (isAdded ? 1 : -1)
        if (count > 0) this.#toolCounts.set(each.name, count)
        else this.#toolCounts.delete(each.name)
      }
    })
  }

  /** A listener is no contribution, so adding one fires no change. */
  hook(hook: Hook): Disposer {
    const isListener = hook.kind === 'listener'
    const ranked = { ...hook, rank: ++this.#hooks * (isListener && hook.prepend ? -1 : 1) }
    return this.#contribute(
      isAdded => this.#set(hook.scope, ranked, isAdded ? ranked : undefined),
      isListener,
    )
  }

  /** Puts another program under what code has added, unless their names clash or `verify` then throws. */
  replace(program: Program, tokenizer?: TokenCounter, verify?: () => void): void {
    for (const [scope, entries] of this.#added) {
      const own = scopesByName(program).get(scope)
      for (const [key, each] of own ? takenIn(own) : [])
        if (entries.has(key)) throw new PromptError([duplicateName(each, entries.get(key) as Definition)])
    }
    const earlier = [this.program, this.tokenizer] as const
    this.#contribute(isNew => {
      ;[this.program, this.tokenizer] = isNew ? [program, tokenizer] : earlier
      this.#plans.clear()
      if (isNew) verify?.()
    })
  }

  observe(observe: () => void, prepend = false): Disposer {
    const registration = { observe }
    if (prepend) this.#observers = new Set([registration, ...this.#observers])
    else this.#observers.add(registration)
    return () => void this.#observers.delete(registration)
  }

  #set(scope: string, key: unknown, entry: Definition | (Hook & { rank: number }) | undefined): void {
    const entries = this.#added.get(scope) ?? new Map()
    if (entry) entries.set(key, entry)
    else entries.delete(key)
    if (entries.size > 0) this.#added.set(scope, entries)
    else this.#added.delete(scope)
    this.open(scope)
    if (this.#plans.size > 0) this.#plans.clear()
  }

  /** Makes a change and announces it. If an observer throws, the addition is taken back. */
  #contribute(apply: (isAdded: boolean) => void, isQuiet = false): Disposer {
    try {
      apply(true)
      if (!isQuiet) this.#announce()
    } catch (thrown) {
      apply(false)
      throw thrown
    }
    let live = true
    return () => {
      if (!live) return
      live = false
      apply(false)
      if (!isQuiet) this.#announce()
    }
  }

  #announce(): void {
    if (this.#observers.size > 0) for (const { observe } of [...this.#observers]) observe()
  }
}

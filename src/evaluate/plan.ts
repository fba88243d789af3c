import type { Diagnostic } from '../syntax/diagnostic.js'
import { keySpan, type Entry, type Kind } from '../program/entry.js'
import type { Budget, ScopeOptions, SystemPromptOptions } from '../program/options.js'
import { scopeChain } from '../program/scope.js'
import { isConditional, type Selection } from './selection.js'
import type { Layer, Store } from './store.js'
import { toolMentions, type ResolvedTools, type ToolMention } from './tool-set.js'
import type { AssembleListener } from './types.js'
import { planVariables, type VariablePlan } from '../program/variable.js'

/** The sections, or the contexts, that a scope can see. */
export interface Candidates {
  /** The entries of each name, farthest scope first. */
  readonly stacks: ReadonlyMap<string, readonly Entry[]>
  readonly conditional: readonly Entry[]
  /** Sorted results, by which conditional entries are off. */
  readonly selections: Map<string, Selection>
}

/** All that can be known of a scope before an assembly. It is made once for each change of the registry. */
export interface Plan {
  readonly scope: string
  readonly chain: readonly string[]
  readonly layers: readonly Layer[]
  readonly options: SystemPromptOptions
  readonly budget: Budget
  readonly candidates: Readonly<Record<Kind, Candidates>>
  readonly suppressed: boolean
  readonly variables: VariablePlan
  readonly listeners: readonly AssembleListener[]
  readonly toolMentions: readonly ToolMention[]
  readonly toolsVary: boolean
  /** Kept when no function provides tools. */
  tools?: { resolved: ResolvedTools; problems: Diagnostic[] }
}

function candidatesOf(layers: readonly Layer[], kind: Kind): Candidates {
  const stacks = new Map<string, Entry[]>()
  const conditional: Entry[] = []
  for (const layer of layers) {
    for (const entry of layer.entries[kind].values()) {
      const stack = stacks.get(entry.name)
      if (stack) stack.push(entry)
      else stacks.set(entry.name, [entry])
      if (isConditional(entry)) conditional.push(entry)
    }
  }
  return { stacks, conditional, selections: new Map() }
}

export function requiredTools(entry: Entry): ToolMention[] {
  return entry.requires.map(name => ({
    name,
    key: `"requires" in "${entry.name}"`,
    at: keySpan(entry, 'requires'),
  }))
}

export function makePlan(store: Store, scope: string): Plan {
  const { options } = store
  const chain = scopeChain(scope)
  const layers = chain.map(name => store.layer(name))
  const nearest = <K extends keyof ScopeOptions>(key: K): ScopeOptions[K] =>
    chain.map(name => options.scopes?.[name]?.[key]).findLast(value => value !== undefined)
  const candidates = { section: candidatesOf(layers, 'section'), context: candidatesOf(layers, 'context') }
  const declared = Object.keys(options.variables ?? {}).map(name => ({
    name,
    value: undefined,
    at: options.locate?.('variables', name),
  }))

  return {
    scope,
    chain,
    layers,
    options,
    budget: {
      maxTokens: nearest('maxTokens') ?? options.maxTokens,
      maxBytes: nearest('maxBytes') ?? options.maxBytes,
    },
    candidates,
    suppressed: nearest('context') === false || layers.some(layer => layer.suppressors.size > 0),
    variables: planVariables([
      ...declared,
      ...layers.flatMap(layer => [...layer.defaults.values(), ...layer.variables.values()]),
      ...store.overrides.values(),
    ]),
    listeners: [...store.listeners].filter(each => chain.includes(each.scope)).map(each => each.listener),
    toolMentions: [
      ...toolMentions(options, chain),
      ...[...candidates.section.conditional, ...candidates.context.conditional].flatMap(requiredTools),
    ],
    toolsVary: layers.some(layer => layer.toolProviders.size > 0),
  }
}

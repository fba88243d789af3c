import type { Band } from '../program/order.js'
import type { Origin } from '../program/entry.js'
import type { ToolSchema } from '../providers/tool.js'

/** A variable's value. Numbers and booleans print as text; `null` is a name without a value. */
export type Value = string | number | boolean | null | undefined

/** What `assemble` takes. Add your own fields by declaration merging; they reach every provider. */
export interface AssembleContext {
  /** Default `global`. */
  scope?: string
  /** Values for this assembly, which win over registered ones. */
  variables?: Readonly<Record<string, Value>>
  signal?: AbortSignal
}

/** The caller's context with every variable resolved, as text functions, tool providers and listeners see it. */
export interface ResolvedContext extends AssembleContext {
  scope: string
  variables: Readonly<Record<string, string | undefined>>
}

/** A section or a context before its variables are filled in. */
export interface AssembledSection {
  name: string
  text: string
  /** `false` makes the text literal. */
  interpolate?: boolean
}

/** One scope's contributions, sorted and not yet rendered. It takes declaration merging. */
export interface PromptAssembly {
  sections: AssembledSection[]
  contexts: AssembledSection[]
  tools: ToolSchema[]
  variables: Record<string, string | undefined>
  /** The sections left out to meet the budget, in the order in which they went. */
  dropped?: string[]
}

/** A flag's name, or variables with the values that each must have one of. */
export type Condition = string | Readonly<Record<string, Value | readonly Value[]>>

/** A section. Each field but `text` is also a frontmatter key. */
export interface SectionInput {
  /** Unique in its scope and kind. The same name in a nearer scope shadows it. */
  name: string
  text: string | ((context: ResolvedContext) => string | null | undefined)
  /** Ascending, ties by name. Default: that of the section it shadows, else 0. */
  order?: number | Band
  /** Below the scope that it is registered through. */
  scope?: string | readonly string[]
  /** This section is the whole system prompt. */
  complete?: boolean
  /** `context` puts it in the runtime-context snapshot, outside the system prompt. */
  kind?: 'section' | 'context'
  /** `false` makes the text literal. */
  interpolate?: boolean
  /** On only while this holds. Off is as if it were absent. */
  when?: Condition
  /** Off while this holds. */
  unless?: Condition
  /** Tools that must all be visible. */
  requires?: string | readonly string[]
  /** `false` treats it as changing every turn. */
  cacheable?: boolean
  /** Below the default of 10, it may be dropped to meet a budget. */
  priority?: number
  description?: string
  lintIgnore?: readonly string[]
  /** @internal */
  origin?: Origin
}

/** A part of the runtime-context snapshot. */
export type ContextInput = Omit<SectionInput, 'kind' | 'complete'>

/** It sees the variables that the caller gave, not those of other providers. */
export type VariableProvider = (context: AssembleContext) => Value | PromiseLike<Value>

/** The tools on offer for one assembly. */
export interface ToolSet {
  schemas: readonly ToolSchema[]
  /** Names that exist although they are not offered now, so that an order naming them is no typo. */
  knownNames?: readonly string[]
}

/** Runs once an assembly, and cannot be async. */
export type ToolProvider = (context: ResolvedContext) => ToolSet | readonly ToolSchema[] | null | undefined

/** Call `next` to run the later listeners, with a replacement assembly if you like. What you return stands. */
export type AssembleListener = (
  assembly: PromptAssembly,
  context: ResolvedContext,
  next: (replacement?: PromptAssembly) => Promise<PromptAssembly>,
) => PromptAssembly | Promise<PromptAssembly>

/** Undoes a registration. Calling it again does nothing. */
export type Disposer = () => void

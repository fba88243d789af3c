import type { Draft } from '../evaluate/draft.js'
import type { ConditionFields } from '../program/condition.js'
import type { SectionFields } from '../program/section.js'
import type { Value, Values } from '../program/variable.js'
import type { ToolSchema } from '../providers/tool.js'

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
  variables: Readonly<Values>
}

/** One scope's contributions, sorted and not yet rendered. It takes declaration merging. */
export interface PromptAssembly extends Draft {
  /** Set on a `Conversation` step's assembly, whose context the caller keeps in the history. */
  contextInHistory?: boolean
}

/** An assembly as `assemble` returns it. */
export type AssembledPrompt = PromptAssembly & { dropped: string[] }

/** A section. Each field but `text` is also a frontmatter key. */
export interface SectionInput extends SectionFields {
  text: string | ((context: ResolvedContext) => string | null | undefined)
}

/** A tool, with its schema under any of the names that providers use. */
export type ToolInput = Omit<ToolSchema, 'parameters'> &
  ConditionFields & {
    /** Below the scope that it is registered through. */
    scope?: string | readonly string[]
  } & Partial<Record<'parameters' | 'input_schema' | 'inputSchema', object>>

/** A part of the runtime-context snapshot. */
export type ContextInput = Omit<SectionInput, 'kind' | 'complete'>

/** It sees the variables that the caller gave, not those of other providers. */
export type VariableProvider = (context: AssembleContext) => Value | PromiseLike<Value>

/** The tools on offer for one assembly. */
export interface ToolSet {
  schemas: readonly ToolInput[]
  /** Names that exist although they are not offered now, so that an order naming them is no typo. */
  knownNames?: readonly string[]
}

/** Runs once an assembly, and cannot be async. */
export type ToolProvider = (context: ResolvedContext) => ToolSet | readonly ToolInput[] | null | undefined

/** Call `next` to run the later listeners, with a replacement assembly if you like. What you return stands. */
export type AssembleListener = (
  assembly: PromptAssembly,
  context: ResolvedContext,
  next: (replacement?: PromptAssembly) => Promise<PromptAssembly>,
) => PromptAssembly | Promise<PromptAssembly>

export interface ListenerOptions {
  /** Run before the listeners that are already there. */
  prepend?: boolean
}

/** Undoes a registration. Calling it again does nothing. */
export type Disposer = () => void

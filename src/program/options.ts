import type { ProviderOptions } from '../providers/options.js'
import type { Span } from '../syntax/source.js'

export const LIFETIMES = ['never', 'conversation', 'turn'] as const
/** How often a value changes. */
export type Lifetime = (typeof LIFETIMES)[number]

export function faster(a: Lifetime, b: Lifetime): Lifetime {
  return a === 'never' || b === 'turn' ? b : a
}

/** Limits on the system prompt and tools together. */
export interface Budget {
  maxTokens?: number
  maxBytes?: number
}

/** Declares a variable whose value may come only at run time. */
export interface VariableDeclaration {
  changes?: Lifetime
  /** Stands in for the run-time value in reports. It never reaches a build. */
  example?: string
  description?: string
}

/** A scope inherits these from its ancestors; the tool lists only ever narrow. */
export interface ScopeOptions extends Budget {
  /** The only tools that the scope may see. */
  onlyTools?: readonly string[]
  /** Tools that it does not see. */
  hideTools?: readonly string[]
  /** `false` leaves the runtime context out. */
  context?: boolean
}

/** The settings of a registry; `loadPrompts` takes them from `dsh-prompt.json`. */
export interface SystemPromptOptions extends ProviderOptions, Budget {
  /** Tool names, with `TOOL_ORDER_REST` exactly once. */
  toolOrder?: readonly string[]
  /** The first line of the runtime-context snapshot. */
  contextHeader?: string
  variables?: Readonly<Record<string, VariableDeclaration>>
  scopes?: Readonly<Record<string, ScopeOptions>>
}

/** Finds a setting in its file. */
export type Locate = (...path: (string | number)[]) => Span | undefined

export const RULE_LEVELS = ['off', 'warn', 'warning', 'error'] as const
export type RuleLevel = (typeof RULE_LEVELS)[number]

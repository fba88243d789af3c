import type { ProviderOptions } from '../providers/options.js'
import type { Span } from '../syntax/source.js'
import type { VariableDeclaration } from './declaration.js'

/** Limits on the system prompt and tools together. */
export interface Budget {
  maxTokens?: number
  maxBytes?: number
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
  /** The names of tools that code registers, which templates and settings may then mention. */
  knownTools?: readonly string[]
  /** The first line of the runtime-context snapshot. */
  contextHeader?: string
  variables?: Readonly<Record<string, VariableDeclaration>>
  scopes?: Readonly<Record<string, ScopeOptions>>
}

/** Whether a setting is an example or a default, whose keys are no settings. A scope or a field may have such a name. */
export function holdsValue(path: readonly string[]): boolean {
  return path.length > 2 && ['example', 'default'].includes(path.at(-1)!) && path.at(-2) !== 'properties'
}

/** Finds a setting in its file. */
export type Locate = (...path: (string | number)[]) => Span | undefined

export const RULE_LEVELS = ['off', 'warn', 'warning', 'error'] as const
export type RuleLevel = (typeof RULE_LEVELS)[number]

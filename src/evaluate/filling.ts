import type { Values } from '../program/variable.js'
import type { Diagnostic } from '../syntax/diagnostic.js'
import { TOOL_LIST } from '../syntax/expression.js'
import type { Environment } from './view.js'

/** How a text depends on each variable: true where the value is written, false where it is only tested. */
export type Dependence = Map<string, boolean>

/** Stands among the variables for the set of tools, which may itself vary. */
export const TOOL_SET = TOOL_LIST

/** What templates are filled from, in one rendering. */
export interface Filling {
  readonly environment: Environment
  readonly values: Readonly<Values>
  /** The names of the visible tools, and of all that exist. */
  readonly tools: readonly string[]
  readonly knownTools: readonly string[]
  /** The visible tools with their descriptions, which only `@tools` needs. */
  readonly toolList?: () => readonly object[]
  /** Whether a name that has no value yet counts as off, and prints as a placeholder. */
  readonly lenient: boolean
  readonly problems: Diagnostic[]
  /** What loops and partials have come to so far, in tags and texts. */
  steps: number
  /** Whether anything so far has asked which tools there are. */
  readsTools: boolean
  /** Notes what the branches that are taken depend on. */
  dependence: Dependence | undefined
  /** Notes the outcome of each term that is tested, in order. */
  readonly outcomes?: [variable: string, isOn: boolean][]
}

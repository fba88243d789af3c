import type { Rendered } from '../evaluate/rendered.js'
import type { PartName } from '../evaluate/segment.js'
import type { Entry } from '../program/entry.js'
import type { Plan } from '../evaluate/plan.js'
import type { Span } from '../syntax/source.js'
import type { Target } from '../workspace/target.js'
import type { Cost } from './cost.js'

/** Why a section cannot be in a scope's output, whatever values are given. */
export type Obstacle = 'shadowed' | 'complete' | 'requires' | 'contradiction' | 'no-context'

/** A section or context as one scope sees it. */
export interface Candidate {
  readonly entry: Entry
  readonly order: number
  readonly obstacle?: Obstacle
  /** Whether a farther scope has one of the same name. */
  readonly shadows: boolean
}

export interface ScopeView {
  readonly rendered: Rendered
  readonly cost: Cost
  /** Absent for a saved build and a captured request, which have no candidates either. */
  readonly plan?: Plan
  readonly candidates: readonly Candidate[]
  /** Something failed to load or render, so text may be missing. */
  readonly broken: boolean
}

/** A section's first use of a variable, in its text or else in a condition. */
export interface Use {
  readonly name: string
  readonly at: Span | undefined
  /** In the section's text; undefined for a condition. */
  readonly offset?: number
}

/** Text that goes to the model as it is written: a section's body, a tool, or a string of a JSON target. */
export interface Passage {
  readonly text: string
  readonly part: PartName
  readonly entry?: Entry
  at(offset: number, length: number): Span | undefined
}

export interface Finding {
  readonly at: Span | undefined
  /** The section whose `lintIgnore` applies. */
  readonly entry?: Entry
  /** A function is called only if the finding is kept, so that no tokenizer loads for nothing. */
  readonly message: string | (() => Promise<string>)
  /** A warning by default, because the input leaves room for an innocent reading. */
  readonly unsure?: boolean
}

export interface RuleContext {
  readonly target: Target
  /** Every scope is being checked and every file loaded, so what was not seen does not exist. */
  readonly exhaustive: boolean
  /** A rule's first finding at a place stands for every scope. */
  report(finding: Finding): Promise<void>
}

/** What a rule wants to see. Scopes come one at a time, so a rule keeps no view. */
export interface Checks {
  /** Once for each text, however many scopes have it. */
  passage?(passage: Passage): Promise<void>
  /** In each scope where the section could apply; for one that can nowhere, in a scope that sees it. */
  use?(use: Use, candidate: Candidate, view: ScopeView & { plan: Plan }): Promise<void> | undefined
  scope?(view: ScopeView): Promise<void> | void
  end?(): Promise<void>
}

export type Rule = (context: RuleContext) => Checks

import type { Rendered } from '../evaluate/rendered.js'
import type { PartName } from '../evaluate/segment.js'
import type { View } from '../evaluate/view.js'
import type { Body } from '../program/body.js'
import type { Section } from '../program/section.js'
import type { Tool } from '../program/tool.js'
import type { Use } from '../program/uses.js'
import type { Details, Severity } from '../syntax/diagnostic.js'
import type { Span } from '../syntax/source.js'
import type { Target } from '../workspace/target.js'
import type { Candidate } from './candidates.js'
import type { Cost } from './cost.js'

/** One scope under inspection. */
export interface Inspection {
  readonly rendered: Rendered
  readonly cost: Cost
  /** Absent for a saved build and a captured request, which have no candidates either. */
  readonly view?: View
  readonly candidates: readonly Candidate[]
  /** Something failed to load or render, so text may be missing. */
  readonly broken: boolean
}

/** Text that goes to the model as it is written: a section's body, a tool, or a string of a JSON target. */
export interface Passage {
  readonly text: string
  readonly part: PartName
  readonly section?: Section | Tool
  /** Present when the text is a template. */
  readonly body?: Body
  at(offset: number, length: number): Span | undefined
}

/** The section or tool that uses a variable. */
export interface User {
  readonly section: Section | Tool
  /** What a change in it keeps from the cache, as a phrase. */
  missed(): Promise<string>
}

export interface Finding extends Details {
  readonly at: Span | undefined
  /** Whose `lintIgnore` applies. */
  readonly section?: Section | Tool
  /** A rule's findings with one cause, such as a variable's name, are one: the later ones become its related places. */
  readonly cause?: string
  /** A function is called only if the finding is kept, so that no tokenizer loads for nothing. */
  readonly message: string | (() => Promise<string>)
  /** A warning by default, because the input leaves room for an innocent reading. */
  readonly unsure?: boolean
}

interface RuleContext {
  readonly target: Target
  /** Every scope is being checked and every file loaded, so what was not seen does not exist. */
  readonly exhaustive: boolean
  /** A rule's first finding at a place stands for every scope. */
  report(finding: Finding): Promise<void>
}

/** What a rule wants to see. Scopes come one at a time, and a rule keeps none. */
export interface Checks {
  /** Once for each text, however many scopes have it. */
  passage?(passage: Passage): Promise<void>
  /** In each scope where the section could apply; for one that can nowhere, in a scope that sees it. */
  use?(use: Use, user: User, scope: Inspection & { view: View }): Promise<void> | undefined
  scope?(scope: Inspection): Promise<void> | void
  end?(): Promise<void>
}

/** What a file in `rules/` exports as `rule`. The file's name is the rule's. */
export interface Rule {
  readonly severity: Severity
  /** What it finds, and what to do about it. */
  readonly summary: string
  readonly help: string
  checks(context: RuleContext): Checks
}

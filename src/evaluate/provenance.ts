import type { Kind } from '../program/entry.js'
import type { Plan } from './plan.js'
import type { ActivePlace, Selection } from './selection.js'
import type { ResolvedTools } from './tool-set.js'
import type { ToolSchema } from '../providers/tool.js'
import type { AssembleContext, PromptAssembly } from './types.js'

/** How an assembly came about: what reports, lifetimes and budgets need beyond its public fields. */
export interface Provenance {
  readonly plan: Plan
  readonly given: AssembleContext['variables']
  readonly selections: Readonly<Record<Kind, Selection>>
  /** The `complete` section in effect. */
  readonly complete: ActivePlace | undefined
  readonly tools: ResolvedTools
  /** What the assembly's `tools` holds, once it has been read or set. */
  toolCopies: ToolSchema[] | undefined
}

/** A symbol key survives `{ ...assembly }` and stays out of JSON; a function keeps its content out of logs. */
export const PROVENANCE = Symbol('provenance')

export interface TracedAssembly extends PromptAssembly {
  [PROVENANCE]?: () => Provenance
}

/** Undefined for an assembly that the caller made by hand. */
export function provenanceOf(assembly: PromptAssembly): Provenance | undefined {
  return (assembly as TracedAssembly)[PROVENANCE]?.()
}

/** The places that an assembly's sections, or contexts, hold unless a listener or the budget changed them. */
export function placesOf(provenance: Provenance | undefined, kind: Kind): readonly ActivePlace[] {
  if (!provenance) return []
  return kind === 'section' && provenance.complete
    ? [provenance.complete]
    : provenance.selections[kind].active
}

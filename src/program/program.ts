import { error, type Diagnostic } from '../syntax/diagnostic.js'
import { mention, type Span } from '../syntax/source.js'
import { keySpan, type PartialBody } from './body.js'
import type { Locate, RuleLevel, ScopeOptions, SystemPromptOptions } from './options.js'
import type { RuleName } from './rule-names.js'
import type { Section } from './section.js'
import type { Tool } from './tool.js'
import type { Variable } from './variable.js'

/** A variable as one scope has it. */
export type ScopedVariable = Variable & { readonly kind: 'variable'; readonly scope: string }

/** Something with a name, which is unique in its scope and kind. */
export type Definition = Section | Tool | PartialBody | ScopedVariable

export interface Scope {
  readonly name: string
  readonly options: ScopeOptions
  readonly definitions: readonly Definition[]
}

/** A checked folder as plain data. Nothing changes it, so what is worked out from one can be kept beside it. */
export interface Program {
  readonly settings: Omit<SystemPromptOptions, 'scopes'> & { rules?: Partial<Record<RuleName, RuleLevel>> }
  /** `global` first, then by name. A scope's ancestors are among them. */
  readonly scopes: readonly Scope[]
  /** Values from outside the folder, which win in every scope. */
  readonly overrides: readonly Variable[]
  /** The tool names that may be mentioned: those of every scope. */
  readonly knownTools: readonly string[]
  /** Where each setting stands, by `placeKey`. */
  readonly places: Readonly<Record<string, Span>>
}

/** A list's item goes by its text, which still finds it once lists are merged. */
export function placeKey(path: readonly (string | number)[]): string {
  return `/${path.join('\n')}`
}

export function locatorOf({ places }: Program): Locate {
  return (...path) => places[placeKey(path)]
}

export function isSection(definition: Definition): definition is Section {
  return definition.kind === 'section' || definition.kind === 'context'
}

export function definitionsOf({ scopes }: Program): Definition[] {
  return scopes.flatMap(scope => scope.definitions)
}

export function definitionKey({ kind, name }: Definition): string {
  return `${kind} ${name}`
}

/** Where a definition gets its name. */
export function nameSpan(definition: Definition): Span | undefined {
  if (definition.kind === 'variable') return definition.at
  return definition.kind === 'tool' ? definition.origin?.at : keySpan(definition, 'name')
}

export function duplicateName(second: Definition, first: Definition): Diagnostic {
  const { scope, kind, name } = second
  const there = nameSpan(first)
  const cure = kind === 'variable' ? 'Dispose of it first.' : 'Rename one, or give it another scope.'
  const message = `Scope "${scope}" already has a ${kind} named "${name}"${there ? ` (${mention(there)})` : ''}. ${cure}`
  return error('duplicate-name', message, nameSpan(second), { related: [[there, 'The first one.']] })
}

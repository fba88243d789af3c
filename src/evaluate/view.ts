import type { Partials } from '../program/body.js'
import {
  declaredLifetime,
  isRequired,
  type TypeDeclaration,
  type VariableDeclaration,
} from '../program/declaration.js'
import type { Lifetime } from '../program/lifetime.js'
import type { Budget, ScopeOptions } from '../program/options.js'
import { isSection, locatorOf, type Program, type Scope } from '../program/program.js'
import { scopeChain } from '../program/scope.js'
import type { Kind, Section } from '../program/section.js'
import type { Tool } from '../program/tool.js'
import { partialsIn } from '../program/uses.js'
import type { Values, Variable } from '../program/variable.js'
import type { ProviderOptions } from '../providers/options.js'
import { fail, type Diagnostic } from '../syntax/diagnostic.js'
import { memo } from '../syntax/memo.js'
import { positionOf, type Position } from '../syntax/source.js'
import { suggest } from '../syntax/suggest.js'
import { conformVariable, REFUSED } from './conform.js'

/** What rendering needs to know of a variable. It holds no source, since a file of values may hold secrets. */
export interface VariableFacts {
  /** As registered or declared. */
  readonly changes?: Lifetime
  /** The value that the folder's own files give it. */
  readonly own?: { value: unknown }
  /** Less its example, which is never built. */
  readonly declared?: TypeDeclaration
  /** A condition cannot take its absence as off. */
  readonly required: boolean
  readonly fault?: Diagnostic
  readonly position?: Position
}

/** What a scope's templates are rendered against, as plain data. */
export interface Environment {
  readonly scope: string
  readonly options: ProviderOptions
  readonly contextHeader?: string
  readonly variables: Readonly<Record<string, VariableFacts>>
  readonly partials: Partials
  readonly knownTools: readonly string[]
}

/** The sections of one name, farthest scope first. */
export type Stack = readonly Section[]

/** All that one scope sees of a program, before any value is given. */
export interface View {
  readonly program: Program
  /** `global`, each ancestor, and the scope itself. */
  readonly chain: readonly Scope[]
  readonly environment: Environment
  readonly stacks: Readonly<Record<Kind, readonly Stack[]>>
  readonly tools: readonly Tool[]
  readonly variables: ReadonlyMap<string, Variable>
  readonly declarations: ReadonlyMap<string, VariableDeclaration>
  readonly defaults: Readonly<Values>
  /** Those of the defaults that are lists or objects, of which each evaluation gets its own copy. */
  readonly structured: readonly string[]
  /** What is wrong with those of the program's own values that do not fit their types. */
  readonly wrongValues: readonly (readonly [name: string, problem: Diagnostic])[]
  readonly budget: Budget
  /** The runtime context is left out. */
  readonly suppressed: boolean
}

export const scopesByName = memo(({ scopes }: Program) => new Map(scopes.map(scope => [scope.name, scope])))

export function refuseScope(scope: string, known: Iterable<string>): never {
  return fail('unknown-scope', `No scope is named "${scope}". ${suggest(String(scope), known)}`)
}

export function factsOf({ variables }: Environment, name: string): VariableFacts | undefined {
  return Object.hasOwn(variables, name) ? variables[name] : undefined
}

/** The program's own values as their declarations want them, and what rendering needs to know of each. */
function settle(
  variables: View['variables'],
  declarations: View['declarations'],
): Pick<View, 'defaults' | 'wrongValues'> & { facts: Environment['variables'] } {
  const wrongValues: [string, Diagnostic][] = []
  const facts: Record<string, VariableFacts> = {}
  const defaults = [...variables.values()].map(
    ({ name, value, json, changes, own, awaited, computed, fault, at }) => {
      const declared = declarations.get(name)
      const problems: Diagnostic[] = []
      const settled =
        declared?.format && json
          ? json
          : declared && !fault
            ? conformVariable(name, value, declared, problems, at)
            : value
      for (const problem of problems) wrongValues.push([name, problem])
      facts[name] = {
        changes: changes ?? declaredLifetime(declared),
        own:
          own || (value === undefined && !computed && settled !== undefined) ? { value: settled } : undefined,
        declared: declared && ({ ...declared, example: undefined } as TypeDeclaration),
        required: declared ? isRequired(declared) : !!awaited,
        fault,
        position: at && positionOf(at),
      }
      return [name, settled]
    },
  )
  // `fromEntries` makes a dictionary, which V8 is slow to copy. A copy of it is not one.
  return { facts, defaults: { ...Object.fromEntries(defaults) }, wrongValues }
}

function chainOf(program: Program, scope: string): Scope[] {
  const scopes = scopesByName(program)
  return scopes.has(scope)
    ? scopeChain(scope).map(name => scopes.get(name)!)
    : refuseScope(scope, scopes.keys())
}

/** The scope whose setting applies: the nearest that has one. */
export function settingScope(chain: readonly Scope[], key: keyof ScopeOptions): Scope | undefined {
  return chain.findLast(({ options }) => options[key] !== undefined)
}

export function budgetOf(program: Program, scope: string): Budget {
  const most = (key: keyof Budget): number | undefined =>
    (settingScope(chainOf(program, scope), key)?.options ?? program.settings)[key]
  return { maxTokens: most('maxTokens'), maxBytes: most('maxBytes') }
}

export function viewOf(program: Program, scope: string): View {
  const chain = chainOf(program, scope)
  const stacks = { section: new Map<string, Section[]>(), context: new Map<string, Section[]>() }
  const tools: Tool[] = []
  const variables = new Map<string, Variable>()
  const declarations = new Map(Object.entries(program.settings.variables ?? {}))
  for (const name of declarations.keys())
    variables.set(name, { name, value: undefined, at: locatorOf(program)('variables', name) })
  for (const { definitions } of chain) {
    for (const each of definitions) {
      if (each.kind === 'tool') tools.push(each)
      else if (each.kind === 'variable') variables.set(each.name, each)
      else if (isSection(each) && !stacks[each.kind].get(each.name)?.push(each))
        stacks[each.kind].set(each.name, [each])
    }
  }
  for (const variable of program.overrides) variables.set(variable.name, variable)

  const { provider, model, tokenizer, cache, contextHeader } = program.settings
  const { facts, defaults, wrongValues } = settle(variables, declarations)
  return {
    program,
    chain,
    environment: {
      scope,
      options: { provider, model, tokenizer, cache },
      contextHeader,
      variables: facts,
      partials: partialsIn(chain),
      knownTools: program.knownTools,
    },
    stacks: { section: [...stacks.section.values()], context: [...stacks.context.values()] },
    tools,
    variables,
    declarations,
    defaults,
    structured: Object.keys(defaults).filter(
      name => typeof defaults[name] === 'object' && defaults[name] !== REFUSED,
    ),
    wrongValues,
    budget: budgetOf(program, scope),
    suppressed: settingScope(chain, 'context')?.options.context === false,
  }
}

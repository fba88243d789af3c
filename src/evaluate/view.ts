import type { Budget, Lifetime, ScopeOptions } from '../program/options.js'
import { isSection, locatorOf, type Program, type Scope } from '../program/program.js'
import { scopeChain } from '../program/scope.js'
import type { Kind, Section } from '../program/section.js'
import type { Tool } from '../program/tool.js'
import type { Values, Variable } from '../program/variable.js'
import type { ProviderOptions } from '../providers/options.js'
import { fail, type Diagnostic } from '../syntax/diagnostic.js'
import { memo } from '../syntax/memo.js'
import { positionOf, type Position } from '../syntax/source.js'
import { suggest } from '../syntax/suggest.js'

/** What rendering needs to know of a variable. It holds no source, since a file of values may hold secrets. */
export interface VariableFacts {
  /** As registered or declared. */
  readonly changes?: Lifetime
  /** The value that the folder's own files give it. */
  readonly own?: { value: unknown }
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
  readonly defaults: Readonly<Values>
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

function environmentOf({ settings }: Program, scope: string, variables: View['variables']): Environment {
  const { provider, model, tokenizer, cache, contextHeader } = settings
  const declarations = new Map(Object.entries(settings.variables ?? {}))
  const facts: Record<string, VariableFacts> = {}
  for (const { name, value, changes, own, awaited, fault, at } of variables.values()) {
    const declared = declarations.get(name)
    facts[name] = {
      changes: changes ?? declared?.changes,
      own: own ? { value } : undefined,
      required: !!awaited && !declared,
      fault,
      position: at && positionOf(at),
    }
  }
  return { scope, options: { provider, model, tokenizer, cache }, contextHeader, variables: facts }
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
  for (const name of Object.keys(program.settings.variables ?? {}))
    variables.set(name, { name, value: undefined, at: locatorOf(program)('variables', name) })
  for (const { definitions } of chain) {
    for (const each of definitions) {
      if (each.kind === 'tool') tools.push(each)
      else if (!isSection(each)) variables.set(each.name, each)
      else if (!stacks[each.kind].get(each.name)?.push(each)) stacks[each.kind].set(each.name, [each])
    }
  }
  for (const variable of program.overrides) variables.set(variable.name, variable)

  return {
    program,
    chain,
    environment: environmentOf(program, scope, variables),
    stacks: { section: [...stacks.section.values()], context: [...stacks.context.values()] },
    tools,
    variables,
    defaults: Object.fromEntries([...variables.values()].map(({ name, value }) => [name, value])),
    budget: budgetOf(program, scope),
    suppressed: settingScope(chain, 'context')?.options.context === false,
  }
}

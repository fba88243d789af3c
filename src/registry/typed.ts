// The registry as the types of a compiled module narrow it. Nothing here differs at run time.
import type { Lifetime } from '../program/lifetime.js'
import type { Value } from '../program/variable.js'
import { Conversation as Untyped, type ConversationStep } from './conversation.js'
import type { PromptLayer, PromptScope, SystemPrompt } from './system-prompt.js'
import type { AssembleContext, AssembledPrompt, Disposer, VariableProvider } from './types.js'

type Call = 'render' | 'assemble'

/** What a compiled module says of its folder, and its caller of what code adds. */
export interface PromptTypes {
  variables: object
  /** For each of the folder's scopes, the variables that each call needs. */
  needs: Record<string, Record<Call, string>>
  /** The variables that code registers. */
  provided: string
  /** The scopes that code opens. */
  opened: string
}

type ScopeOf<T extends PromptTypes> = (keyof T['needs'] & string) | T['opened']

type Needed<T extends PromptTypes, Scope, C extends Call> = Exclude<
  T['needs'][Scope & keyof T['needs']][C],
  T['provided']
>

type Optional<T extends PromptTypes> = {
  readonly [Name in keyof T['variables']]?: T['variables'][Name] | undefined
} & {
  readonly [Name in Exclude<T['provided'], keyof T['variables']>]?: Value
} & ([keyof T['variables'] | T['provided']] extends [never] ? Record<string, never> : unknown)

type Given<T extends PromptTypes, Names> = [Names] extends [never]
  ? { variables?: Optional<T> }
  : {
      variables: Optional<T> & {
        readonly [Name in Names & keyof T['variables']]: NonNullable<T['variables'][Name]>
      }
    }

/** A call's argument. `Names` are the variables that it must give. */
type Context<T extends PromptTypes, Scope, Names> = Omit<AssembleContext, 'scope' | 'variables'> & {
  scope?: Scope
} & Given<T, Names>

/** As the type of `this`, it lets a call go without an argument only if it needs no variable. */
type Lacking<Names> = [Names] extends [never] ? unknown : { needsVariables: Names }

type Provider<Type> = (context: AssembleContext) => Type | PromiseLike<Type>

type Registered<T extends PromptTypes, Name> = Name extends keyof T['variables']
  ? T['variables'][Name] | Provider<T['variables'][Name]>
  : unknown

type Below<Parent, Name extends string> = Parent extends 'global' ? Name : `${Parent & string}/${Name}`

interface TypedCalls<T extends PromptTypes, Own> {
  /** Carries the types to a `Conversation`. It has no value. */
  readonly '~types': { types: T; scope: Own }
  render(this: Lacking<Needed<T, Own, 'render'>>): string
  render<Scope extends ScopeOf<T> | Own = Own>(context: Context<T, Scope, Needed<T, Scope, 'render'>>): string
  assemble(this: Lacking<Needed<T, Own, 'assemble'>>): Promise<AssembledPrompt>
  assemble<Scope extends ScopeOf<T> | Own = Own>(
    context: Context<T, Scope, Needed<T, Scope, 'assemble'>>,
  ): Promise<AssembledPrompt>
  variable<Name extends string>(
    name: Name,
    value: (Value | VariableProvider) & Registered<T, Name>,
    options?: { changes?: Lifetime },
  ): Disposer
  scope<Name extends string>(name: Name): TypedScope<T, Below<Own, Name>>
}

/** A `SystemPrompt` that knows its folder's variables and scopes. */
export interface TypedPrompt<T extends PromptTypes> extends SystemPrompt {
  readonly '~types': TypedCalls<T, 'global'>['~types']
  render: TypedCalls<T, 'global'>['render']
  assemble: TypedCalls<T, 'global'>['assemble']
  variable: TypedCalls<T, 'global'>['variable']
  scope: TypedCalls<T, 'global'>['scope']
}

/** The same for a scope's handle. */
export interface TypedScope<T extends PromptTypes, Own> extends PromptScope {
  readonly '~types': TypedCalls<T, Own>['~types']
  render: TypedCalls<T, Own>['render']
  assemble: TypedCalls<T, Own>['assemble']
  variable: TypedCalls<T, Own>['variable']
  scope: TypedCalls<T, Own>['scope']
}

/** A `Conversation` whose steps must give what its defaults, `Set`, do not. */
export interface TypedConversation<T extends PromptTypes, Own, Set> extends Untyped {
  step(this: Lacking<Exclude<Needed<T, Own, 'assemble'>, Set>>): Promise<ConversationStep>
  step<Scope extends ScopeOf<T> | Own = Own>(
    request: Context<T, Scope, Exclude<Needed<T, Scope, 'assemble'>, Set>>,
  ): Promise<ConversationStep>
}

type SetIn<Values> = { [Name in keyof Values]-?: undefined extends Values[Name] ? never : Name }[keyof Values]

interface ConversationConstructor {
  readonly prototype: Untyped
  /** `defaults` go to every step, whose own fields and variables win. */
  new (prompt: PromptLayer & { '~types'?: undefined }, defaults?: AssembleContext): Untyped
  new <
    T extends PromptTypes,
    Own,
    const Scope extends ScopeOf<T> | Own = Own,
    const Values extends Optional<T> = never,
  >(
    prompt: { '~types': { types: T; scope: Own } },
    defaults?: Omit<AssembleContext, 'scope' | 'variables'> & {
      scope?: Scope
      variables?: Values & Record<Exclude<keyof Values, keyof T['variables'] | T['provided']>, never>
    },
  ): TypedConversation<T, Scope, [Values] extends [never] ? never : SetIn<Values>>
}

/** Keeps one agent loop's requests append-only, so that each extends the cached prefix of the one before. */
export const Conversation = Untyped as unknown as ConversationConstructor
export type Conversation = Untyped

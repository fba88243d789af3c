import { VARIABLE_NAME } from '../syntax/expression.js'
import { memo } from '../syntax/memo.js'
import type { Span } from '../syntax/source.js'
import type { Node } from '../syntax/tree.js'
import { partialNamed, type Body, type Partials } from './body.js'
import { definitionsOf, isSection, type Program, type Scope } from './program.js'
import type { Section } from './section.js'
import type { Tool } from './tool.js'
import { formatSubject, ITEM, stepSpan, walkDefinition } from './walk.js'

/** A section's or a tool's first use of a variable, or of one of its fields, in one way. */
export interface Use {
  readonly name: string
  readonly path: readonly string[]
  /** `switch` is a test in `when` or `unless`. */
  readonly role: 'print' | 'loop' | 'test' | 'switch'
  readonly at: Span | undefined
}

const usesUnder = memo((partials: Partials) =>
  memo((definition: Section | Tool): readonly Use[] => {
    const uses = new Map<string, Use>()
    walkDefinition(definition, partials, (step, key) => {
      if (!('variable' in step) || !VARIABLE_NAME.test(step.variable ?? '')) return
      const role = key ? 'switch' : step.role
      const id = `${role} ${formatSubject(step)}`
      if (!uses.has(id)) uses.set(id, { name: step.variable!, path: step.path, role, at: stepSpan(step) })
    })
    return [...uses.values()]
  }),
)

/** In every branch, and in the order in which they stand. */
export function usesOf(definition: Section | Tool, partials: Partials): readonly Use[] {
  return usesUnder(partials)(definition)
}

const partialsOf = memo(({ definitions }: Scope): Partials =>
  Object.fromEntries(definitions.flatMap(each => (each.kind === 'partial' ? [[each.name, each]] : []))),
)

/** Later scopes win. Scopes that add none share one object, and so share what is worked out from it. */
export function partialsIn(scopes: readonly Scope[]): Partials {
  return scopes.map(partialsOf).reduce((all, own) => (Object.keys(own).length > 0 ? { ...all, ...own } : all))
}

/** Every variable that some section or tool names. */
export const usedNames = memo((program: Program): ReadonlySet<string> => {
  const partials = partialsIn(program.scopes)
  const uses = definitionsOf(program).flatMap(each =>
    isSection(each) || each.kind === 'tool' ? usesOf(each, partials) : [],
  )
  return new Set(uses.map(({ name }) => name))
})

/** The partials that some section or tool includes, in any branch and at any depth. */
export function includedPartials(program: Program): Set<string> {
  const partials = partialsIn(program.scopes)
  const names = new Set<string>()
  const pending = definitionsOf(program).flatMap((each): readonly Body[] =>
    each.kind === 'tool' ? each.texts : isSection(each) ? [each] : [],
  )
  const visit = (node: Node): void => {
    if ('nodes' in node) return [...node.nodes, ...node.otherwise].forEach(visit)
    const partial = node.type === 'partial' && !names.has(node.name) && partialNamed(partials, node.name)
    if (partial && names.add(partial.name)) pending.push(partial)
  }
  for (const { template } of pending) template.nodes.forEach(visit)
  return names
}

/** The texts that a use of a variable writes, given its value. */
export function textsAt(value: unknown, [step, ...rest]: readonly string[]): string[] {
  if (value === undefined || value === null) return []
  if (step === undefined) return [typeof value === 'object' ? JSON.stringify(value) : String(value)]
  const inner = step !== ITEM ? [(value as Record<string, unknown>)[step]] : Array.isArray(value) ? value : []
  return inner.flatMap(each => textsAt(each, rest))
}

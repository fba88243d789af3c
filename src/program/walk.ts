// Lists every path through a template, with no values: what checks, lint, diffs and types are worked out from.
import { fail } from '../syntax/diagnostic.js'
import { TOOL_LIST, toTerm } from '../syntax/expression.js'
import { LIMITS } from '../syntax/limits.js'
import type { Span } from '../syntax/source.js'
import type { Node, PartialNode, Reference, TemplateFault, Term, Test, TextNode } from '../syntax/tree.js'
import { partialNamed, spanIn, type Body, type Partials } from './body.js'
import type { ConditionKey } from './condition.js'
import type { Section } from './section.js'
import type { Tool } from './tool.js'

/** In a path, any item of a list. */
export const ITEM = '[]'
/** In the tags and texts that one section takes from partials. */
const MOST_INCLUDED = 100_000

/** What a name stands for once loops are seen through: `skill.name` is `skills`, `[]`, `name`. */
export interface Subject {
  /** A variable or `@tools`. Undefined for a loop's counter, and for a text. */
  readonly variable: string | undefined
  readonly path: readonly string[]
  /** For a partial's argument that is a text in quotes. */
  readonly text?: string
  /** It is written by the name of a loop's item or of a partial's argument. */
  readonly isLocal?: boolean
}

/** One of the things that must be so for a step to be taken. */
export interface Guard {
  readonly any: boolean
  readonly terms: readonly (Subject & { term: Term })[]
  /** Whether the test must hold or fail. */
  readonly holds: boolean
  /** Its one term is a loop's list. */
  readonly isLoop: boolean
  readonly outer: Guard | undefined
}

interface StepBase {
  /** The section or partial that holds it. */
  readonly body: Body
  readonly guard: Guard | undefined
}

export type Step = StepBase &
  (
    | { role: 'text'; node: TextNode }
    | ({ role: 'print' | 'loop'; node: Reference } & Subject)
    | ({ role: 'test'; node: Term } & Subject)
    | { role: 'tool' | 'tool-test'; node: Reference }
    | { role: 'partial'; node: PartialNode }
    | { role: 'fault'; node: TemplateFault }
  )

/** A name for a loop's item, or for a partial's argument. */
interface Local extends Subject {
  readonly name: string
  readonly isLoop: boolean
  readonly outer: Local | undefined
}

/** The local that a name stands for, if any. `this` and the counters are those of the innermost loop. */
export function localOf<T extends { name: string; isLoop: boolean; outer: T | undefined }>(
  name: string,
  innermost: T | undefined,
): T | undefined {
  const ofLoop = name === 'this' || (name[0] === '@' && name !== TOOL_LIST)
  let local = innermost
  while (local && !(ofLoop ? local.isLoop : local.name === name)) local = local.outer
  return local
}

function subjectOf({ name, fields }: Reference, innermost: Local | undefined): Subject {
  const local = localOf(name, innermost)
  if (!local) return { variable: name, path: fields }
  return name[0] === '@'
    ? { variable: undefined, path: [], isLocal: true }
    : { variable: local.variable, path: [...local.path, ...fields], text: local.text, isLocal: true }
}

/** Visits each tag and text of every branch in order, through partials. `guard` is what the body itself stands under. */
export function walkBody(top: Body, partials: Partials, visit: (step: Step) => void, guard?: Guard): void {
  const including: Body[] = []
  let included = 0

  const enter = (body: Body, guard: Guard | undefined, loop: Local | undefined, depth: number): void => {
    for (const node of body.template.faults) visit({ role: 'fault', node, body, guard })
    including.push(body)
    through(body.template.nodes, body, guard, loop, depth)
    including.pop()
  }

  const test = (
    { any, terms }: Test,
    body: Body,
    outer: Guard | undefined,
    loop: Local | undefined,
  ): Guard => {
    const subjects = terms.map(term => {
      const subject = term.tool ? { variable: undefined, path: [] } : subjectOf(term, loop)
      visit(
        term.tool
          ? { role: 'tool-test', node: term, body, guard: outer }
          : { role: 'test', node: term, body, guard: outer, ...subject },
      )
      return { ...subject, term }
    })
    return { any, terms: subjects, holds: true, isLoop: false, outer }
  }

  const through = (
    nodes: readonly Node[],
    body: Body,
    guard: Guard | undefined,
    loop: Local | undefined,
    depth: number,
  ): void => {
    for (const node of nodes) {
      if (depth > LIMITS.depth || (body !== top && ++included > MOST_INCLUDED)) {
        const limits = `${LIMITS.depth} levels of blocks and partials, and 100,000 tags and texts from partials`
        fail('limit-exceeded', `"${top.name}" is over the limits of ${limits}.`, spanIn(body, node.offset))
      }
      if (node.type === 'text') visit({ role: 'text', node, body, guard })
      else if (node.type === 'if') {
        const taken = test(node.test, body, guard, loop)
        through(node.nodes, body, taken, loop, depth + 1)
        through(node.otherwise, body, { ...taken, holds: false }, loop, depth + 1)
      } else if (node.type === 'each') {
        const list = subjectOf(node.list, loop)
        visit({ role: 'loop', node: node.list, body, guard, ...list })
        const terms = [{ ...list, term: toTerm(node.list, {}) }]
        const taken = { any: false, terms, holds: true, isLoop: true, outer: guard }
        const inner = {
          name: node.item,
          isLoop: true,
          variable: list.variable,
          path: [...list.path, ITEM],
          outer: loop,
        }
        through(node.nodes, body, node.where ? test(node.where, body, taken, inner) : taken, inner, depth + 1)
        through(node.otherwise, body, { ...taken, holds: false }, loop, depth + 1)
      } else if (node.type === 'partial') {
        visit({ role: 'partial', node, body, guard })
        const partial = partialNamed(partials, node.name)
        const start = including.indexOf(partial!)
        const inner = node.args.reduce((outer, { name, value }): Local => {
          if ('text' in value)
            return { name, isLoop: false, outer, variable: undefined, path: [], text: value.text }
          const subject = subjectOf(value, loop)
          visit({ role: 'test', node: toTerm(value, {}), body, guard, ...subject })
          return { name, isLoop: false, outer, ...subject }
        }, loop)
        if (partial && start < 0) enter(partial, guard, inner, depth + 1)
        if (start < 0) continue
        const cycle = including
          .slice(start)
          .map(({ name }) => name)
          .sort()
          .join(', ')
        const message = `This partial includes itself, in a cycle of: ${cycle}. Remove one of the tags.`
        visit({ role: 'fault', node: { ...node, code: 'partial-cycle', message }, body, guard })
      } else if (node.type === 'tool') visit({ role: 'tool', node, body, guard })
      else visit({ role: 'print', node, body, guard, ...subjectOf(node, loop) })
    }
  }
  enter(top, guard, undefined, 0)
}

/** What a section's or a tool's own conditions ask. */
export function guardOf({ switches }: Section | Tool): Guard | undefined {
  return switches.reduce<Guard | undefined>((outer, { key, test: { any, terms } }) => {
    const subjects = terms.map(term => ({
      variable: term.tool ? undefined : term.name,
      path: term.fields,
      term,
    }))
    return { any, terms: subjects, holds: key !== 'unless', isLoop: false, outer }
  }, undefined)
}

/** The same for all of a section or a tool: its conditions, and then its text under them. */
export function walkDefinition(
  definition: Section | Tool,
  partials: Partials,
  visit: (step: Step, key?: ConditionKey) => void,
): void {
  for (const each of definition.switches)
    walkBody(each, partials, step => step.role !== 'text' && visit(step, each.key))
  const guard = guardOf(definition)
  const bodies = definition.kind === 'tool' ? definition.texts : [definition]
  for (const body of bodies) walkBody(body, partials, visit, guard)
}

export function stepSpan({ body, node }: Step): Span | undefined {
  return spanIn(body, node.offset, 'length' in node ? node.length : node.text.length)
}

/** `skills[].name`. */
export function formatSubject({ variable, path }: Subject): string {
  return `${variable}${path.map(step => (step === ITEM ? step : `.${step}`)).join('')}`
}

// Finds values under which a text that is off would be written. Tests have no arithmetic, so a small search will do.
import { isRequired, typeOf, type TypeDeclaration } from '../program/declaration.js'
import type { Section } from '../program/section.js'
import type { Tool } from '../program/tool.js'
import type { Value, Values } from '../program/variable.js'
import { formatSubject, guardOf, ITEM, type Guard, type Subject } from '../program/walk.js'
import { TOOL_LIST, toTerm } from '../syntax/expression.js'
import { isRecord } from '../syntax/json.js'
import { templateOf } from '../syntax/template.js'
import { textNode, type Node, type Term } from '../syntax/tree.js'
import { declarationOf } from './check.js'
import { ownField } from './conform.js'
import { fill } from './fill.js'
import { fillingFor, type Selection } from './select.js'
import { placeholderFor } from './stand-ins.js'
import { filterOf } from './tool-set.js'
import { accept, type Given } from './values.js'

const MOST_TRIES = 2000
/** A list's first item, its last, and one between. */
const ITEMS = 3
const MOST_ITEMS = 1000
const OTHER_TEXT = '<other>'

/** One term that must hold, or fail. */
interface Literal extends Subject {
  readonly term: Term
  readonly holds: boolean
  readonly isList: boolean
}

export type Goal = Literal | { readonly all: readonly Goal[] } | { readonly any: readonly Goal[] }

export interface Solution {
  /** Only those that differ from the selection's own. None holds anything of a real value. */
  readonly values: Given
  /** Those of `knownTools` that code would have to register. */
  readonly tools: readonly string[]
}

/** That a guard, with all that it stands under, lets its text through; or with `passes` false, that it does not. */
export function goalOf(guard: Guard | undefined, passes = true): Goal {
  const links: Goal[] = []
  for (let link = guard; link; link = link.outer) {
    const [holds, isList] = [link.holds === passes, link.isLoop]
    const literals = link.terms.map((each): Literal => ({ ...each, holds: holds !== each.term.not, isList }))
    links.unshift(link.any === holds && literals.length > 1 ? { any: literals } : { all: literals })
  }
  return passes ? { all: links } : { any: links }
}

/** That a section's or a tool's own conditions hold, or that they do not. */
export function switchGoal(definition: Section | Tool, isOn: boolean): Goal {
  return goalOf(guardOf(definition), isOn)
}

export function toolGoal(name: string, holds: boolean): Goal {
  const term = toTerm({ name, fields: [], offset: 0, length: 0 }, { tool: true })
  return { variable: undefined, path: [], term, holds, isList: false }
}

/** Asks the renderer itself, so that the rules of a test are written once. */
function isMet({ term, holds, variable, path }: Literal, values: Values, selection: Selection): boolean {
  const filling = fillingFor({ ...selection, values, lenient: true }, [])
  const split = path.lastIndexOf(ITEM) + 1
  const test = {
    any: false,
    terms: [
      toTerm(
        split
          ? { ...term, name: 'this', fields: path.slice(split) }
          : { ...term, name: variable!, fields: path },
        { oneOf: term.oneOf },
      ),
    ],
  }
  let node: Node = {
    type: 'if',
    test,
    nodes: [textNode('y', 0)],
    otherwise: [textNode('n', 0)],
    offset: 0,
    length: 0,
  }
  for (let end = split - 1; end >= 0;) {
    const start = end === 0 ? -1 : path.lastIndexOf(ITEM, end - 1)
    const list = { ...term, name: start < 0 ? variable! : 'this', fields: path.slice(start + 1, end) }
    node = {
      type: 'each',
      list,
      item: 'this',
      where: null,
      nodes: [node],
      otherwise: [],
      offset: 0,
      length: 0,
    }
    end = start
  }
  const body = { name: '', template: templateOf(node) }
  return fill(body, filling).includes(holds ? 'y' : 'n')
}

/** The first item of `list`, so many times. */
function listOf(length: number, list: unknown): unknown[] {
  return Array.from({ length: Math.min(length, MOST_ITEMS) }, () => ownField(list, '0') ?? null)
}

/** What is worth trying for the subject of some literals. */
function choicesFor(literals: readonly Literal[], declared: TypeDeclaration | undefined): unknown[] {
  const name = formatSubject(literals[0]!)
  const type = typeOf(declared) ?? (literals.some(({ isList }) => isList) ? 'array' : undefined)
  const absent = isRequired(declared) ? [] : [null]
  if (type === 'array') return [[], listOf(ITEMS, placeholderFor(name, { ...declared, type }))]
  if (type === 'object') return [...absent, placeholderFor(name, declared!)]
  if (declared?.enum) return [...declared.enum, ...absent]
  const texts = literals.flatMap(({ term }) => term.oneOf ?? [])
  if (type === 'string') return [...texts, `<${name}>`, '']
  if (type === 'boolean') return [true, false]
  const beyond = texts.reduce((most, text) => Math.max(most, Number(text) || 0), 0) + 1
  if (literals[0]!.path.at(-1) === 'length') return [...texts, ITEMS, 0, beyond]
  return type ? [...texts, 1, 0, beyond] : [...texts, true, false, OTHER_TEXT]
}

/** `holder` with `value` at `path`, in every item of a list on the way. */
function withValue(holder: unknown, path: readonly string[], value: unknown): unknown {
  const [step, ...rest] = path
  if (step === undefined) return value
  if (step === 'length' && rest.length === 0 && !isRecord(holder)) return listOf(Number(value), holder)
  if (step !== ITEM)
    return { ...(isRecord(holder) && holder), [step]: withValue(ownField(holder, step), rest, value) }
  return (Array.isArray(holder) && holder.length > 0 ? holder : listOf(ITEMS, [])).map(item =>
    withValue(item, rest, value),
  )
}

/** Whether a variable's value meets all its literals. Those about a list's item must be met by one and the same item. */
function areMet(variable: string, literals: readonly Literal[], selection: Selection): boolean {
  const { values } = selection
  if (!literals.every(literal => isMet(literal, values, selection))) return false
  const ofItem = literals.filter(({ path }) => path.includes(ITEM))
  if (ofItem.length < 2) return true
  const toList = ofItem[0]!.path.slice(0, ofItem[0]!.path.indexOf(ITEM))
  const list = toList.reduce<unknown>(ownField, values[variable])
  return (
    Array.isArray(list) &&
    list.some(item => {
      const alone = { [variable]: withValue(values[variable], toList, [item]) } as Values
      return ofItem.every(literal => isMet(literal, alone, selection))
    })
  )
}

/** A value for one variable that meets all its literals, or undefined. */
function valueFor(
  variable: string,
  literals: readonly Literal[],
  selection: Selection,
): { value: unknown } | undefined {
  const { view } = selection
  const meets = (value: unknown, some: readonly Literal[]): boolean => {
    const values = { [variable]: accept(view, variable, value, []) }
    return some.every(literal => isMet(literal, values, selection))
  }
  const declared = view.declarations.get(variable)
  let value = declared && typeOf(declared) ? placeholderFor(variable, declared) : undefined
  for (const id of [...new Set(literals.map(formatSubject))].sort((a, b) => a.length - b.length)) {
    // Those that must hold rule out the most choices, so they are asked first.
    const own = literals.filter(literal => formatSubject(literal) === id).sort((a, b) => +b.holds - +a.holds)
    const tried = choicesFor(own, declarationOf(own[0]!, view.environment).declared).map(choice =>
      withValue(value, own[0]!.path, choice),
    )
    value = tried.find(each => meets(each, own)) ?? null
  }
  return meets(value, literals) ? { value } : undefined
}

/** Values that meet a goal; `unknown` if the search ran out first. `isFixed` names the variables that keep the selection's values. */
export function solve(
  goal: Goal,
  selection: Selection,
  isFixed: (name: string) => boolean = () => false,
): Solution | 'impossible' | 'unknown' {
  const { view } = selection
  const whyHidden = filterOf(view)
  let tries = 0

  const settle = (literals: readonly Literal[]): Solution | undefined => {
    const changed: Record<string, Value> = {}
    for (const variable of new Set(literals.flatMap(literal => literal.variable ?? []))) {
      const own = literals.filter(literal => literal.variable === variable)
      if (areMet(variable, own, selection)) continue
      const found = isFixed(variable) ? undefined : valueFor(variable, own, selection)
      if (!found) return undefined
      changed[variable] = found.value as Value
    }
    const [wanted, unwanted] = [true, false].map(holds =>
      literals.filter(each => each.term.tool && each.holds === holds).map(({ term }) => term.name),
    )
    return wanted!.some(name => unwanted!.includes(name))
      ? undefined
      : { values: changed, tools: [...new Set(wanted)] }
  }

  const search = (pending: readonly Goal[], literals: readonly Literal[]): Solution | undefined => {
    const [next, ...rest] = pending
    if (!next) return settle(literals)
    if (++tries > MOST_TRIES) return undefined
    if ('all' in next) return search([...next.all, ...rest], literals)
    if ('any' in next) {
      const costOf = (solution: Solution | undefined): number =>
        solution ? Object.keys(solution.values).length : Infinity
      // Choices that hold as things stand come first, so that as few values as may be change.
      const costs = new Map(next.any.map(choice => [choice, costOf(search([choice], literals))]))
      for (const choice of next.any
        .filter(each => costs.get(each)! < Infinity)
        .sort((a, b) => costs.get(a)! - costs.get(b)!)) {
        const found = search([choice, ...rest], literals)
        if (found) return found
      }
      return undefined
    }
    const { term, holds, variable } = next
    // A loop's counters take all their values, and a scope's tools are what they are.
    if (
      next.text !== undefined &&
      !isMet({ ...next, variable: 'text', path: [] }, { text: next.text }, selection)
    )
      return undefined
    if (!term.tool)
      return search(rest, variable === undefined || variable === TOOL_LIST ? literals : [...literals, next])
    if (whyHidden(term.name)) return holds ? undefined : search(rest, literals)
    const namesakes = view.tools.filter(({ name }) => name === term.name)
    if (namesakes.length === 0 && view.program.settings.knownTools?.includes(term.name))
      return search(rest, [...literals, next])
    const each = namesakes.map(tool => switchGoal(tool, holds))
    return search([holds ? { any: each } : { all: each }, ...rest], literals)
  }
  return search([goal], []) ?? (tries > MOST_TRIES ? 'unknown' : 'impossible')
}

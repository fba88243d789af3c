import { partialNamed, spanIn, type Body } from '../program/body.js'
import type { Switch } from '../program/condition.js'
import { typeOf, type TypeDeclaration } from '../program/declaration.js'
import { toText } from '../program/variable.js'
import { ITEM, localOf } from '../program/walk.js'
import { fail, note } from '../syntax/diagnostic.js'
import { TOOL_LIST } from '../syntax/expression.js'
import { formatPath, type JsonPath } from '../syntax/json.js'
import { MOST_FAULTS } from '../syntax/limits.js'
import type { Span } from '../syntax/source.js'
import type { EachNode, Extent, Node, PartialNode, Reference, Term, Test } from '../syntax/tree.js'
import {
  checkBody,
  declarationOf,
  faultIn,
  giveAdvice,
  isSameText,
  reportStrangers,
  WHOLE_ADVICE,
} from './check.js'
import { ownField, REFUSED } from './conform.js'
import { TOOL_SET, type Filling } from './filling.js'
import { factsOf } from './view.js'
import { Writer, type Provenance } from './writer.js'

/** Past this many, more faults in templates tell the reader nothing and only cost memory. */
const MOST_PROBLEMS = 10_000
const MOST_STEPS = 5_000_000
/** How programs write nothing, no and zero. */
const OFF = /^\s*(?:(?:false|no|off|none|null|nil|undefined|nan|[+-]?(?:0+(?:\.0*)?|\.0+))\s*)?$/i

/** A name for a loop's item, or for a partial's argument. */
interface Turn {
  readonly name: string
  readonly isLoop: boolean
  readonly outer: Turn | undefined
  /** The way from a variable to its list or value. Undefined for a text in quotes, which stands at `at`. */
  readonly path: JsonPath | undefined
  readonly at?: Span
  item: unknown
  /** Its place in the list as given, and among the items that `where` keeps. */
  position: number
  index: number
  count: number
}

/** The way from a variable to what a reference stands for. It is empty for a text in quotes. */
function pathOf({ name, fields }: Reference, innermost: Turn | undefined): JsonPath {
  const turn = localOf(name, innermost)
  if (!turn) return [name, ...fields]
  return turn.path
    ? [...turn.path, ...(turn.isLoop && name[0] !== '@' ? [turn.position] : []), ...fields]
    : []
}

function counter(name: string, { index, count }: Turn): number | boolean {
  return name === '@index'
    ? index
    : name === '@number'
      ? index + 1
      : index === (name === '@first' ? 0 : count - 1)
}

/** Takes one path through a section, and through the partials in it. */
class Filler {
  /** How many faults it met. */
  faults = 0
  #turn: Turn | undefined

  constructor(
    private readonly filling: Filling,
    private body: Body,
    public output: Writer,
  ) {}

  run(nodes: readonly Node[]): void {
    const { output } = this
    for (let at = 0; at < nodes.length; at++) {
      const node = nodes[at]!
      if (node.type === 'text')
        output.add(node.text, node.ink, output.map && this.#from(node.offset, node.text.length), true)
      else if (node.type === 'if') this.run(this.#holds(node.test) ? node.nodes : node.otherwise)
      else if (node.type === 'value') this.#print(node)
      else if (node.type === 'each') this.#loop(node)
      else if (node.type === 'partial') this.#include(node)
      else output.add(node.name, node.name.length, output.map && this.#from(node.offset + '{{tool:'.length))
    }
  }

  #from(offset: number, length?: number): Provenance {
    return { at: spanIn(this.body, offset, length) }
  }

  #spend(steps: number, { offset, length }: Extent): void {
    if ((this.filling.steps += steps + 1) <= MOST_STEPS) return
    fail(
      'limit-exceeded',
      'Loops and partials come to over 5,000,000 tags and texts.',
      spanIn(this.body, offset, length),
    )
  }

  #depend(variable: string | number | undefined, isWritten: boolean): void {
    if (typeof variable !== 'string') return
    const { dependence } = this.filling
    if (variable === TOOL_SET) this.filling.readsTools = true
    if (dependence && (isWritten || !dependence.has(variable))) dependence.set(variable, isWritten)
  }

  #read({ name, fields }: Reference, isWritten: boolean): unknown {
    const { values, tools, toolList } = this.filling
    const turn = localOf(name, this.#turn)
    this.#depend(turn ? turn.path?.[0] : name, isWritten)
    let value: unknown
    if (turn) value = name[0] === '@' ? counter(name, turn) : turn.item
    else if (name === TOOL_LIST) value = toolList?.() ?? tools.map(tool => ({ name: tool }))
    else if (typeof (value = values[name]) === 'function' && !Object.hasOwn(values, name)) value = undefined
    if (value === REFUSED) return undefined
    for (let at = 0; at < fields.length; at++) value = ownField(value, fields[at]!)
    return value ?? undefined
  }

  #reject(reference: Reference, code: string, message: (subject: string) => string): void {
    const { problems } = this.filling
    if (++this.faults > MOST_FAULTS || problems.length > MOST_PROBLEMS) return
    problems.push(
      faultIn(
        this.body,
        reference,
        code,
        message(formatPath(pathOf(reference, this.#turn)) || reference.name),
      ),
    )
  }

  /** Whether a reference without a value will do. If not, that is reported. `mayLack` is so for a test or a loop. */
  #excuse(reference: Reference, mayLack: boolean): boolean {
    const { environment, values, lenient, problems } = this.filling
    const { name } = reference
    if (values[name] === REFUSED) return !++this.faults
    const isVariable = !localOf(name, this.#turn) && ownField(values, name) == null
    const facts = isVariable ? factsOf(environment, name) : undefined
    if (facts?.fault) problems.push(facts.fault)
    // A name that nothing defines is reported for all branches at once.
    if (facts?.fault || (!facts && isVariable && !Object.hasOwn(values, name))) return !++this.faults
    if (lenient || (mayLack && !facts?.required)) return true
    this.#reject(reference, 'missing-value', subject =>
      isVariable
        ? `The variable "${name}" has no value. ${giveAdvice(name, typeOf(facts?.declared))}.`
        : `"${subject}" has no value. Give it one, or test it with #if.`,
    )
    return false
  }

  #declared(reference: Reference): TypeDeclaration | undefined {
    const [variable, ...path] = pathOf(reference, this.#turn).map(step =>
      typeof step === 'number' ? ITEM : step,
    )
    return declarationOf({ variable, path }, this.filling.environment).declared
  }

  #print(node: Reference): void {
    const value = this.#read(node, true)
    let text = typeof value === 'string' ? value : toText(value)
    if (value === undefined)
      text = this.#excuse(node, false) ? `<${[node.name, ...node.fields].join('.')}>` : ''
    else if (typeof text !== 'string') {
      text = typeof value === 'object' && this.#declared(node)?.format ? JSON.stringify(value) : undefined
      if (text === undefined)
        return this.#reject(
          node,
          'invalid-value',
          subject => `The value of "${subject}" is not text. ${WHOLE_ADVICE}`,
        )
    }
    if (!this.output.map) return this.output.add(text!, text!.length)
    const path = pathOf(node, this.#turn)
    const variable = path[0] as string | undefined
    if (!variable) return this.output.add(text!, text!.length, { at: localOf(node.name, this.#turn)!.at })
    const field = formatPath(['_', ...path.slice(1)]).slice(1) || undefined
    this.output.add(text!, text!.length, { ...this.#from(node.offset, node.length), variable, field })
  }

  #isOn(term: Term): boolean {
    if (term.tool) return (this.#depend(TOOL_SET, false), this.filling.tools.includes(term.name))
    const value = this.#read(term, false)
    if (value === undefined) this.#excuse(term, true)
    const text = toText(value) ?? ''
    if (typeof text !== 'string') {
      if (typeof value === 'object' && !term.oneOf && !(value instanceof Promise))
        return !Array.isArray(value) || value.length > 0
      this.#reject(
        term,
        'invalid-value',
        subject => `The value of "${subject}" is not text, so it cannot be compared.`,
      )
      return false
    }
    if (term.oneOf) return term.oneOf.some(wanted => isSameText(wanted, text))
    if (text === 'true' || text === 'false' || !OFF.test(text)) return text !== 'false'
    // Text that is data, such as a user named "no", is not a flag.
    const path = pathOf(term, this.#turn)
    const isField = path.length > 1 && path.at(-1) !== 'length' && term.name[0] !== '@'
    return (
      (isField || typeOf(this.#declared(term)) === 'string') && text !== '' && text.toLowerCase() !== 'false'
    )
  }

  #holds({ any, terms }: Test): boolean {
    for (let at = 0; at < terms.length; at++) {
      const term = terms[at]!
      const isOn = this.#isOn(term)
      if (!term.tool) this.filling.outcomes?.push([pathOf(term, this.#turn)[0] as string, isOn])
      if ((isOn !== term.not) === any) return any
    }
    return !any
  }

  #loop(node: EachNode): void {
    const outer = this.#turn
    const list = this.#read(node.list, false) ?? (this.#excuse(node.list, true), [])
    if (!Array.isArray(list))
      return this.#reject(
        node.list,
        'invalid-value',
        subject => `The value of "${subject}" is not a list. Lists come from JSON or from code.`,
      )
    this.#spend(list.length * (node.nodes.length + 1), node)
    const path = pathOf(node.list, outer)
    const turn: Turn = (this.#turn = {
      name: node.item,
      isLoop: true,
      outer,
      path,
      at: undefined,
      item: undefined,
      position: 0,
      index: 0,
      count: list.length,
    })
    const moveTo = (position: number, index: number): void => {
      turn.item = list[position]
      turn.position = position
      turn.index = index
    }
    const kept =
      node.where &&
      [...list.keys()].filter(position => (moveTo(position, position), this.#holds(node.where!)))
    if (kept) turn.count = kept.length
    for (let index = 0; index < turn.count; index++) {
      moveTo(kept ? kept[index]! : index, index)
      this.run(node.nodes)
    }
    this.#turn = outer
    if (turn.count > 0) this.#depend(path[0], true)
    else this.run(node.otherwise)
  }

  #include(node: PartialNode): void {
    const { body, output } = this
    const { indent, lineEnd, offset, length } = node
    const partial = partialNamed(this.filling.environment.partials, node.name)!
    this.#spend(partial.template.nodes.length, node)
    const outer = this.#turn
    this.#turn = node.args.reduce((earlier, { name, value }): Turn => {
      const isText = 'text' in value
      const item = isText ? value.text : (this.#read(value, false) ?? void this.#excuse(value, true))
      const [path, at] = isText ? [undefined, spanIn(body, value.offset)] : [pathOf(value, outer)]
      return { name, isLoop: false, outer: earlier, path, at, item, position: 0, index: 0, count: 0 }
    }, outer)
    const inner = (this.output = new Writer(output.map || indent ? [] : undefined))
    this.body = partial
    this.run(partial.template.nodes)
    this.body = body
    this.#turn = outer
    this.output = output
    if (inner.trim(true, true).text === '') return
    // Each level that indents goes through all the pieces below it again.
    if (indent) this.#spend(inner.map!.length, node)
    output.include(inner, indent, this.#from(offset - indent.length))
    if (lineEnd) output.add(lineEnd, 0, this.#from(offset + length))
  }
}

/** A template's output under some values; empty if it has a problem. `mapped` asks for its source map too. */
export function writeBody(body: Body, filling: Filling, mapped: boolean): Writer {
  const { nodes, trimsStart, trimsEnd } = body.template
  const checked = checkBody(body, filling.environment)
  const filler = new Filler(filling, body, new Writer(mapped ? [] : undefined))
  const { problems } = filling
  const before = problems.length
  if (checked.problems.every(({ code }) => code === 'malformed-reference')) filler.run(nodes)
  if (before <= MOST_PROBLEMS) {
    note(problems, checked.problems)
    reportStrangers(checked, filling)
  }
  const isFaulty = filler.faults > 0 || checked.problems.length > 0 || problems.length > before
  return isFaulty ? new Writer([]) : filler.output.trim(trimsStart, trimsEnd)
}

export function fill(body: Body, filling: Filling): string {
  return body.template.plain ? body.template.text : writeBody(body, filling, false).text
}

/** Whether a section's or a tool's conditions all hold. Each is tried, so that all their faults are seen. */
export function isOn({ switches }: { switches: readonly Switch[] }, filling: Filling): boolean {
  return switches.filter(each => fill(each, filling) === '').length === 0
}

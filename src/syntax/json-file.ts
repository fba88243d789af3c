import { getLocation, parseTree, printParseErrorCode, visit, type Node, type ParseError } from 'jsonc-parser'
import { error, fail, PromptError, throwIfErrors, type Diagnostic } from './diagnostic.js'
import { orderedObject, type JsonPath } from './json.js'
import { LIMITS, MOST_FAULTS } from './limits.js'
import type { Source, Span } from './source.js'

const ADVICE: Record<string, string> = {
  InvalidSymbol: 'Keys and strings need straight double quotes',
  InvalidNumberFormat: 'This number is malformed',
  PropertyNameExpected: 'A key in double quotes should be here',
  ValueExpected: 'A value should be here',
  ColonExpected: 'A colon should be here',
  CommaExpected: 'A comma is missing before this',
  CloseBraceExpected: 'A closing "}" is missing',
  CloseBracketExpected: 'A closing "]" is missing',
  EndOfFileExpected: 'The file should end here',
  UnexpectedEndOfComment: 'This comment is never closed',
  UnexpectedEndOfString: 'This string is not closed on its line; write a line break as \\n',
  InvalidEscapeCharacter: 'This string has a backslash that starts no escape; write a backslash as \\\\',
  InvalidUnicode: 'This string has a \\u without four hex digits; write a backslash as \\\\',
  InvalidCharacter: 'This string holds a control character; write a tab as \\t',
}

function adviceFor(error: string, text: string, offset: number): string {
  const ahead = text.slice(offset, offset + 12)
  if (text.trim() === '') return 'The file is empty'
  if (error === 'EndOfFileExpected' && ahead[0] === '{')
    return 'A second object starts here; give each a file'
  if (/^([<=>])\1{6}/.test(ahead)) return 'This marks an unresolved merge conflict; resolve it'
  if (ahead.startsWith('```')) return 'Remove the Markdown code fence'
  if (/^-?(NaN|Infinity|undefined|None|True|False)\b/.test(ahead))
    return 'Outside quotes, JSON has only finite numbers, true, false and null'
  return ADVICE[error] ?? error
}

export function refuseManyValues(file: string): never {
  return fail('limit-exceeded', 'This file holds over 500,000 values. Leave out what is not needed.', file)
}

function refuseDepth(at: Span | string): never {
  return fail('limit-exceeded', `This JSON is nested over ${LIMITS.depth} deep.`, at)
}

/** Counts the values without building anything. Each takes two characters or more, so a short file is spared. */
function checkValueCount({ text, file }: Source): void {
  if (text.length <= 2 * LIMITS.values) return
  let values = 0
  const count = (): void => void (++values > LIMITS.values && refuseManyValues(file))
  visit(text, { onObjectBegin: count, onArrayBegin: count, onLiteralValue: count })
}

/** The syntax tree, or the first syntax error: those after it are its echoes. */
function parse(source: Source): Node {
  const errors: ParseError[] = []
  errors.push = ({ error: code, offset, length }: ParseError): never => {
    const name = printParseErrorCode(code)
    return fail('invalid-json', `This is not valid JSON. ${adviceFor(name, source.text, offset)}.`, {
      source,
      offset,
      length,
    })
  }
  try {
    checkValueCount(source)
    return parseTree(source.text, errors, { allowTrailingComma: true })!
  } catch (thrown) {
    if (thrown instanceof PromptError) throw thrown
    // The parser recurses, and runs out of stack far past the limit.
    return refuseDepth(source.file)
  }
}

/** A JSON file that may have comments and trailing commas, with the position of everything in it. */
export class JsonFile {
  readonly root: Node
  /** Its objects keep the file's key order. */
  readonly value: unknown
  readonly #keys = new Map<Node, Map<string, Node>>()

  constructor(readonly source: Source) {
    this.root = parse(source)
    const problems: Diagnostic[] = []
    this.value = this.#toValue(this.root, 1, problems)
    throwIfErrors(problems)
  }

  #toValue(node: Node, depth: number, problems: Diagnostic[]): unknown {
    if (!node.children) return node.value
    if (depth > LIMITS.depth) refuseDepth(this.spanOf(node))
    if (node.type === 'array') return node.children.map(child => this.#toValue(child, depth + 1, problems))
    const entries = new Map<string, unknown>()
    for (const property of node.children) {
      const [key, value] = property.children as [Node, Node]
      if (entries.has(key.value) && problems.length < MOST_FAULTS) {
        problems.push(
          error('invalid-json', `The key "${key.value}" is repeated. Keep one.`, this.spanOf(key)),
        )
      }
      entries.set(key.value, this.#toValue(value, depth + 1, problems))
    }
    return orderedObject([...entries])
  }

  #child(node: Node, step: string | number): Node | undefined {
    if (node.type !== 'object') return typeof step === 'number' ? node.children?.[step] : undefined
    let keys = this.#keys.get(node)
    if (!keys) {
      keys = new Map(node.children!.map(({ children }) => [children![0]!.value, children![1]!]))
      this.#keys.set(node, keys)
    }
    return keys.get(String(step))
  }

  /** The value at `path`, or else its nearest ancestor that exists. */
  node(path: JsonPath): Node {
    let node = this.root
    for (const step of path) {
      const child = this.#child(node, step)
      if (!child) break
      node = child
    }
    return node
  }

  spanOf({ offset, length }: Node): Span {
    return { source: this.source, offset, length }
  }

  span(path: JsonPath): Span {
    return this.spanOf(this.node(path))
  }

  /** The key that leads to the value at `path`. */
  keySpan(path: JsonPath): Span {
    const node = this.node(path)
    return this.spanOf(node.parent?.type === 'property' ? node.parent.children![0]! : node)
  }

  /** A scalar as it was typed, so that 1.10 stays 1.10. */
  text(node: Node): string {
    return node.type === 'string'
      ? node.value
      : this.source.text.slice(node.offset, node.offset + node.length)
  }

  /** The place of a character of the string at `path`, allowing for escapes. */
  spanInString(path: JsonPath, index: number): Span {
    const node = this.node(path)
    if (node.type !== 'string') return this.spanOf(node)
    const { text } = this.source
    let offset = node.offset + 1
    for (let seen = 0; seen < index && offset < node.offset + node.length - 1; seen++) {
      offset += text[offset] !== '\\' ? 1 : text[offset + 1] === 'u' ? 6 : 2
    }
    return { source: this.source, offset }
  }

  /** Maps an offset in the compact JSON of some data to this file. `toPath` says where that data's paths lead. */
  trace(
    compact: string,
    offset: number,
    toPath: (inner: JsonPath) => JsonPath,
  ): { at: Span; path: JsonPath } {
    const { path: inner, isKey, index } = placeInCompact(compact, offset)
    const path = toPath(inner)
    return {
      at: isKey ? this.keySpan(path) : index === undefined ? this.span(path) : this.spanInString(path, index),
      path,
    }
  }
}

/** What an offset in compact JSON is in. `index` is the character of a string value, allowing for escapes. */
export function placeInCompact(
  compact: string,
  offset: number,
): { path: JsonPath; isKey: boolean; index?: number } {
  const { path, isAtPropertyKey: isKey, previousNode } = getLocation(compact, offset)
  const place = { path: path.at(-1) === '' ? path.slice(0, -1) : path, isKey }
  if (isKey || previousNode?.type !== 'string') return place
  const before = compact.slice(previousNode.offset + 1, Math.max(offset, previousNode.offset + 1))
  return {
    ...place,
    index: before.replace(/\\(?:u.{0,4}|.?)/g, escape => (/^\\(u.{4}|[^u])$/.test(escape) ? ' ' : '')).length,
  }
}

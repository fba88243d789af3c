import { parseReference, parseTest, TOOL_LIST, toolNamed } from './expression.js'
import { LIMITS, MOST_FAULTS } from './limits.js'
import { explainTag, KEEP_BRACES, parseInclude, parseLoop, RAW_CLOSE, RAW_OPEN } from './tag.js'
import {
  textNode,
  type EachNode,
  type Extent,
  type IfNode,
  type Node,
  type Template,
  type TemplateFault,
  type Test,
} from './tree.js'

const GROUP = /\{\{[^{}]*\}\}/y
const LONG_COMMENT_END = /--~?\}\}/g
const BLOCK = /^(#if|#unless|#each|\/if|\/unless|\/each|else\s+if|else|>)(?:(?<=>)|\s|$)/
const NO_FAULTS: readonly TemplateFault[] = []

/** A block that is not closed yet. */
interface OpenBlock extends Extent {
  /** Empty for an `else if`, which closes with the block that it continues. */
  keyword: string
  outer: Node[]
  /** Where the text after `else` goes. Undefined once there has been one. */
  other: Node[] | undefined
}

/** A template that no text spells. */
export function templateOf(node: Node): Template {
  return { ...parseTemplate('', false), nodes: [node], plain: false }
}

/** The line of a tag that stands alone on it, with its line end. */
function lineOf(text: string, { offset, length }: Extent): [start: number, end: number] | undefined {
  const isBlank = (index: number): boolean => text[index] === ' ' || text[index] === '\t'
  let [start, end] = [offset, offset + length]
  while (isBlank(start - 1)) start--
  if (start > 0 && text[start - 1] !== '\n') return undefined
  while (isBlank(end)) end++
  const lineEnd = text.startsWith('\r\n', end) ? 2 : text[end] === '\n' ? 1 : 0
  return lineEnd || end === text.length ? [start, end + lineEnd] : undefined
}

class Parser {
  readonly faults: TemplateFault[] = []
  readonly top: Node[] = []
  /** From the start of the first to the end of the last tag that may write nothing. */
  readonly silent = { start: Infinity, end: -1 }
  /** The text up to here is accounted for. */
  done = 0
  #nodes = this.top
  readonly #open: OpenBlock[] = []

  constructor(
    readonly text: string,
    private readonly comments?: Extent[],
  ) {}

  fault(code: string, message: string, { offset, length }: Extent, fix?: string): undefined {
    if (this.faults.length < MOST_FAULTS) this.faults.push({ code, message, offset, length, fix })
  }

  /** Takes the text up to `start` as literal, and passes over all before `end`. */
  skip(start: number, end: number, isRaw = false): void {
    const text = this.text.slice(this.done, Math.max(start, this.done))
    if (text) this.#nodes.push(textNode(text, this.done, isRaw ? text.length : undefined))
    this.done = Math.max(end, this.done)
  }

  /** Passes over a tag that writes nothing itself, with its line if it is alone there, and with what `~` strips. */
  #skipTag(tag: Extent): [start: number, end: number] {
    const { text, silent } = this
    const end = tag.offset + tag.length
    let [from, to] = lineOf(text, tag) ?? [tag.offset, end]
    if (text[tag.offset + 2] === '~') while (from > this.done && /\s/.test(text[from - 1]!)) from--
    if (text[end - 3] === '~') while (/\s/.test(text[to] ?? '')) to++
    from = Math.min(Math.max(from, this.done), tag.offset)
    this.skip(from, to)
    Object.assign(silent, { start: Math.min(silent.start, tag.offset), end })
    return [from, to]
  }

  /** Reads the tag at `offset`, and says where to go on. */
  read(offset: number): number {
    const { text } = this
    if (text.startsWith(RAW_OPEN, offset)) return this.#raw({ offset, length: RAW_OPEN.length })
    const bang = offset + (text[offset + 2] === '~' ? 3 : 2)
    if (text[bang] === '!') return this.#comment(offset, bang)
    GROUP.lastIndex = offset
    if (!GROUP.test(text)) {
      this.fault(
        'malformed-reference',
        `This "{{" opens no reference, yet a "}}" follows it. ${KEEP_BRACES}`,
        { offset, length: 2 },
      )
      return offset + 2
    }
    const tag = { offset, length: GROUP.lastIndex - offset }
    const inside = text.slice(offset + 2, offset + tag.length - 2)
    const command = inside.replace(/^~|~$/g, '').trim()
    const keyword = BLOCK.exec(command)?.[1]
    if (!keyword || (keyword.startsWith('else') && this.#open.length === 0)) this.#print(inside, tag)
    else {
      const argument = command.slice(keyword.length).trimStart()
      this.#block(keyword, argument, offset + 2 + inside.lastIndexOf(argument), tag)
    }
    return offset + tag.length
  }

  #raw(tag: Extent): number {
    const { text } = this
    const close = text.indexOf(RAW_CLOSE, tag.offset)
    if (close < 0) {
      this.fault(
        'unclosed-raw',
        `This ${RAW_OPEN} is never closed. Add ${RAW_CLOSE} after the literal text.`,
        tag,
      )
      return text.length
    }
    for (const each of [tag, { offset: close, length: RAW_CLOSE.length }]) {
      const line = lineOf(text, each)
      const [start, end] = line ?? [each.offset, each.offset + each.length]
      // The last line has no end of its own to take, so it takes the one before.
      this.skip(line && text[end - 1] !== '\n' ? start - 1 : start, end, each !== tag)
    }
    return this.done
  }

  #comment(offset: number, bang: number): number {
    const { text } = this
    LONG_COMMENT_END.lastIndex = bang + 1
    const isLong = text.startsWith('!--', bang)
    const end = isLong
      ? LONG_COMMENT_END.test(text) && LONG_COMMENT_END.lastIndex
      : text.indexOf('}}', bang) + 2
    if (!end) {
      this.fault('unclosed-block', 'This comment is never closed. End it with "--}}".', { offset, length: 5 })
      return text.length
    }
    const tag = { offset, length: end - offset }
    this.#skipTag(tag)
    this.comments?.push(tag)
    return end
  }

  #print(inside: string, tag: Extent): void {
    const tool = toolNamed(inside)
    const { name = tool, fields = [] } = parseReference(inside, 0) ?? {}
    if (name) {
      this.skip(tag.offset, tag.offset + tag.length)
      return void this.#nodes.push({
        type: tool ? 'tool' : 'value',
        name,
        fields,
        offset: tag.offset,
        length: tag.length,
      })
    }
    const { message, fix } = explainTag(inside)
    this.fault('malformed-reference', message, tag, fix)
  }

  /** `argument` is what follows the keyword, at the offset `base`. */
  #block(keyword: string, argument: string, base: number, tag: Extent): void {
    const [from, to] = this.#skipTag(tag)
    if (keyword === '>') return this.#partial(argument, base, tag, from, to)
    if (keyword === '#each') return this.#each(argument, base, tag)
    if (keyword[0] === '#') return this.#if(keyword.slice(1), argument, base, tag)
    if (argument && !/\sif$/.test(keyword))
      this.fault(
        'invalid-block',
        `Nothing may follow "${keyword}"${keyword === 'else' ? ' but "if" and a test' : ''}.`,
        tag,
      )
    if (keyword[0] === '/') return this.#close(keyword.slice(1), tag)

    const block = this.#open.at(-1)!
    if (!block.other) return this.fault('invalid-block', 'This block has had its "else" already.', tag)
    this.#nodes = block.other
    block.other = undefined
    if (keyword !== 'else') this.#if('', argument, base, tag)
  }

  #test(written: string, base: number, tag: Extent): Test {
    const test = parseTest(written, base)
    if (typeof test !== 'string') return test
    this.fault('invalid-condition', test, tag)
    return { any: false, terms: [] }
  }

  #enter(keyword: string, node: IfNode | EachNode): void {
    const [first, other] = keyword === 'unless' ? [node.otherwise, node.nodes] : [node.nodes, node.otherwise]
    const depth = this.#open.push({
      keyword,
      outer: this.#nodes,
      other,
      offset: node.offset,
      length: node.length,
    })
    if (depth <= LIMITS.depth) this.#nodes.push(node)
    else if (depth === LIMITS.depth + 1)
      this.fault('limit-exceeded', `Blocks are nested over ${LIMITS.depth} deep here.`, node)
    this.#nodes = first
  }

  #if(keyword: string, argument: string, base: number, tag: Extent): void {
    this.#enter(keyword, {
      type: 'if',
      test: this.#test(argument, base, tag),
      nodes: [],
      otherwise: [],
      ...tag,
    })
  }

  #each(argument: string, base: number, tag: Extent): void {
    const { list, item, filter } = parseLoop(argument, base)
    if (!list)
      this.fault(
        'invalid-block',
        'Write {{#each list}} or {{#each list as |item|}}, and then any "where" and a test.',
        tag,
      )
    const where =
      filter === undefined ? null : this.#test(filter, base + argument.length - filter.length, tag)
    const standIn = { name: TOOL_LIST, fields: [], ...tag }
    this.#enter('each', {
      type: 'each',
      list: list ?? standIn,
      item,
      where,
      nodes: [],
      otherwise: [],
      ...tag,
    })
  }

  #close(keyword: string, tag: Extent): void {
    while (this.#open.at(-1)?.keyword === '') this.#open.pop()
    const block = this.#open.pop()
    if (!block)
      return this.fault('invalid-block', `This {{/${keyword}}} has no {{#${keyword}}} before it.`, tag)
    const fix = `{{/${block.keyword}}}`
    if (block.keyword !== keyword)
      this.fault('invalid-block', `The block that is open here ends with ${fix}.`, tag, fix)
    this.#nodes = block.outer
  }

  #partial(written: string, base: number, tag: Extent, from: number, to: number): void {
    const include = parseInclude(written, base)
    if (!include)
      return this.fault(
        'invalid-block',
        'Write {{> _path}}, and after the path any names, as in word="or" or item=skill.',
        tag,
      )
    const { text } = this
    const line = lineOf(text, tag)
    const end = tag.offset + tag.length
    const indent = line && text[tag.offset + 2] !== '~' ? text.slice(from, tag.offset) : ''
    const lineEnd = line && text[end - 3] !== '~' ? text.slice(end, to).replace(/^[ \t]*/, '') : ''
    this.#nodes.push({ type: 'partial', ...include, indent, lineEnd, ...tag })
  }

  finish(): void {
    this.skip(this.text.length, this.text.length)
    for (const block of this.#open) {
      if (block.keyword)
        this.fault(
          'unclosed-block',
          `This block is never closed. Add {{/${block.keyword}}} after its text.`,
          block,
        )
    }
    // With two blocks at fault, the cure may be to add or remove a tag, and not to change one.
    const blocks = this.faults.filter(({ code }) => code.endsWith('-block'))
    if (blocks.length > 1) for (const fault of blocks) Object.assign(fault, { fix: undefined })
  }
}

/** Parses in linear time and never throws: what is wrong comes back in `faults`. `comments` gets the comment tags. */
export function parseTemplate(text: string, interpolate: boolean, comments?: Extent[]): Template {
  let open = interpolate ? text.indexOf('{{') : -1
  if (open < 0) {
    const nodes = text ? [textNode(text, 0)] : []
    return {
      text,
      nodes,
      faults: NO_FAULTS,
      plain: true,
      trimsStart: false,
      trimsEnd: false,
      unclosed: undefined,
    }
  }
  const parser = new Parser(text, comments)
  const lastClose = text.lastIndexOf('}}')
  while (open >= 0 && open + 2 <= lastClose) open = text.indexOf('{{', parser.read(open))
  parser.finish()
  const { top: nodes, faults, silent } = parser
  const [trimsStart, trimsEnd] = [silent.start === text.search(/\S/), silent.end === text.trimEnd().length]
  return { text, nodes, faults, plain: false, trimsStart, trimsEnd, unclosed: open < 0 ? undefined : open }
}

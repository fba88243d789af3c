import MarkdownIt, { type StateBlock } from 'markdown-it'

export interface Heading {
  /** The start of its first line. */
  offset: number
  level: number
  /** As written, on one line. */
  title: string
}

/** A block that nothing encloses. Only a heading has a title, and a `level` above 0. */
export interface OutlineItem extends Heading {
  isParagraph: boolean
}

const markdown = new MarkdownIt({ html: true })
/** In lines. */
const LOOK_AHEAD = 32

/** Lets one of the parser's rules read only as far as the line that `limit` gives. */
function limitRule(name: string, alt: string[], limit: (state: StateBlock, start: number) => number): void {
  const rule = new MarkdownIt('zero').enable(name).block.ruler.getRules('')[0]!
  markdown.block.ruler.at(
    name,
    (state, start, end, silent) =>
      rule(state, start, silent ? end : Math.min(end, limit(state, start)), silent),
    { alt },
  )
}

function lineAt({ src, bMarks, tShift, eMarks }: StateBlock, line: number): string {
  return src.slice(bMarks[line]! + tShift[line]!, eMarks[line])
}

// This rule looks ahead to the next blank line, which is quadratic where there is none. So a long quote is
// read as several.
limitRule('blockquote', ['paragraph', 'reference', 'blockquote', 'list'], (_, start) => start + LOOK_AHEAD)

// Prompts put code fences directly below tags such as <example>, where CommonMark would not see them.
limitRule('html_block', ['paragraph', 'reference', 'blockquote'], (state, start) => {
  if (!/^<(?![!?]|(?:pre|script|style|textarea)\b)/i.test(lineAt(state, start))) return Infinity
  let line = start + 1
  while (line < Math.min(state.lineMax, start + LOOK_AHEAD) && !/^(?:$|```|~~~)/.test(lineAt(state, line)))
    line++
  return line < start + LOOK_AHEAD ? line : Infinity
})

/** A text's top-level Markdown blocks. There is no inline pass, and no token outlives its block. */
export function outlineOf(text: string): OutlineItem[] {
  const blocks: OutlineItem[] = []
  // The block parser knows only LF. This keeps every offset.
  const source = text.replaceAll('\r\n', ' \n').replaceAll('\r', '\n')
  const state = new markdown.block.State(source, markdown, {}, [])
  const push = state.push.bind(state)
  const collect = (): void => {
    const [first, inline] = state.tokens
    if (!first?.map) return
    const level = first.type === 'heading_open' ? Number(first.tag[1]) : 0
    const lines = level ? inline!.content.split('\n') : []
    blocks.push({
      offset: state.bMarks[first.map[0]]!,
      level,
      isParagraph: first.type === 'paragraph_open',
      title: lines.map(line => line.trim()).join(' '),
    })
  }
  state.push = (type, tag, nesting) => {
    if (state.level === 0) {
      collect()
      state.tokens.length = 0
    }
    return push(type, tag, nesting)
  }
  markdown.block.tokenize(state, 0, state.lineMax)
  collect()
  return blocks
}

/** The headings that stand outside every code fence, HTML block, list and quote. */
export function headingsOf(text: string): Heading[] {
  return outlineOf(text).flatMap(({ offset, level, title }) => (level > 0 ? [{ offset, level, title }] : []))
}

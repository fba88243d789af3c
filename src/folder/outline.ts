import MarkdownIt from 'markdown-it'

export interface Heading {
  /** The start of its first line. */
  offset: number
  level: number
  /** As written, on one line. */
  title: string
}

/** A paragraph, list, code fence or the like, that nothing encloses. Only a heading has a `level` above 0. */
export type Block = Heading

const markdown = new MarkdownIt({ html: true })

// The quote rule looks ahead to the next blank line, which is quadratic where there is none. So a long quote
// is read as several.
const QUOTE_LINES = 32
const quote = new MarkdownIt('zero').enable('blockquote').block.ruler.getRules('')[0]!
markdown.block.ruler.at(
  'blockquote',
  (state, start, end, silent) => quote(state, start, Math.min(end, start + QUOTE_LINES), silent),
  { alt: ['paragraph', 'reference', 'blockquote', 'list'] },
)

/** A text's top-level Markdown blocks. There is no inline pass, and no token outlives its block. */
export function blocksOf(text: string): Block[] {
  const blocks: Block[] = []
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
  return blocksOf(text).filter(block => block.level > 0)
}

/** The text of one input, after its BOM went and its line ends became LF. */
export interface Source {
  /** As shown to people: relative to the working directory, with forward slashes. */
  readonly file: string
  readonly text: string
  /** It may hold variable values, so no diagnostic quotes it. */
  readonly confidential?: boolean
}

/** A place in a source. Offsets count UTF-16 units; lines are worked out only for display. */
export interface Span {
  readonly source: Source
  readonly offset: number
  readonly length?: number
}

/** Lines and columns start at 1. A column counts UTF-16 units, as editors and SARIF do. */
export interface Position {
  file: string
  line: number
  column: number
}

const lineIndexes = new WeakMap<Source, number[]>()

function lineStarts(source: Source): number[] {
  let starts = lineIndexes.get(source)
  if (!starts) {
    starts = [0]
    for (let at = source.text.indexOf('\n'); at >= 0; at = source.text.indexOf('\n', at + 1))
      starts.push(at + 1)
    lineIndexes.set(source, starts)
  }
  return starts
}

export function positionOf({ source, offset }: Span): Position {
  const starts = lineStarts(source)
  let low = 0
  let high = starts.length - 1
  while (low < high) {
    const middle = (low + high + 1) >> 1
    if (starts[middle]! <= offset) low = middle
    else high = middle - 1
  }
  return { file: source.file, line: low + 1, column: offset - starts[low]! + 1 }
}

/** `file:line`, for a message that points at a second place. */
export function mention(span: Span): string {
  return `${span.source.file}:${positionOf(span).line}`
}

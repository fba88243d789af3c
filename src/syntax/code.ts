/** The lines of a text that are not blank, trimmed, with whether each belongs to a fenced code block. */
export function* linesOf(text: string): Generator<{ line: string; offset: number; fenced: boolean }> {
  let fence: string | undefined
  for (const { 0: match, index: offset } of text.matchAll(/\S[^\n]*/g)) {
    const line = match.trimEnd()
    const mark = /^(?:```+(?=[^`]*$)|~~~+)/.exec(line)?.[0]
    yield { line, offset, fenced: (fence ?? mark) !== undefined }
    if (fence === undefined) fence = mark
    else if (mark === line && mark.startsWith(fence)) fence = undefined
  }
}

/** A text with its code blocks and code spans blanked out. Offsets stay. */
export function withoutCode(text: string): string {
  let prose = ''
  for (const { line, offset, fenced } of linesOf(text)) {
    const blank = (code: string): string => ' '.repeat(code.length)
    prose += text.slice(prose.length, offset) + (fenced ? blank(line) : line.replace(/``?[^`]*``?/g, blank))
  }
  return prose
}

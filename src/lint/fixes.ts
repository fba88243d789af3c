import type { Diagnostic } from '../syntax/diagnostic.js'

const LINE_END = /\r\n?|\n/g

/** A fix that was made, with the offsets of its text in the result. */
export interface Applied {
  diagnostic: Diagnostic
  start: number
  end: number
}

/** Finds a line and a column in a file as it was saved, with its BOM and its own line ends. */
export function locatorIn(saved: string): (line?: number, column?: number) => number {
  const starts = [saved.startsWith('\ufeff') ? 1 : 0]
  for (const { 0: end, index } of saved.matchAll(LINE_END)) starts.push(index + end.length)
  return (line = 1, column = 1) => starts[line - 1]! + column - 1
}

/** `diagnostics` are one file's, in order. Of two that overlap, the second is left for another pass. */
export function applyFixes(
  saved: string,
  diagnostics: readonly Diagnostic[],
): { text: string; applied: Applied[] } {
  const offsetOf = locatorIn(saved)
  const applied: Applied[] = []
  let [text, done] = ['', 0]
  for (const diagnostic of diagnostics) {
    const { line, column, endLine, endColumn, fix } = diagnostic
    const [from, to] = [offsetOf(line, column), offsetOf(endLine, endColumn)]
    if (from < done) continue
    const ends = saved.slice(from, to).match(LINE_END) ?? []
    const start = (text += saved.slice(done, from)).length
    text += fix!.replace(/\n/g, () => ends.shift() ?? '\n')
    applied.push({ diagnostic, start, end: text.length })
    done = to
  }
  return { text: text + saved.slice(done), applied }
}

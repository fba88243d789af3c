import type { Diagnostic } from '../../syntax/diagnostic.js'
import { plural } from '../../syntax/numbers.js'
import { clip, finish, visible, widthOf, wrap, type Style } from '../terminal.js'

function frameLines({ frame, line, severity }: Diagnostic, { colors, width }: Style): string[] {
  if (!frame) return []
  const show = (from: number, to?: number): string =>
    visible(frame.text.slice(from, to).replaceAll('\t', '  '))
  const gutter = `  ${line} | `
  const room = Math.max(20, Math.min(width, 120) - gutter.length)
  const fault = clip(show(frame.start, frame.start + frame.length), room - 10)
  const rest = show(frame.start + frame.length)
  const before = clip(
    show(0, frame.start),
    room - widthOf(fault) - Math.min(widthOf(clip(rest, room)), 8),
    'end',
  )
  const after = clip(rest, room - widthOf(before + fault))
  const carets = (severity === 'error' ? colors.red : colors.yellow)('^'.repeat(Math.max(1, widthOf(fault))))
  return [
    colors.dim(gutter) + before + fault + after,
    colors.dim('| '.padStart(gutter.length)) + ' '.repeat(widthOf(before)) + carets,
  ]
}

/** A line for each related place and for the fix, unless the message gives it. Not yet escaped. */
export function notesOf({ message: said, related = [], fix }: Diagnostic): string[] {
  const notes = related
    .filter(({ file, line }) => !said.includes(`${file}:${line}`))
    .map(({ file, line, column, message }) => `${file}:${line}:${column}: ${message}`)
  if (fix === undefined || said.includes('Did you mean')) return notes
  return [...notes, fix === '' ? 'Fix: delete it.' : `Fix: ${fix}`]
}

/** Each problem with its place, a code frame and its message, and then a count. */
export function prettyDiagnostics(diagnostics: readonly Diagnostic[], style: Style): string {
  const { colors, width } = style
  const lines = diagnostics.flatMap(diagnostic => {
    const { file, line, column, severity, code, message } = diagnostic
    const place = file === undefined ? '' : `${colors.bold(`${visible(file)}:${line}:${column}`)}  `
    const level = (severity === 'error' ? colors.red : colors.yellow)(severity)
    return [
      `${place}${level}  ${colors.dim(code)}`,
      ...frameLines(diagnostic, style),
      ...[message, ...notesOf(diagnostic)].flatMap(text => wrap(visible(text), width, '  ')),
      '',
    ]
  })
  if (diagnostics.length <= 1) return finish(lines.slice(0, -1))
  const errors = diagnostics.filter(diagnostic => diagnostic.severity === 'error').length
  const counts = [
    errors && plural(errors, 'error'),
    diagnostics.length - errors && plural(diagnostics.length - errors, 'warning'),
  ]
  return finish([...lines, colors.bold(counts.filter(Boolean).join(', '))])
}

// Colours and problems. A `build` that has none to report never loads this.
import picocolors from 'picocolors'
import { hasErrors, type Diagnostic } from '../syntax/diagnostic.js'
import type { Reporter } from '../report/diagnostics/reporters.js'
import type { Style } from '../report/terminal.js'
import { hostingOf } from './hosting.js'
import { print, type Stream } from './streams.js'

export { print }

const USAGE_CODES = ['usage', 'unreadable-path', 'unwritable-path', 'unknown-revision']

export function styleOf(stream: Stream): Style {
  const { NO_COLOR, FORCE_COLOR, TERM, COLUMNS } = process.env
  const { isTTY, columns } = process[stream]
  const colored = !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : isTTY === true && TERM !== 'dumb')
  // Away from a terminal, a sentence stays on one line, where it can be searched for.
  const width = isTTY ? columns || 80 : Number(COLUMNS) || Infinity
  return { colors: picocolors.createColors(colored), width: Math.max(40, width) }
}

/** 0 when all is well, 1 for a problem in the input, 2 for wrong usage or a path that cannot be used. */
export function exitStatus(diagnostics: readonly Diagnostic[]): number {
  return diagnostics.some(({ code }) => USAGE_CODES.includes(code)) ? 2 : hasErrors(diagnostics) ? 1 : 0
}

export async function printDiagnostics(
  diagnostics: readonly Diagnostic[],
  reporter: Reporter = 'pretty',
  target: string = '.',
  stream: Stream = 'stderr',
): Promise<void> {
  if (diagnostics.length === 0 && stream === 'stderr') return
  const { formatDiagnostics } = await import('../report/diagnostics/format.js')
  await print(stream, await formatDiagnostics(diagnostics, reporter, styleOf(stream), hostingOf(target)))
}

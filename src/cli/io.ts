import { fstatSync, writeSync } from 'node:fs'
import picocolors from 'picocolors'
import { hasErrors, tidy, type Diagnostic } from '../core/diagnostic.js'
import type { Reporter } from '../report/reporters.js'
import type { Style } from '../report/terminal.js'

export type Stream = 'stdout' | 'stderr'
const USAGE_CODES = ['usage', 'unreadable-path', 'unwritable-path', 'unknown-revision']
const DESCRIPTORS = { stdout: 1, stderr: 2 }
/** The streams in use. Once one is, all its output goes through it, to keep the order. */
const opened = new Set<Stream>()

/** When the reader has gone, as `head` does, the process ends quietly. */
function writeFailed(stream: Stream, { code }: NodeJS.ErrnoException): never {
  if (code === 'EPIPE') process.exit()
  if (stream === 'stdout')
    process.stderr.write(`error  unwritable-path\n  Cannot write to stdout: ${code}.\n`)
  process.exit(2)
}

/** Setting up Node's stream takes a tenth of a small build, so a file or a pipe is told apart without it. */
export function isTerminal(stream: Stream): boolean {
  return fstatSync(DESCRIPTORS[stream]).isCharacterDevice() && process[stream].isTTY === true
}

/** Writes straight to the descriptor, and gives back what a full non-blocking pipe did not take. */
function writeDirectly(stream: Stream, bytes: Buffer): Buffer {
  let done = 0
  try {
    while (done < bytes.length) done += writeSync(DESCRIPTORS[stream], bytes, done)
  } catch (thrown) {
    const failure = thrown as NodeJS.ErrnoException
    if (failure.code !== 'EAGAIN') writeFailed(stream, failure)
  }
  return bytes.subarray(done)
}

/** Resolves once the text is written. */
export async function print(stream: Stream, text: string): Promise<void> {
  let bytes: Buffer = Buffer.from(text)
  if (!opened.has(stream) && !isTerminal(stream)) bytes = writeDirectly(stream, bytes)
  if (bytes.length === 0) return
  if (!opened.has(stream)) process[stream].on('error', failure => writeFailed(stream, failure))
  opened.add(stream)
  await new Promise<void>(resolve => process[stream].write(bytes, failure => failure || resolve()))
}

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
  stream: Stream = 'stderr',
): Promise<void> {
  if (diagnostics.length === 0 && stream === 'stderr') return
  const { formatDiagnostics } = await import('../report/diagnostics.js')
  await print(stream, formatDiagnostics(tidy(diagnostics), reporter, styleOf(stream)))
}

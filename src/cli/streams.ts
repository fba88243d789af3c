import { fstatSync, writeSync } from 'node:fs'

export type Stream = 'stdout' | 'stderr'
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
export async function write(stream: Stream, text: string): Promise<void> {
  let bytes: Buffer = Buffer.from(text)
  if (!opened.has(stream) && !isTerminal(stream)) bytes = writeDirectly(stream, bytes)
  if (bytes.length === 0) return
  if (!opened.has(stream)) process[stream].on('error', failure => writeFailed(stream, failure))
  opened.add(stream)
  await new Promise<void>(resolve => process[stream].write(bytes, failure => failure || resolve()))
}

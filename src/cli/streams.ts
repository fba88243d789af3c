import { endProgress } from './progress.js'

export type Stream = 'stdout' | 'stderr'

/** When the reader has gone, as `head` does, the process ends quietly. */
function writeFailed(stream: Stream, { code }: NodeJS.ErrnoException): never {
  if (code === 'EPIPE') process.exit()
  if (stream === 'stdout')
    process.stderr.write(`error  unwritable-path\n  Cannot write to stdout: ${code}.\n`)
  process.exit(2)
}

/** Resolves once the text is written. */
export async function print(stream: Stream, text: string, endsProgress: boolean = true): Promise<void> {
  if (text === '') return
  if (endsProgress) endProgress()
  await new Promise<void>(resolve => {
    process[stream].write(text, failure => (failure ? writeFailed(stream, failure) : resolve()))
  })
}

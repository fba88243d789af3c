// A status line on a terminal's stderr, for work that takes over a second. Most work is synchronous, so no timer
// could fire: the line is drawn when the work reports on itself. It never holds a user's text.
import { isatty } from 'node:tty'
import type { Reader } from '../host/reader.js'

const ERASE = '\r\x1b[K'
/** With the clock, a status this long fits 40 columns. */
const STATUS_LENGTH = 32

let line: { startedAt: number; dueAt: number; isShown?: boolean } | undefined

/** Says what is being done now. Cheap enough to call for each item. */
export function setStatus(text: string): void {
  const now = Date.now()
  if (!line || now < line.dueAt) return
  line = { ...line, dueAt: now + 100, isShown: true }
  process.stderr.write(
    `${ERASE}${text.slice(0, STATUS_LENGTH)} (${Math.floor((now - line.startedAt) / 1000)}s)`,
  )
}

/** Erases the line and keeps it away until the next `withProgress`. Call it before anything reaches the terminal. */
export function endProgress(): void {
  if (line?.isShown) process.stderr.write(ERASE)
  line = undefined
}

/** Runs `work`, with a status line from its first second until its first output. */
export async function withProgress<T>(work: () => Promise<T>): Promise<T> {
  if (process.env.TERM !== 'dumb' && isatty(2)) line = { startedAt: Date.now(), dueAt: Date.now() + 1000 }
  try {
    return await work()
  } finally {
    endProgress()
  }
}

/** The same reader, counting a folder's files in the status line. */
export function countingReads(reader: Reader): Reader {
  if (!line) return reader
  let [done, total] = [0, 0]
  return {
    list: directory => reader.list(directory),
    resolve: path => reader.resolve(path),
    prefetch(paths) {
      ;[done, total] = [0, paths.length]
      reader.prefetch?.(paths)
    },
    read(path) {
      if (done < total) setStatus(`Reading file ${++done} of ${total}`)
      return reader.read(path)
    },
  }
}

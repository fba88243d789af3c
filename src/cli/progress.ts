// A status line on a terminal's stderr, for work that takes over a second. Most work is synchronous, so no timer of
// this thread could fire: a second thread draws the line, from memory that both share. It never holds a user's text.
import { writeSync } from 'node:fs'
import type { Reader } from '../host/reader.js'
import { isTerminal } from './streams.js'

const STATES = { idle: 0, working: 1, drawing: 2, shown: 3 }
const ERASE = '\r\x1b[K'
/** With the spinner and the clock, a status this long fits 40 columns. */
const STATUS_BYTES = 30

interface Shared {
  /** One of `STATES`. Only the thread that moved it to `drawing` may write. */
  state: Int32Array
  startedAt: Float64Array
  /** ASCII, padded with spaces. */
  status: Uint8Array
}

let shared: Shared | undefined

/** The other thread's whole program. It goes there as text, so it can use nothing else from this file. */
function draw({ state, startedAt, status }: Shared, states: typeof STATES, erase: string): void {
  const fs = process.getBuiltinModule('node:fs')
  for (let frame = 0; ; frame++) {
    Atomics.wait(state, 0, states.idle)
    Atomics.wait(state, 0, Atomics.load(state, 0), 120)
    const now = Atomics.load(state, 0)
    const seconds = Math.floor((Date.now() - startedAt[0]!) / 1000)
    if (now === states.idle || seconds < 1 || Atomics.compareExchange(state, 0, now, states.drawing) !== now)
      continue
    try {
      fs.writeSync(
        2,
        `${erase}${'|/-\\'[frame % 4]} ${String.fromCharCode(...status).trimEnd()} (${seconds}s)`,
      )
    } finally {
      Atomics.store(state, 0, states.shown)
      Atomics.notify(state, 0)
    }
  }
}

function startThread(): Shared {
  const workerData: Shared = {
    state: new Int32Array(new SharedArrayBuffer(4)),
    startedAt: new Float64Array(new SharedArrayBuffer(8)),
    status: new Uint8Array(new SharedArrayBuffer(STATUS_BYTES)),
  }
  const { Worker } = process.getBuiltinModule('node:worker_threads')
  const data = "process.getBuiltinModule('node:worker_threads').workerData"
  const program = `(${draw})(${data}, ${JSON.stringify(STATES)}, ${JSON.stringify(ERASE)})`
  // A terminal that cannot be written to loses its status line, and the work goes on.
  new Worker(program, { eval: true, workerData, execArgv: [] }).on('error', () => {}).unref()
  return workerData
}

/** Says what is being done now. */
export function setStatus(text: string): void {
  shared?.status.set(Buffer.from(text.padEnd(STATUS_BYTES).slice(0, STATUS_BYTES), 'latin1'))
}

/** Erases the line and keeps it away until the next `withProgress`. Call it before anything reaches the terminal. */
export function endProgress(): void {
  while (shared) {
    Atomics.wait(shared.state, 0, STATES.drawing)
    const was = Atomics.load(shared.state, 0)
    if (was === STATES.drawing || Atomics.compareExchange(shared.state, 0, was, STATES.idle) !== was) continue
    if (was === STATES.shown) writeSync(2, ERASE)
    return
  }
}

/** Runs `work`, with a status line from its first second until its first output. */
export async function withProgress<T>(work: () => Promise<T>): Promise<T> {
  if (process.env.TERM === 'dumb' || !isTerminal('stderr')) return work()
  shared ??= startThread()
  setStatus('Working')
  shared.startedAt[0] = Date.now()
  Atomics.store(shared.state, 0, STATES.working)
  Atomics.notify(shared.state, 0)
  try {
    return await work()
  } finally {
    endProgress()
  }
}

/** The same reader, counting a folder's files in the status line. */
export function countingReads(reader: Reader): Reader {
  if (!shared) return reader
  let [done, total] = [0, 0]
  return {
    list: directory => reader.list(directory),
    resolve: path => reader.resolve(path),
    prefetch(paths) {
      ;[done, total] = [0, paths.length]
      reader.prefetch?.(paths)
    },
    read(path) {
      if (done < total) setStatus(++done < total ? `Reading file ${done} of ${total}` : 'Working')
      return reader.read(path)
    },
  }
}

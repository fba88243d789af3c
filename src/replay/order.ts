// The calls of all the logs, in the order in which they were made.
import { fileSize } from '../host/stream.js'
import { LogReader, type LoggedCall, type ReadOptions } from './read.js'
import { refuseSize, WHOLE_BYTES } from './records.js'

/** A call is put in its place if it is logged at most this late. */
const WINDOW = { calls: 2000, size: 8 * 1024 * 1024 }

interface Feed {
  calls: AsyncGenerator<LoggedCall>
  /** Absent until the log is opened. */
  next?: LoggedCall
  /** Of its next call or, if that has none, of the last that had one. */
  time: number
}

/** Puts an item behind all whose time is not later. */
function insert<T extends { time: number }>(sorted: T[], item: T): void {
  sorted.splice(sorted.findLastIndex(({ time }) => time <= item.time) + 1, 0, item)
}

/** A look at a file's first call lets it stay closed until its turn, so any number of logs can be merged. */
async function startOf(path: string, options: ReadOptions): Promise<number> {
  if (fileSize(path) === undefined) return 0
  for await (const { time } of new LogReader({ ...options, onRead: undefined }).read(path)) return time ?? 0
  return 0
}

async function* merged(paths: readonly string[], reader: LogReader): AsyncGenerator<LoggedCall> {
  const feeds: Feed[] = []
  for (const path of paths)
    insert(feeds, { calls: reader.read(path), time: await startOf(path, reader.options) })
  for (let feed; (feed = feeds.shift());) {
    if (feed.next) yield feed.next
    feed.next = (await feed.calls.next()).value
    if (!feed.next) continue
    const time = (feed.time = feed.next.time ?? feed.time)
    const place = feeds.findIndex(other => other.time >= time)
    feeds.splice(place < 0 ? feeds.length : place, 0, feed)
  }
}

/** Sorts within a window. A log that runs backwards, as some exports do, is held whole. */
export async function* inOrder(paths: readonly string[], reader: LogReader): AsyncGenerator<LoggedCall> {
  const window: { time: number; logged: LoggedCall }[] = []
  let [size, time, trend] = [0, 0, 0]
  let direction: 'forwards' | 'backwards' | undefined
  for await (const logged of paths.length === 1 ? reader.read(paths[0]!) : merged(paths, reader)) {
    if (!direction && time) trend += Math.sign((logged.time ?? time) - time)
    time = logged.time ?? time
    size += logged.size
    if (direction === 'forwards') insert(window, { time, logged })
    else window.push({ time, logged })
    const isFull = (): boolean => window.length > WINDOW.calls || size > WINDOW.size
    if (!direction && isFull()) {
      direction = trend < -window.length / 4 ? 'backwards' : 'forwards'
      if (direction === 'forwards') window.sort((a, b) => a.time - b.time)
    }
    if (direction === 'backwards' && size > WHOLE_BYTES)
      refuseSize('A log with its newest call first', WHOLE_BYTES, logged.at.file)
    while (direction === 'forwards' && isFull()) {
      const first = window.shift()!.logged
      size -= first.size
      yield first
    }
  }
  // Calls of the same second are then backwards too.
  if (direction ? direction === 'backwards' : trend < -window.length / 4) window.reverse()
  for (const { logged } of window.sort((a, b) => a.time - b.time)) yield logged
  yield* reader.batched()
}

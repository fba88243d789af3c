import { statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { watch, type FSWatcher } from 'chokidar'
import { TrackedReader, type InputChange } from './tracked-reader.js'

/** Loads through `reader`, which is how the watcher learns what the inputs are. `changes` is empty the first time. */
export type Load = (reader: TrackedReader, changes: InputChange[]) => Promise<void>

export interface InputWatcher {
  close(): Promise<void>
}

/** In ms, how long inputs must stay still. Only what looks like the middle of a save or a checkout has to wait. */
const SETTLE = { saved: 0, entries: 50, cut: 100, missing: 150, empty: 500 }
const BURST_SETTLE = 50
/** A folder that never goes quiet is still loaded this often. */
const LONGEST_WAIT = 2000
/** Some mounts send no events, so inputs are also checked on a timer that takes at most 2% of a core. */
const POLL = { least: 1000, perBusyMs: 50 }

/** The nearest directory that exists, and something that differs once another has taken its place. */
function identify(directory: string): [path: string, identity: string] {
  try {
    const { ino, birthtimeMs } = statSync(directory)
    return [directory, `${ino} ${birthtimeMs}`]
  } catch {
    return directory === dirname(directory) ? [directory, ''] : identify(dirname(directory))
  }
}

/** Events only say when to look: what changed is always found by looking at every input again. */
class Watcher implements InputWatcher {
  readonly #reader = new TrackedReader()
  readonly #pending = new Map<string, InputChange>()
  #touched = new Set<string>()
  #watched = new Map<string, string>()
  #events: FSWatcher | undefined
  #timer: NodeJS.Timeout | undefined
  #work: Promise<void> = Promise.resolve()
  #queued = false
  #closed = false
  #firstChange = 0
  #lastChange = 0

  constructor(private readonly load: Load) {}

  async start(): Promise<void> {
    await this.#reload([])
    this.#lookIn(0)
  }

  async close(): Promise<void> {
    this.#closed = true
    clearTimeout(this.#timer)
    await this.#work
    await this.#events?.close()
  }

  #lookIn(delay: number): void {
    if (this.#closed || this.#queued) return
    clearTimeout(this.#timer)
    this.#queued = delay === 0
    this.#timer = setTimeout(() => (this.#work = this.#work.then(() => this.#look())), delay)
  }

  async #look(): Promise<void> {
    this.#queued = false
    if (this.#closed) return
    const started = performance.now()
    const found = this.#reader.refresh(this.#touched)
    this.#touched = new Set()
    const now = performance.now()
    if (this.#pending.size === 0) this.#firstChange = now
    if (found.length > 0) this.#lastChange = now
    for (const change of found) this.#pending.set(change.path, change)

    const changes = [...this.#pending.values()]
    const settle = changes.reduce(
      (most, { state }) => Math.max(most, SETTLE[state]),
      changes.length > 1 ? BURST_SETTLE : 0,
    )
    const wait = Math.min(this.#lastChange + settle, this.#firstChange + LONGEST_WAIT) - now
    if (changes.length > 0 && wait > 0) return this.#lookIn(wait)
    this.#pending.clear()
    const resubscribed = changes.length > 0 ? await this.#reload(changes) : await this.#subscribe()
    // What happened while nothing was subscribed sent no event.
    this.#lookIn(resubscribed ? 0 : Math.max(POLL.least, (now - started) * POLL.perBusyMs))
  }

  async #reload(changes: InputChange[]): Promise<boolean> {
    await this.load(this.#reader, changes)
    this.#reader.sweep()
    return this.#subscribe()
  }

  /** Subscribes afresh when the directories to watch are not the ones being watched, and says whether it did. */
  async #subscribe(): Promise<boolean> {
    const wanted = new Map([...this.#reader.directories()].map(identify))
    const same =
      wanted.size === this.#watched.size && [...wanted].every(([path, id]) => this.#watched.get(path) === id)
    if (same || this.#closed) return false
    this.#watched = wanted
    await this.#events?.close()
    const ignored = (path: string): boolean => !wanted.has(join(path))
    const events = (this.#events = watch([...wanted.keys()], {
      depth: 0,
      ignoreInitial: true,
      atomic: false,
      ignored,
    }))
    events.on('raw', (_event, name, details) => {
      const { watchedPath = '' } = details as { watchedPath?: string }
      const path = join(watchedPath, name ?? '')
      if (!this.#reader.concerns(path) && !wanted.has(path)) return
      this.#touched.add(path)
      this.#lookIn(0)
    })
    // A directory that cannot be watched is still covered by the timer.
    events.on('error', () => {})
    await new Promise<void>(resolve => events.once('ready', resolve))
    return true
  }
}

/** Runs `load` now, and again whenever something that it read has changed. Only the first run may throw. */
export async function watchInputs(load: Load): Promise<InputWatcher> {
  const watcher = new Watcher(load)
  await watcher.start()
  return watcher
}

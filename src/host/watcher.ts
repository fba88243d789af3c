import { join, normalize } from 'node:path'
import { watch, type FSWatcher } from 'chokidar'
import type { InputChange, TrackedReader } from './tracked-reader.js'

/** In ms, how long inputs must stay still. Only what looks like the middle of a save or a checkout has to wait. */
const SETTLE = { saved: 0, entries: 50, cut: 100, missing: 150, empty: 500 }
const BURST_SETTLE = 50
/** A folder that never goes quiet is still loaded this often. */
const LONGEST_WAIT = 2000
/** Some mounts send no events, so inputs are also checked on a timer that takes at most 2% of a core. */
const POLL = { least: 1000, perBusyMs: 50 }

/** Tells of changes to whatever a reader has read. Events say when to look, and the reader says what changed. */
export class Watcher {
  readonly #pending = new Map<string, InputChange>()
  readonly #touched = new Set<string>()
  #directories = ''
  #events: FSWatcher | undefined
  #timer: NodeJS.Timeout | undefined
  #work: Promise<void> = Promise.resolve()
  #closed = false
  #firstChange = 0
  #lastChange = 0
  #lastEvent = -Infinity

  constructor(
    private readonly reader: TrackedReader,
    private readonly onChange: (changes: InputChange[]) => Promise<unknown>,
  ) {}

  start(): Promise<void> {
    return (this.#work = this.#subscribe().then(() => this.#lookIn(0)))
  }

  async close(): Promise<void> {
    this.#closed = true
    clearTimeout(this.#timer)
    await this.#work
    await this.#events?.close()
  }

  #lookIn(delay: number): void {
    clearTimeout(this.#timer)
    if (!this.#closed)
      this.#timer = setTimeout(() => (this.#work = this.#work.then(() => this.#look())), delay)
  }

  async #look(): Promise<void> {
    if (this.#closed) return
    const started = performance.now()
    const isFirstLook = this.#pending.size === 0
    const found = this.reader.refresh(this.#touched, isFirstLook)
    this.#touched.clear()
    const now = performance.now()
    if (isFirstLook) this.#firstChange = now
    if (found.length > 0) this.#lastChange = now
    for (const change of found) this.#pending.set(change.path, change)
    // A change that no event announced may mean that a watched directory was replaced.
    if (found.length > 0 && started - this.#lastEvent > POLL.least / 2) this.#directories = ''

    const changes = [...this.#pending.values()]
    // A look that crosses a save can see half of it, so any but the simplest is followed by one that finds nothing.
    const least = changes.length > 1 ? BURST_SETTLE : Number(found.length > (isFirstLook ? 1 : 0))
    const settle = changes.reduce((most, { state }) => Math.max(most, SETTLE[state]), least)
    const wait = Math.min(this.#lastChange + settle, this.#firstChange + LONGEST_WAIT) - now
    if (changes.length > 0 && wait > 0) return this.#lookIn(wait)
    this.#pending.clear()
    if (changes.length > 0) await this.onChange(changes)
    // What happened while nothing was subscribed sent no event.
    const isDue = (await this.#subscribe()) || this.#touched.size > 0
    this.#lookIn(isDue ? 0 : Math.max(POLL.least, (now - started) * POLL.perBusyMs))
  }

  #hear(path: string): void {
    this.#lastEvent = performance.now()
    if (this.#touched.size === 0) this.#lookIn(0)
    this.#touched.add(path)
  }

  /** Subscribes afresh when the directories to watch are not the ones being watched, and says whether it did. */
  async #subscribe(): Promise<boolean> {
    const directories = this.reader.directories()
    if (this.#closed || this.#directories === (this.#directories = [...directories].sort().join('\0')))
      return false
    await this.#events?.close()
    const ignored = (path: string): boolean =>
      !directories.has(normalize(path)) && !this.reader.concerns(normalize(path))
    const events = watch([...directories], { depth: 0, ignoreInitial: true, atomic: false, ignored })
    this.#events = events
      .on('all', (event, path) => {
        if (event.endsWith('Dir')) this.#directories = ''
        this.#hear(path)
      })
      // chokidar drops a file's changes for 50 ms after one, and among them may be the end of a save.
      .on('raw', (_event, name, details) => {
        const path = join((details as { watchedPath?: string }).watchedPath ?? '', name ?? '')
        if (this.reader.concerns(path)) this.#hear(path)
      })
    // What cannot be watched is still covered by the timer.
    await new Promise<void>(resolve => events.on('error', () => resolve()).once('ready', resolve))
    return true
  }
}

import { resolve } from 'node:path'
import { Buffers } from '../host/buffers.js'
import type { Reader } from '../host/reader.js'
import { TrackedReader, type InputChange } from '../host/tracked-reader.js'
import type { Watcher } from '../host/watcher.js'

/** Whatever is read through it is an input. `track` makes an input of a file that is read some other way. */
export type InputReader = Reader & Pick<TrackedReader, 'track'>

/** One load: the inputs that changed before it, and its result or what it threw. */
export type Update<T> = { changes: readonly InputChange[] } & (
  { ok: true; result: T } | { ok: false; error: unknown }
)

/**
 * The result of a load, kept up to date as its files or unsaved buffers change. Loads never overlap, and an
 * unchanged file is handed out as the same bytes, so that its parse is reused.
 */
export class Workspace<T> {
  /** The result of the last load that did not throw. */
  current: T | undefined
  readonly #disk = new TrackedReader()
  readonly #buffers = new Buffers(this.#disk)
  #watcher: Watcher | undefined
  #listener: ((update: Update<T>) => unknown) | undefined
  #work: Promise<unknown> = Promise.resolve()
  /** The load that has not begun, which further changes join. */
  #next: { changes: Map<string, InputChange>; update: Promise<Update<T>> } | undefined
  #closed = false

  constructor(private readonly load: (reader: InputReader, last: T | undefined) => T | Promise<T>) {}

  /** Loads what the files hold now. */
  reload(): Promise<Update<T>> {
    return this.#queue(this.#disk.refresh())
  }

  /** Lays an unsaved text over a file, or with `undefined` takes it away, and loads. */
  set(path: string, text: string | undefined): Promise<Update<T>> {
    this.#buffers.set(path, text)
    return this.#queue([{ path: resolve(path), state: 'saved' }])
  }

  /** After a first load: loads again whenever an input changes. `listener` hears of every load, and the next waits for it. */
  async watch(listener: (update: Update<T>) => unknown): Promise<void> {
    const { Watcher } = await import('../host/watcher.js')
    if (this.#closed) return
    this.#listener = listener
    this.#watcher = new Watcher(this.#disk, changes => this.#queue(changes))
    await this.#watcher.start()
  }

  async close(): Promise<void> {
    this.#closed = true
    await this.#watcher?.close()
    await this.#work
  }

  #queue(changes: readonly InputChange[]): Promise<Update<T>> {
    const next = (this.#next ??= { changes: new Map(), update: this.#work.then(() => this.#run()) })
    this.#work = Promise.allSettled([next.update])
    for (const change of changes) next.changes.set(change.path, change)
    return next.update
  }

  async #run(): Promise<Update<T>> {
    const changes = [...this.#next!.changes.values()]
    this.#next = undefined
    let update: Update<T>
    try {
      this.current = await this.load({ ...this.#buffers, track: this.#disk.track }, this.current)
      update = { changes, ok: true, result: this.current }
    } catch (error) {
      update = { changes, ok: false, error }
    }
    await this.#listener?.(update)
    this.#disk.sweep()
    return update
  }
}

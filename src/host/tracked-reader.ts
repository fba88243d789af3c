import { statSync, type Stats } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { PromptError } from '../syntax/diagnostic.js'
import { isSettingsLike, roleOf, skipReason } from './listing.js'
import { disk, type Reader } from './reader.js'

/** An input that differs from what was last seen. */
export interface InputChange {
  path: string
  /** `cut` is a file that is now only the start of what it was; `entries` is a folder that gained or lost one. */
  state: 'saved' | 'cut' | 'empty' | 'missing' | 'entries'
}

type Operation = 'list' | 'resolve' | 'read' | 'stamp'
type Entries = ReturnType<Reader['list']>

interface Observation {
  /** What the operation gave, or the `PromptError` that it threw. */
  result?: unknown
  /** Differs whenever a file does, bar two writes within one tick of the file system's clock. */
  stamp?: string
  used: boolean
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}

function stampOf(path: string): string {
  const stats = statOf(path)
  if (!stats?.isFile()) return stats ? 'special' : ''
  return `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`
}

function observe(operation: Operation, path: string, used: boolean): Observation {
  // Stamped first, so that a write during the read shows as a change next time.
  const stamp = operation === 'read' || operation === 'stamp' ? stampOf(path) : undefined
  try {
    return { result: operation === 'stamp' ? stamp : disk[operation](path), stamp, used }
  } catch (thrown) {
    if (thrown instanceof PromptError) return { result: thrown, stamp, used }
    throw thrown
  }
}

function isSame(a: unknown, b: unknown): boolean {
  if (Buffer.isBuffer(a) || Buffer.isBuffer(b)) return Buffer.isBuffer(a) && Buffer.isBuffer(b) && a.equals(b)
  return JSON.stringify(a) === JSON.stringify(b)
}

/** Judged by what was observed, since the file may have moved on. */
function stateOf(path: string, was: unknown, { result: is, stamp }: Observation): InputChange['state'] {
  if (is === undefined || stamp === '') return 'missing'
  if (!Buffer.isBuffer(is)) return arrival(path)
  const isCut = Buffer.isBuffer(was) && is.length < was.length && is.equals(was.subarray(0, is.length))
  return is.length === 0 ? 'empty' : isCut ? 'cut' : 'saved'
}

function arrival(path: string): InputChange['state'] {
  const stats = statOf(path)
  return !stats?.isFile() ? 'entries' : stats.size === 0 ? 'empty' : 'saved'
}

/** The entries that a load could depend on and `others` lacks; an editor's swap and backup files are none. */
function onlyIn(entries: Entries, others: Entries): Entries {
  const kinds = new Map(others.map(({ name, kind }) => [name, kind]))
  return entries.filter(
    ({ name, kind }) =>
      kinds.get(name) !== kind &&
      !skipReason(name) &&
      (kind !== 'file' || roleOf(name) || isSettingsLike(name)),
  )
}

/** Reads the disk once for each thing asked, and remembers it until `refresh` finds that it changed. */
export class TrackedReader implements Reader {
  readonly #seen: Record<Operation, Map<string, Observation>> = {
    list: new Map(),
    resolve: new Map(),
    read: new Map(),
    stamp: new Map(),
  }

  readonly list = this.#remembering<Entries>('list')
  readonly resolve = this.#remembering<ReturnType<Reader['resolve']>>('resolve')
  readonly read = this.#remembering<Uint8Array>('read')
  /** Makes an input of a file that is read some other way. */
  readonly track = this.#remembering<void>('stamp')

  #remembering<T>(operation: Operation): (path: string) => T {
    return path => {
      const observation = this.#seen[operation].getOrInsertComputed(path, () =>
        observe(operation, path, true),
      )
      observation.used = true
      if (observation.result instanceof PromptError) throw observation.result
      return observation.result as T
    }
  }

  /** Forgets what has not been asked for since the last call. */
  sweep(): void {
    for (const observations of Object.values(this.#seen)) {
      for (const [path, observation] of observations) {
        if (observation.used) observation.used = false
        else observations.delete(path)
      }
    }
  }

  /** The directories in which an input could change, appear or be replaced. */
  directories(): Set<string> {
    const paths = Object.values(this.#seen).flatMap(observations => [...observations.keys()])
    return new Set([...this.#seen.list.keys(), ...paths.map(dirname)])
  }

  /** Whether an event at this path could mean that an input changed. */
  concerns(path: string): boolean {
    if (Object.values(this.#seen).some(observations => observations.has(path))) return true
    return this.#seen.list.has(dirname(path)) && !skipReason(basename(path))
  }

  /**
   * Looks at the inputs again, and reads the files whose stamp changed or that an event `touched`. With `mayNarrow`, if
   * events name only files that were read, the other inputs are spared.
   */
  refresh(touched: ReadonlySet<string> = new Set(), mayNarrow: boolean = false): InputChange[] {
    const isNarrow = mayNarrow && touched.size > 0 && touched.isSubsetOf(this.#seen.read)
    const changes: InputChange[] = []
    for (const [operation, observations] of Object.entries(this.#seen)) {
      for (const [path, { result: was, stamp, used }] of observations) {
        if (isNarrow && !touched.has(path)) continue
        // A pipe cannot be read twice.
        if (stamp !== undefined && stamp === stampOf(path) && (stamp === 'special' || !touched.has(path)))
          continue
        const now = observe(operation as Operation, path, used)
        observations.set(path, now)
        if (Array.isArray(was) && Array.isArray(now.result)) {
          for (const { name } of onlyIn(now.result, was))
            changes.push({ path: join(path, name), state: arrival(join(path, name)) })
          for (const { name, kind } of onlyIn(was, now.result))
            changes.push({ path: join(path, name), state: kind === 'file' ? 'missing' : 'entries' })
          continue
        }
        if (isSame(was, now.result)) now.result = was
        if (now.result !== was || now.stamp !== stamp) changes.push({ path, state: stateOf(path, was, now) })
      }
    }
    return changes
  }
}

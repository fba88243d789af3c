import { statSync } from 'node:fs'
import { basename, dirname, sep } from 'node:path'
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
  result: unknown
  stamp: string
  used: boolean
}

/** Differs whenever a file does, bar two writes within one tick of the file system's clock. */
function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false })
    if (!stats?.isFile()) return stats ? 'special' : ''
    return `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`
  } catch {
    return ''
  }
}

function observe(operation: Operation, path: string): Observation {
  // Stamped first, so that a write during the read shows as a change next time.
  const stamp = operation === 'read' || operation === 'stamp' ? stampOf(path) : ''
  try {
    return { result: operation === 'stamp' ? undefined : disk[operation](path), stamp, used: true }
  } catch (thrown) {
    if (thrown instanceof PromptError) return { result: thrown, stamp, used: true }
    throw thrown
  }
}

function describe(result: unknown): string | undefined {
  return result instanceof PromptError ? result.message : JSON.stringify(result)
}

/** The entries that a load could depend on; an editor's swap and backup files are none. */
function relevant(result: unknown): Map<string, Entries[number]> {
  const entries = Array.isArray(result) ? (result as Entries) : []
  const matters = ({ name, kind }: Entries[number]): boolean =>
    !skipReason(name) && (kind !== 'file' || !!roleOf(name) || isSettingsLike(name))
  return new Map(entries.filter(matters).map(entry => [`${entry.kind} ${entry.name}`, entry]))
}

function entryChanges(directory: string, before: unknown, after: unknown): InputChange[] {
  const [old, now] = [relevant(before), relevant(after)]
  const changes: InputChange[] = []
  for (const [key, { name, kind }] of now) {
    if (old.has(key)) continue
    const path = directory + sep + name
    changes.push({ path, state: kind !== 'file' ? 'entries' : / 0 /.test(stampOf(path)) ? 'empty' : 'saved' })
  }
  for (const [key, { name, kind }] of old) {
    if (!now.has(key))
      changes.push({ path: directory + sep + name, state: kind === 'file' ? 'missing' : 'entries' })
  }
  const failed = before instanceof PromptError || after instanceof PromptError
  return failed && describe(before) !== describe(after)
    ? [...changes, { path: directory, state: 'entries' }]
    : changes
}

/** Reads the disk once for each thing asked, and remembers it until `refresh` finds that it changed. */
export class TrackedReader implements Reader {
  readonly #seen: Record<Operation, Map<string, Observation>> = {
    list: new Map(),
    resolve: new Map(),
    read: new Map(),
    stamp: new Map(),
  }

  #get<T>(operation: Operation, path: string): T {
    let observation = this.#seen[operation].get(path)
    if (!observation) this.#seen[operation].set(path, (observation = observe(operation, path)))
    observation.used = true
    if (observation.result instanceof PromptError) throw observation.result
    return observation.result as T
  }

  list(directory: string): Entries {
    return this.#get('list', directory)
  }

  resolve(path: string): ReturnType<Reader['resolve']> {
    return this.#get('resolve', path)
  }

  read(path: string): Uint8Array {
    return this.#get('read', path)
  }

  /** Makes an input of a file that is read some other way. */
  track(path: string): void {
    this.#get('stamp', path)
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
    const { list, resolve, read, stamp } = this.#seen
    const directories = new Set(list.keys())
    for (const observations of [list, resolve, read, stamp])
      for (const path of observations.keys()) directories.add(dirname(path))
    return directories
  }

  /** Whether an event at this path could mean that an input changed. */
  concerns(path: string): boolean {
    if (Object.values(this.#seen).some(observations => observations.has(path))) return true
    return this.#seen.list.has(dirname(path)) && !skipReason(basename(path))
  }

  /** Looks at everything again, and reads only the files whose stamp changed or that an event `touched`. */
  refresh(touched: ReadonlySet<string>): InputChange[] {
    const { list, resolve, read, stamp } = this.#seen
    const changes: InputChange[] = []
    const renew = (operation: Operation, path: string, old: Observation): Observation => {
      const now = { ...observe(operation, path), used: old.used }
      this.#seen[operation].set(path, now)
      return now
    }
    for (const [path, old] of list) {
      for (const change of entryChanges(path, old.result, renew('list', path, old).result))
        changes.push(change)
    }
    for (const [path, old] of resolve) {
      const { result } = renew('resolve', path, old)
      if (describe(result) === describe(old.result)) continue
      const file = stampOf(path)
      changes.push({
        path,
        state: !result ? 'missing' : file === 'special' ? 'entries' : / 0 /.test(file) ? 'empty' : 'saved',
      })
    }
    for (const [path, old] of stamp)
      if (renew('stamp', path, old).stamp !== old.stamp) changes.push({ path, state: 'saved' })
    for (const [path, old] of read) {
      const current = stampOf(path)
      // A pipe cannot be read twice.
      if (current === old.stamp && (current === 'special' || !touched.has(path))) continue
      const now = renew('read', path, old)
      const [was, is] = [old.result, now.result].map(result => (Buffer.isBuffer(result) ? result : undefined))
      const same = was && is ? was.equals(is) : !was && !is && describe(old.result) === describe(now.result)
      if (same) now.result = old.result
      if (same && now.stamp === old.stamp) continue
      const isCut = was && is && is.length < was.length && was.subarray(0, is.length).equals(is)
      changes.push({
        path,
        state: !now.stamp ? 'missing' : is?.length === 0 ? 'empty' : isCut ? 'cut' : 'saved',
      })
    }
    return changes
  }
}

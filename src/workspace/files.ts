import { basename, dirname, join, resolve } from 'node:path'
import { boundaryOf } from '../host/boundary.js'
import { SETTINGS_FILE, VARS_FILE, type ListedFile, type Root } from '../host/listing.js'
import { disk, displayPath, pathError, type Reader } from '../host/reader.js'
import { attempt, fail, note, type Diagnostic } from '../syntax/diagnostic.js'
import { JsonFile } from '../syntax/json-file.js'
import { LIMITS } from '../syntax/limits.js'
import type { Source } from '../syntax/source.js'
import { toSource } from '../syntax/text.js'

/** A file's parse is immutable, and lasts as long as the reader keeps handing out the same bytes. */
const parses = new WeakMap<Uint8Array, { file: string; result: unknown; problems: Diagnostic[] }>()

/** Reads the files of one folder, within the limit on their total size. */
export class FolderFiles {
  readonly realPaths = new Set<string>()
  #bytes = 0

  constructor(
    readonly root: Root,
    readonly problems: Diagnostic[],
  ) {}

  parse<T>(
    { path, real }: Omit<ListedFile, 'role'>,
    read: (source: Source, problems: Diagnostic[]) => T,
  ): T | undefined {
    this.realPaths.add(real)
    const bytes = attempt(this.problems, () => this.root.reader.read(real))
    if (!bytes) return undefined
    if ((this.#bytes += bytes.length) > LIMITS.totalBytes) {
      fail(
        'limit-exceeded',
        'The files of this folder come to over the limit of 256 MiB.',
        this.root.show(''),
      )
    }
    const file = this.root.show(path)
    let parsed = parses.get(bytes)
    if (parsed?.file !== file) {
      const problems: Diagnostic[] = []
      const confidential = path === SETTINGS_FILE || path === VARS_FILE
      parsed = {
        file,
        result: attempt(problems, () => read(toSource(bytes, file, confidential), problems)),
        problems,
      }
      // The disk never gives the same array twice, and weak entries slow the garbage collector.
      if (this.root.reader !== disk) parses.set(bytes, parsed)
    }
    note(this.problems, parsed.problems)
    return parsed.result as T | undefined
  }

  /** One of the optional JSON files at the top of the folder. */
  parseTop<T>(path: string, read: (json: JsonFile, problems: Diagnostic[]) => T): T | undefined {
    const { reader, boundary, real, show } = this.root
    return attempt(this.problems, () => {
      const found = reader.resolve(join(real, path))
      if (!found) return undefined
      boundary(found.path, 'This symlink', show(path))
      if (found.kind !== 'file')
        fail('unreadable-path', `Cannot read ${show(path)}: it is not a regular file.`)
      return this.parse({ path, real: found.path }, (source, problems) =>
        read(new JsonFile(source), problems),
      )
    })
  }
}

/** Checks that `path` exists and stays in the project. `lone` is set when it is a file. */
export function openRoot(path: string, reader: Reader): { root: Root; lone?: ListedFile } {
  const absolute = resolve(path)
  const found = reader.resolve(absolute)
  if (!found) throw pathError('read', absolute, { code: 'ENOENT' })
  const isLone = found.kind !== 'directory'
  const folder = isLone ? dirname(absolute) : absolute
  const boundary = boundaryOf(folder)
  // A pipe, as from the shell's <(…), is the caller's own doing and lies nowhere.
  if (found.path !== absolute) boundary(found.path, 'This symlink', displayPath(absolute))
  const shown = displayPath(folder)
  const show = (inner: string): string => (inner === '' ? shown : shown === '.' ? inner : `${shown}/${inner}`)
  const root = { reader, boundary, real: isLone ? dirname(found.path) : found.path, show }
  return { root, lone: isLone ? { path: basename(absolute), real: found.path, role: 'section' } : undefined }
}

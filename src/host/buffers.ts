import { basename, dirname, resolve } from 'node:path'
import { attempt } from '../syntax/diagnostic.js'
import { LIMITS } from '../syntax/limits.js'
import { refuseLargeFile, type Reader } from './reader.js'
import { realLocation } from './write-files.js'

/** Where a file is or, once saved, will be. */
const realPath = (path: string): string => attempt([], () => realLocation(path)) ?? path

/** Unsaved texts, laid over another reader. One may be a new file in a directory that exists. */
export class Buffers implements Reader {
  readonly #texts = new Map<string, Buffer>()

  constructor(private readonly below: Reader) {}

  set(path: string, text: string | undefined): void {
    const real = realPath(resolve(path))
    if (text === undefined) this.#texts.delete(real)
    else this.#texts.set(real, Buffer.from(text))
  }

  readonly list: Reader['list'] = directory => {
    const entries = this.below.list(directory)
    const names = [...this.#texts.keys()]
      .filter(path => dirname(path) === directory)
      .map(path => basename(path))
    const unsaved = names.filter(name => !entries.some(entry => entry.name === name))
    return [...entries, ...unsaved.map(name => ({ name, kind: 'file' as const }))]
  }

  readonly resolve: Reader['resolve'] = path => {
    const found = this.below.resolve(path)
    if (found || this.#texts.size === 0) return found
    const real = realPath(path)
    return this.#texts.has(real) ? { path: real, kind: 'file' } : undefined
  }

  readonly read: Reader['read'] = path => {
    const bytes = this.#texts.get(path)
    return bytes && bytes.length > LIMITS.fileBytes ? refuseLargeFile(path) : (bytes ?? this.below.read(path))
  }
}

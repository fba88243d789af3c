import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  type Stats,
} from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { fail } from '../syntax/diagnostic.js'
import { disk, displayPath, MOST_LINKS, pathError, refuseLinkLoop } from './reader.js'

export interface OutputFile {
  /** Absolute. */
  path: string
  text: string
  /** A line that every output of its kind has, which tells one from a file that someone wrote. */
  header?: string
}

/** Names for a descriptor that is already open. Replacing the file behind one would lose what it holds. */
const DESCRIPTOR = /^\/(?:dev\/std(out|err)|(?:dev|proc\/self)\/fd\/(\d+))$/
const SIGNALS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 }

/** Node runs a signal's handler only between turns, so with one installed a synchronous write always finishes. */
export function deferSignals(): void {
  for (const [signal, status] of Object.entries(SIGNALS))
    if (process.listenerCount(signal) === 0) process.on(signal, () => process.exit(status))
}

/** Where a write to `path` would land, once links are followed, even to something that does not exist yet. */
export function realLocation(path: string, links: number = 0): string {
  const found = disk.resolve(path)
  if (found) return found.path
  const folder = realLocation(dirname(path), links)
  const real = join(folder, basename(path))
  let target: string
  try {
    target = readlinkSync(real)
  } catch {
    // It is no link. If it cannot be written either, the write says why.
    return real
  }
  // The system reports no loop that passes through a missing folder, as in "missing/../self".
  return links < MOST_LINKS ? realLocation(resolve(folder, target), links + 1) : refuseLinkLoop(path)
}

/** Up to the top of its work tree, whether a path is `.git` or lies in a repository's data, under any name. */
function isGitData(path: string): boolean {
  const has = (name: string): boolean => existsSync(join(path, name))
  if (basename(path).toLowerCase() === '.git' || ['HEAD', 'objects', 'refs'].every(has)) return true
  return path !== dirname(path) && !has('.git') && isGitData(dirname(path))
}

export function refuseGitFolder(path: string): void {
  if (isGitData(path) || isGitData(realLocation(path)))
    fail('unwritable-path', `${displayPath(path)} is in git's own folder. Write somewhere else.`)
}

/** A hidden name in the same folder as `real`, from which a rename is atomic. */
export function temporaryBeside(real: string): string {
  return join(dirname(real), `.dsh-prompt-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`)
}

/** Gives a replacement the mode of the original and, where this process may, its owner. */
function inherit(path: string, { mode, uid, gid }: Stats): void {
  if (process.getuid?.() === 0) chownSync(path, uid, gid)
  chmodSync(path, mode)
}

/** A regular file's bytes, if there is one. Unlike an input, it may be of any size. */
export function currentBytes(path: string): Buffer | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path) : undefined
  } catch (cause) {
    throw pathError('read', path, cause)
  }
}

/** What to write straight to, when `path` is no file that could be replaced. A folder then fails with the right reason. */
function streamAt(path: string, existing: Stats | undefined): string | number | undefined {
  if (existing && !existing.isFile()) return path
  const [, name, number] = DESCRIPTOR.exec(path) ?? []
  return name ? (name === 'out' ? 1 : 2) : number === undefined ? undefined : Number(number)
}

/** Whether a regular file is there, which a write would replace and not add to. */
export function isReplaceable(path: string): boolean {
  return !DESCRIPTOR.test(path) && disk.resolve(path)?.kind === 'file'
}

/**
 * Writes the files that differ. All are staged beside their places before any is renamed into place, so a full
 * disk or a kill leaves none half-written. write-file-atomic and atomically both put a short write in place.
 */
export function writeFiles(files: readonly OutputFile[]): void {
  const staged: { temporary: string; real: string }[] = []
  let current = ''
  try {
    for (const { path, text } of files) {
      current = path
      const existing = statSync(path, { throwIfNoEntry: false })
      const stream = streamAt(path, existing)
      if (stream !== undefined) {
        writeFileSync(stream, text)
        continue
      }
      if (currentBytes(path)?.equals(Buffer.from(text))) continue
      deferSignals()
      const real = realLocation(path)
      if (existing) accessSync(real, constants.W_OK)
      mkdirSync(dirname(real), { recursive: true })
      const temporary = temporaryBeside(real)
      staged.push({ temporary, real })
      writeFileSync(temporary, text, { flag: 'wx', flush: true, mode: existing?.mode })
      if (existing) inherit(temporary, existing)
    }
    // One output's folder may have taken another's name.
    for (const { real } of staged)
      if (disk.resolve(real)?.kind === 'directory') throw pathError('write', real, { code: 'EISDIR' })
    for (const { temporary, real } of staged) renameSync(temporary, (current = real))
  } catch (cause) {
    for (const { temporary } of staged) rmSync(temporary, { force: true })
    throw pathError('write', current, cause)
  }
}

import { closeSync, fstatSync, openSync, readdirSync, readSync, realpathSync, statSync } from 'node:fs'
import { relative, sep } from 'node:path'
import { error, fail, PromptError } from '../syntax/diagnostic.js'
import { LIMITS } from '../syntax/limits.js'

export type EntryKind = 'file' | 'directory' | 'link' | 'other'

/**
 * All that loading needs of a file system, so that the disk and a git revision read alike. Paths are absolute.
 * A failure is a `PromptError`.
 */
export interface Reader {
  list(directory: string): { name: string; kind: EntryKind }[]
  /** Follows links. Undefined when nothing is there. */
  resolve(path: string): { path: string; kind: EntryKind } | undefined
  /** Gives the same array again only if the file is unchanged, which lets its parse be reused. */
  read(path: string): Uint8Array
  /** A hint that these files are about to be read. */
  prefetch?(paths: readonly string[]): void
}

/** A path as reports show it: from the working directory, with forward slashes. */
export function displayPath(path: string): string {
  return relative('', path).replaceAll(sep, '/') || '.'
}

export function isInside(path: string, directory: string): boolean {
  return path === directory || path.startsWith(directory.endsWith(sep) ? directory : directory + sep)
}

export function refuseLargeFile(path: string): never {
  return fail('limit-exceeded', 'This file is over the limit of 16 MiB. Split it.', displayPath(path))
}

export const MOST_LINKS = 40

export function refuseLinkLoop(path: string): never {
  return fail('symlink-loop', 'This symlink leads round in a loop. Remove it.', displayPath(path))
}

const REASONS: Record<string, string> = {
  ENOENT: 'it does not exist',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  EISDIR: 'it is a folder',
  ENOTDIR: 'part of its path is not a folder',
  EEXIST: 'part of its path is not a folder',
  ENAMETOOLONG: 'its name is too long',
  ENOSPC: 'the disk is full',
  EROFS: 'the file system is read-only',
}

/** A failed system call as a `PromptError`. */
export function pathError(verb: 'read' | 'write', path: string, cause: unknown): PromptError {
  if (cause instanceof PromptError) return cause
  const { code = '', message } = cause as NodeJS.ErrnoException
  const text = `Cannot ${verb} ${displayPath(path)}: ${REASONS[code] ?? (code || message)}.`
  return new PromptError([error(verb === 'read' ? 'unreadable-path' : 'unwritable-path', text)], { cause })
}

function kindOf(entry: { isFile(): boolean; isDirectory(): boolean; isSymbolicLink(): boolean }): EntryKind {
  if (entry.isFile()) return 'file'
  return entry.isDirectory() ? 'directory' : entry.isSymbolicLink() ? 'link' : 'other'
}

/** Most files fit, so one is read without first asking its size. */
const scratch = Buffer.allocUnsafeSlow(64 * 1024)

/** Reads to the end, but never past the limit: a pipe or a device has no size to check first. */
function readDescriptor(descriptor: number, path: string): Uint8Array {
  let buffer = scratch
  let length = 0
  for (let count; (count = readSync(descriptor, buffer, length, buffer.length - length, null)) > 0;) {
    length += count
    if (length < buffer.length && length <= LIMITS.fileBytes) continue
    const { size } = fstatSync(descriptor)
    if (Math.max(size, length) > LIMITS.fileBytes) refuseLargeFile(path)
    buffer = Buffer.concat([buffer], size >= length ? size + 1 : length * 2)
  }
  if (buffer !== scratch) return buffer.subarray(0, length)
  const bytes = Buffer.allocUnsafe(length)
  scratch.copy(bytes, 0, 0, length)
  return bytes
}

export const disk: Reader = {
  list(directory) {
    try {
      return readdirSync(directory, { withFileTypes: true }).map(entry => ({
        name: entry.name,
        kind: kindOf(entry),
      }))
    } catch (cause) {
      throw pathError('read', directory, cause)
    }
  },

  resolve(path) {
    try {
      const stats = statSync(path, { throwIfNoEntry: false })
      return stats && { path: stats.isFIFO() ? path : realpathSync.native(path), kind: kindOf(stats) }
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException
      if (code === 'ELOOP') refuseLinkLoop(path)
      if (code === 'ENOTDIR' || code === 'ENOENT' || code === 'ENAMETOOLONG') return undefined
      throw pathError('read', path, cause)
    }
  },

  read(path) {
    let descriptor: number | undefined
    try {
      descriptor = openSync(path, 'r')
      return readDescriptor(descriptor, path)
    } catch (cause) {
      throw pathError('read', path, cause)
    } finally {
      if (descriptor !== undefined) closeSync(descriptor)
    }
  },
}

import {
  accessSync,
  chmodSync,
  constants,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { disk, pathError } from '../folder/reader.js'
import { endProgress } from './progress.js'

export interface OutputFile {
  /** Absolute. */
  path: string
  text: string
}

/** Where a write to `path` would land, once links in the part of it that exists are followed. */
export function realLocation(path: string): string {
  return disk.resolve(path)?.path ?? join(realLocation(dirname(path)), basename(path))
}

/** A hidden name in the same folder as `real`, from which a rename is atomic. */
export function temporaryBeside(real: string): string {
  return join(dirname(real), `.dsh-prompt-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`)
}

/** A regular file's bytes, if there is one. Unlike an input, it may be of any size. */
export function currentBytes(path: string): Buffer | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path) : undefined
  } catch (cause) {
    throw pathError('read', path, cause)
  }
}

/**
 * Writes the files that differ, and returns them. All are staged beside their places before any is renamed
 * into place, so a full disk or a kill leaves none half-written.
 */
export function writeFiles(files: readonly OutputFile[]): OutputFile[] {
  const changed = files.filter(({ path, text }) => !currentBytes(path)?.equals(Buffer.from(text)))
  const staged: { temporary: string; real: string }[] = []
  let current = ''
  try {
    for (const { path, text } of changed) {
      current = path
      const existing = statSync(path, { throwIfNoEntry: false })
      // A device or a pipe cannot be replaced, and a folder fails here with the right reason.
      if (existing && !existing.isFile()) {
        endProgress()
        writeFileSync(path, text)
        continue
      }
      const real = realLocation(path)
      if (existing) accessSync(real, constants.W_OK)
      mkdirSync(dirname(real), { recursive: true })
      const temporary = temporaryBeside(real)
      staged.push({ temporary, real })
      writeFileSync(temporary, text, { flag: 'wx', flush: true, mode: existing?.mode })
      if (existing) chmodSync(temporary, existing.mode)
    }
    for (const { temporary, real } of staged) renameSync(temporary, (current = real))
  } catch (cause) {
    for (const { temporary } of staged) rmSync(temporary, { force: true })
    throw pathError('write', current, cause)
  }
  return changed
}

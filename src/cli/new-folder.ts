import {
  chmodSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
  type Stats,
} from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { fail } from '../core/diagnostic.js'
import { displayPath, pathError } from '../folder/reader.js'
import { visible } from '../report/terminal.js'
import { realLocation, temporaryBeside, writeFiles } from './write-files.js'

/** One rename makes the whole folder appear. */
function stageAndRename(real: string, files: ReadonlyMap<string, string>, existing: Stats | undefined): void {
  mkdirSync(dirname(real), { recursive: true })
  const staged = temporaryBeside(real)
  mkdirSync(staged)
  try {
    for (const [name, text] of files) writeFileSync(join(staged, name), text, { flag: 'wx' })
    if (existing) {
      chmodSync(staged, existing.mode)
      rmdirSync(real)
    }
    renameSync(staged, real)
  } finally {
    rmSync(staged, { recursive: true, force: true })
  }
}

/** Writes a flat folder at a path where there is nothing, or a folder with only hidden files such as `.git`. */
export function writeNewFolder(path: string, files: ReadonlyMap<string, string>): void {
  const real = realLocation(resolve(path))
  try {
    const existing = statSync(real, { throwIfNoEntry: false })
    const names = existing?.isDirectory() ? readdirSync(real) : []
    if (existing && (!existing.isDirectory() || names.some(name => name[0] !== '.'))) {
      const state = existing.isDirectory() ? 'is not empty' : 'is a file'
      fail(
        'unwritable-path',
        `${displayPath(resolve(path))} ${state}, and nothing is overwritten. Name a new folder.`,
      )
    }
    // A folder that holds something, that a shell stands in or that is a mount point cannot be swapped for another.
    const mustStay =
      existing &&
      (names.length > 0 || real === realLocation(resolve()) || existing.dev !== statSync(dirname(real)).dev)
    if (mustStay) writeFiles([...files].map(([name, text]) => ({ path: join(real, name), text })))
    else stageAndRename(real, files, existing)
  } catch (cause) {
    throw pathError('write', resolve(path), cause)
  }
}

/** A path as one word of a command that is shown to be copied. */
export function shellWord(path: string): string {
  const shown = visible(displayPath(resolve(path))).replace(/^-/, './-')
  return /^[\p{L}\p{N}_./-]+$/u.test(shown) ? shown : `'${shown.replaceAll("'", `'\\''`)}'`
}

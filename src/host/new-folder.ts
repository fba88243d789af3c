import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { fail } from '../syntax/diagnostic.js'
import { displayPath, pathError } from './reader.js'
import { deferSignals, realLocation, refuseGitFolder, temporaryBeside } from './write-files.js'

type TextsByName = ReadonlyMap<string, string>

/** One name for every run, so that making it is also a lock. */
const STAGE_INSIDE = '.dsh-prompt-new.tmp'

function refuse(path: string, state: string): never {
  return fail(
    'unwritable-path',
    `${displayPath(path)} ${state}, and nothing is overwritten. Name a new folder.`,
  )
}

function checkEmpty(real: string): void {
  if (readdirSync(real).some(name => name[0] !== '.')) refuse(real, 'is not empty')
}

/** Writes the files to the new folder `stage`, for `publish` to move into place. */
function withStaged(stage: string, files: TextsByName, publish: () => void): void {
  mkdirSync(stage)
  try {
    for (const [name, text] of files) writeFileSync(join(stage, name), text, { flag: 'wx' })
    publish()
  } finally {
    rmSync(stage, { recursive: true, force: true })
  }
}

/** One rename makes the whole folder appear. */
function writeBeside(real: string, files: TextsByName): void {
  mkdirSync(dirname(real), { recursive: true })
  const stage = temporaryBeside(real)
  withStaged(stage, files, () => renameSync(stage, real))
}

function writeInside(real: string, files: TextsByName): void {
  checkEmpty(real)
  const stage = join(real, STAGE_INSIDE)
  try {
    withStaged(stage, files, () => {
      checkEmpty(real)
      for (const name of files.keys()) renameSync(join(stage, name), join(real, name))
    })
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'EEXIST') throw cause
    fail('unwritable-path', `Another run is writing there. If none is, delete ${displayPath(stage)}.`)
  }
}

/** Writes a flat folder at a path where there is nothing, or a folder with only hidden files such as `.git`. */
export function writeNewFolder(path: string, files: TextsByName): void {
  refuseGitFolder(resolve(path))
  deferSignals()
  try {
    const real = realLocation(resolve(path))
    const existing = statSync(real, { throwIfNoEntry: false })
    if (existing && !existing.isDirectory()) refuse(real, 'is a file')
    if (existing) writeInside(real, files)
    else writeBeside(real, files)
  } catch (cause) {
    throw pathError('write', resolve(path), cause)
  }
}

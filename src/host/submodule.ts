import { dirname, join } from 'node:path'
import { fail } from '../syntax/diagnostic.js'
import { repositoryOf } from './boundary.js'
import { gitlinksIn } from './git.js'
import type { Reader } from './reader.js'

const PATH_LINE = /^[ \t]*path[ \t]*=(.*)/gm

/** An archive has `.gitmodules` too, but no `.git`. */
function isDeclared(reader: Reader, directory: string): boolean {
  const repository = repositoryOf(directory)
  for (let top = directory; top !== repository && top !== dirname(top);) {
    top = dirname(top)
    const found = reader.resolve(join(top, '.gitmodules'))
    if (found?.kind !== 'file') continue
    for (const [, path] of new TextDecoder().decode(reader.read(found.path)).matchAll(PATH_LINE))
      if (join(top, path!.trim().replaceAll('"', ''), '.') === directory) return true
  }
  return false
}

/** Gives a check that throws if an empty directory in `folder` stands for another repository. */
export function submoduleCheck(reader: Reader, folder: string): (directory: string, shown: string) => void {
  // A repository that was only added with "git add" has no entry in `.gitmodules`.
  let gitlinks: Set<string> | undefined
  return (directory, shown) => {
    const cure = isDeclared(reader, directory)
      ? 'Run "git submodule update --init --recursive"'
      : (gitlinks ??= new Set(gitlinksIn(folder))).has(directory) &&
        'It has no entry in .gitmodules: clone it here'
    const fault = 'This submodule is not checked out, so its files would be left out.'
    if (cure) fail('submodule', `${fault} ${cure}, or list it under "ignore".`, shown)
  }
}

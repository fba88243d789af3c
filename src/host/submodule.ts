import { dirname, join } from 'node:path'
import { fail } from '../syntax/diagnostic.js'
import { repositoryOf } from './boundary.js'
import type { Reader } from './reader.js'

const PATH_LINE = /^[ \t]*path[ \t]*=(.*)/gm

/** Throws if an empty directory stands for a submodule. An archive has `.gitmodules` too, but no `.git`. */
export function refuseEmptySubmodule(reader: Reader, directory: string, shown: string): void {
  const repository = repositoryOf(directory)
  for (let top = directory; top !== repository && top !== dirname(top);) {
    top = dirname(top)
    const found = reader.resolve(join(top, '.gitmodules'))
    if (found?.kind !== 'file') continue
    for (const [, path] of new TextDecoder().decode(reader.read(found.path)).matchAll(PATH_LINE)) {
      if (join(top, path!.trim().replaceAll('"', ''), '.') !== directory) continue
      const cure = 'Run "git submodule update --init --recursive", or list it under "ignore".'
      fail('submodule', `This submodule is not checked out, so its files would be left out. ${cure}`, shown)
    }
  }
}

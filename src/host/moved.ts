import { existsSync } from 'node:fs'
import { basename, dirname, extname, sep } from 'node:path'
import { repositoryOf } from './boundary.js'
import { filesAt } from './git.js'
import { SECTION_EXTENSION, SETTINGS_FILE } from './listing.js'
import { disk, isInside } from './reader.js'

/** Where a target may have been. It is sure when most of the files that left there are now in the target. */
export interface FormerPlace {
  path: string
  isSure: boolean
}

const isOnlyOurs = (file: string): boolean => basename(file) === SETTINGS_FILE || file.endsWith('.tools.json')

function formerFile(path: string, files: readonly string[]): FormerPlace | undefined {
  const gone = files.filter(file => extname(file) === extname(path) && !existsSync(file))
  const namesakes = gone.filter(file => basename(file) === basename(path))
  const former = namesakes[0] ?? gone[0]
  return former ? { path: former, isSure: namesakes.length === 1 } : undefined
}

function formerFolder(path: string, files: readonly string[]): FormerPlace | undefined {
  const top = repositoryOf(path)!
  const folders = new Map<string, { all: number; gone: number; moved: number; isMarked: boolean }>()
  for (const file of files) {
    const isGone = !existsSync(file)
    for (let folder = dirname(file); folder !== top && isInside(folder, top); folder = dirname(folder)) {
      const count = folders.get(folder) ?? { all: 0, gone: 0, moved: 0, isMarked: false }
      folders.set(folder, count)
      count.all++
      if (isGone) count.gone++
      if (isGone && existsSync(path + file.slice(folder.length))) count.moved++
      count.isMarked ||= folder.endsWith(`${sep}prompts`) || (folder === dirname(file) && isOnlyOurs(file))
    }
  }
  const matches = [...folders].filter(([, { all, moved }]) => moved * 2 > all)
  // Any folder of Markdown can be a prompt, so one that has vanished may have been this one.
  const [former] =
    matches[0] ?? [...folders].find(([, each]) => each.isMarked || each.gone === each.all) ?? []
  return former ? { path: former, isSure: matches.length === 1 } : undefined
}

/** Looks in a revision for a target that is not at `path` there. Git's own search misses files that are not yet added. */
export function formerPlace(revision: string, path: string): FormerPlace | undefined {
  const files = filesAt(revision, path)
  if (disk.resolve(path)?.kind !== 'directory') return formerFile(path, files)
  return formerFolder(
    path,
    files.filter(file => SECTION_EXTENSION.test(file) || isOnlyOurs(file)),
  )
}

import { existsSync } from 'node:fs'
import { dirname, join, resolve, sep } from 'node:path'
import { fail } from '../syntax/diagnostic.js'
import type { Span } from '../syntax/source.js'
import { disk, isInside } from './reader.js'

/** The top of the git work tree that holds `path`. */
export function repositoryOf(path: string): string | undefined {
  for (let directory = path; ; directory = dirname(directory)) {
    if (existsSync(join(directory, '.git'))) return directory
    if (directory === dirname(directory)) return undefined
  }
}

/** Throws unless a real path is one that the folder may reach. */
export type Boundary = (realPath: string, subject: string, at: Span | string) => void

/**
 * A folder may reach its git repository or, outside one, the working directory and itself.
 * It never reaches `.git`, where CI systems keep credentials.
 */
export function boundaryOf(folder: string): Boundary {
  // The working directory's repository comes first, so that a link in it cannot bring a repository of its own.
  const here = repositoryOf(resolve())
  const repository = here && isInside(folder, here) ? here : repositoryOf(folder)
  const roots = (repository ? [repository] : [resolve(), folder]).map(
    root => disk.resolve(root)?.path ?? root,
  )
  return (realPath, subject, at) => {
    const root = roots.find(each => isInside(realPath, each))
    if (root && !realPath.slice(root.length).toLowerCase().split(sep).includes('.git')) return
    const outside = repository ? 'out of the git repository' : 'out of the working directory'
    const cure = `Copy it into the project${root || repository ? '' : ', or run this from a folder that holds both'}.`
    fail(
      'outside-project',
      `${subject} leads ${root ? 'into .git' : outside}, so it is not followed. ${cure}`,
      at,
    )
  }
}

import { dirname, join } from 'node:path'
import { attempt, type Diagnostic } from '../syntax/diagnostic.js'
import { repositoryOf, type Boundary } from './boundary.js'
import { runGit } from './git.js'
import { disk, displayPath, isInside } from './reader.js'

/** Paths lead from the folder that is searched, with forward slashes, and a directory's ends in one. */
export interface Search {
  wants(path: string): boolean
  /** What is looked at even if git ignores it, through links too, and in the repository's folders further up. */
  insists(path: string): boolean
  boundary: Boundary
}

/** The files and whole directories below `top` that git ignores. Outside a repository there are none. */
function ignoredIn(top: string): Set<string> {
  const args = '-c core.fsmonitor=false ls-files -z --others --ignored --exclude-standard --directory'
  const listed = repositoryOf(top) ? attempt([], () => runGit(top, args.split(' '))) : undefined
  return new Set(listed?.ok ? listed.stdout.toString().split('\0') : [])
}

/** The wanted files of the project at the real path `top`, less `node_modules` and repositories within it. */
export function findInProject(
  top: string,
  { wants, insists, boundary }: Search,
  problems: Diagnostic[],
): string[] {
  const found: string[] = []
  const ignored = ignoredIn(top)
  const visit = (home: string, inner: string, real: string, links: readonly string[]): void => {
    const entries = attempt(problems, () => disk.list(real)) ?? []
    if (inner !== '' && !insists(inner) && entries.some(({ name }) => name === '.git')) return
    for (const { name, kind } of entries) {
      const [file, folder] = [inner + name, `${inner}${name}/`]
      const admits = (path: string): boolean => insists(path) || (home === top && !ignored.has(path))
      if (name === 'node_modules' || name === '.git') continue
      if (kind === 'directory') {
        if (admits(folder)) visit(home, folder, join(real, name), links)
      } else if (wants(file)) {
        if (admits(file)) found.push(join(home, file))
      } else if (kind === 'link' && insists(folder) && links.length < 3) {
        attempt(problems, () => {
          const target = disk.resolve(join(real, name))
          if (target?.kind !== 'directory' || [real, ...links].some(each => isInside(each, target.path)))
            return
          boundary(target.path, 'This symlink', displayPath(join(home, file)))
          visit(home, folder, target.path, [...links, real])
        })
      }
    }
  }
  const repository = repositoryOf(top) ?? top
  for (let home = top; ; home = dirname(home)) {
    visit(home, '', home, [])
    if (home === repository) return found
  }
}

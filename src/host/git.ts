import { basename, dirname, join, resolve } from 'node:path'
import { attempt, fail } from '../syntax/diagnostic.js'
import { LIMITS } from '../syntax/limits.js'
import { repositoryOf } from './boundary.js'

const ENVIRONMENT = {
  // Paths are never patterns, and a partial clone must not reach for the network.
  GIT_LITERAL_PATHSPECS: '1',
  GIT_GLOB_PATHSPECS: undefined,
  GIT_ICASE_PATHSPECS: undefined,
  GIT_NO_LAZY_FETCH: '1',
  // A hook inherits these, and they may name another repository than the target's.
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_COMMON_DIR: undefined,
  // Its messages are read as well as shown.
  LC_ALL: 'C',
}

export function runGit(
  top: string,
  args: string[],
  input?: string | Buffer,
): { ok: boolean; stdout: Buffer; stderr: string } {
  const options = {
    cwd: top,
    input,
    env: { ...process.env, ...ENVIRONMENT },
    maxBuffer: LIMITS.totalBytes * 1.25,
  }
  // Taken only now, since most builds never run git.
  const { spawnSync } = process.getBuiltinModule('node:child_process')
  const { error, status, stdout, stderr } = spawnSync('git', args, options)
  if (error && (error as NodeJS.ErrnoException).code === 'ENOBUFS')
    fail('limit-exceeded', 'This revision is over the limit of 256 MiB.')
  if (status === null) fail('unknown-revision', 'Cannot run git. Install it, or compare two paths.')
  return { ok: status === 0, stdout, stderr: stderr.toString().trim().split('\n')[0]! }
}

/** Whether the index, or a commit that a ref reaches, has this content for the file at the real path `path`. */
export function gitHolds(path: string, content: Buffer): boolean {
  const git = (args: string[], input?: Buffer): string =>
    attempt([], () => runGit(dirname(path), args, input).stdout.toString().trim()) ?? ''
  const withLf = Buffer.from(content.toString('latin1').replaceAll('\r\n', '\n'), 'latin1')
  const ids = new Set([content, withLf].map(bytes => git(['hash-object', '--stdin'], bytes)))
  const file = ['--', basename(path)]
  const isCommitted = (id: string): boolean =>
    git(['log', '--all', '-1', '--format=%H', `--find-object=${id}`, ...file]) !== ''
  if (ids.has('')) return false
  return ids.has(git(['ls-files', '--stage', ...file]).split(' ')[1]!) || [...ids].some(isCommitted)
}

/** The directories below `folder` that the index holds as repositories of their own. */
export function gitlinksIn(folder: string): string[] {
  const args = '-c core.fsmonitor=false ls-files -z --stage'.split(' ')
  const listed = repositoryOf(folder) && attempt([], () => runGit(folder, args).stdout.toString())
  return (listed ?? '')
    .split('\0')
    .flatMap(line => (line.startsWith('160000 ') ? join(folder, line.slice(line.indexOf('\t') + 1)) : []))
}

/** The file that git adds to whenever HEAD moves, in the repository that holds the folder `path`. */
export function headLogOf(path: string): string | undefined {
  const top = repositoryOf(path)
  const found = top && attempt([], () => runGit(top, ['rev-parse', '--git-path', 'logs/HEAD']))
  return found && found.ok ? resolve(top, found.stdout.toString().trim()) : undefined
}

/** Every file of a revision, as an absolute path in the repository that holds `path`. */
export function filesAt(revision: string, path: string): string[] {
  const top = repositoryOf(path)!
  const names = runGit(top, ['ls-tree', '-r', '-z', '--name-only', `${revision}^{tree}`]).stdout.toString()
  return names
    .split('\0')
    .slice(0, -1)
    .map(name => join(top, name))
}

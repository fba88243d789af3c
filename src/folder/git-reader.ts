import { spawnSync } from 'node:child_process'
import { join, posix, relative, sep } from 'node:path'
import { fail } from '../core/diagnostic.js'
import { LIMITS } from '../core/limits.js'
import { repositoryOf } from './boundary.js'
import {
  disk,
  displayPath,
  isInside,
  pathError,
  refuseLargeFile,
  refuseLinkLoop,
  type FileKind,
  type Reader,
} from './reader.js'

interface TreeEntry {
  kind: FileKind
  id: string
  size: number
  isSubmodule: boolean
}

const MOST_LINKS = 40
// Paths are never patterns, and a partial clone must not reach for the network.
const ENVIRONMENT = { GIT_LITERAL_PATHSPECS: '1', GIT_NO_LAZY_FETCH: '1' }

function runGit(
  top: string,
  args: string[],
  input?: string,
): { ok: boolean; stdout: Buffer; stderr: string } {
  const options = {
    cwd: top,
    input,
    env: { ...process.env, ...ENVIRONMENT },
    maxBuffer: LIMITS.totalBytes * 1.25,
  }
  const { error, status, stdout, stderr } = spawnSync('git', args, options)
  if (error && (error as NodeJS.ErrnoException).code === 'ENOBUFS')
    fail('limit-exceeded', 'This revision is over the limit of 256 MiB.')
  if (status === null) fail('unknown-revision', 'Cannot run git. Install it, or compare two paths.')
  return { ok: status === 0, stdout, stderr: stderr.toString().trim().split('\n')[0]! }
}

/** The command that brings a revision into a shallow clone. */
function fetchCommand(revision: string): string {
  const [, name = '', steps] = /^([\w./-]+)((?:~\d*|\^)*)$/.exec(revision) ?? []
  const back = [...(steps ?? '').matchAll(/[~^](\d*)/g)].reduce(
    (sum, [, count]) => sum + Number(count || 1),
    0,
  )
  if (name === '') return 'git fetch --unshallow'
  if (name === 'HEAD') return `git fetch --deepen=${back}`
  const fetch = `git fetch --depth=${back + 1} origin`
  if (/^[0-9a-f]{40,64}$/.test(name)) return `${fetch} ${name}`
  if (/^[0-9a-f]{7,}$/.test(name)) return 'git fetch --unshallow'
  return name.startsWith('origin/')
    ? `${fetch} ${name.slice(7)}:refs/remotes/${name}`
    : `${fetch} ${name}:${name}`
}

/** One revision's files, from git's objects alone: the work tree, the index and filters play no part. */
class GitReader implements Reader {
  readonly #entries = new Map<string, TreeEntry | undefined>([
    ['', { kind: 'directory', id: '', size: 0, isSubmodule: false }],
  ])
  readonly #children = new Map<string, string[]>()
  readonly #blobs = new Map<string, Buffer>()
  readonly #realTop: string

  constructor(
    private readonly top: string,
    private readonly tree: string,
  ) {
    this.#realTop = disk.resolve(top)!.path
  }

  #git(args: string[], input?: string): Buffer {
    const { ok, stdout, stderr } = runGit(this.top, args, input)
    return ok ? stdout : fail('unknown-revision', `git cannot read the revision: ${stderr}`)
  }

  #inRepository(path: string): string | undefined {
    const top = [this.#realTop, this.top].find(each => isInside(path, each))
    return top && relative(top, path).replaceAll(sep, '/')
  }

  /** Learns of one path or, for a folder that is to be listed, of everything below it. */
  #load(path: string, below: boolean): void {
    const args = ['ls-tree', '-z', '-l', ...(below ? ['-r', '-t'] : []), this.tree, '--', path || '.']
    if (below) this.#children.set(path, [])
    else this.#entries.set(path, undefined)
    for (const line of this.#git(args).toString().split('\0').slice(0, -1)) {
      const tab = line.indexOf('\t')
      const [mode, type, id, size] = line.slice(0, tab).split(/ +/)
      const name = line.slice(tab + 1)
      const kind = type !== 'blob' ? 'directory' : mode === '120000' ? 'link' : 'file'
      this.#entries.set(name, { kind, id: id!, size: Number(size) || 0, isSubmodule: type === 'commit' })
      if (!below || (path !== '' && !name.startsWith(`${path}/`))) continue
      if (type === 'tree') this.#children.set(name, [])
      this.#children.get(name.slice(0, Math.max(0, name.lastIndexOf('/'))))!.push(name)
    }
  }

  #entry(path: string): TreeEntry | undefined {
    const parent = path.slice(0, Math.max(0, path.lastIndexOf('/')))
    if (!this.#entries.has(path) && !this.#children.has(parent)) this.#load(path, false)
    return this.#entries.get(path)
  }

  #fetch(entries: readonly TreeEntry[]): void {
    let total = 0
    const fits = ({ id, size }: TreeEntry): boolean =>
      !this.#blobs.has(id) && size <= LIMITS.fileBytes && (total += size) <= LIMITS.totalBytes
    const ids = entries.filter(fits).map(({ id }) => id)
    if (ids.length === 0) return
    const output = this.#git(['cat-file', '--batch'], `${ids.join('\n')}\n`)
    let at = 0
    for (const id of ids) {
      const start = output.indexOf(10, at) + 1
      const size = Number(output.toString('latin1', at, start - 1).split(' ')[2])
      if (Number.isNaN(size))
        fail('unknown-revision', 'This partial clone lacks the files of the revision. Fetch them first.')
      this.#blobs.set(id, output.subarray(start, start + size))
      at = start + size + 1
    }
  }

  #blob(entry: TreeEntry, path: string): Buffer {
    if (entry.size > LIMITS.fileBytes) refuseLargeFile(path)
    this.#fetch([entry])
    return this.#blobs.get(entry.id)!
  }

  list(directory: string): { name: string; kind: FileKind }[] {
    const path = this.#inRepository(directory)!
    if (this.#entry(path)?.isSubmodule) {
      fail(
        'submodule',
        "This folder is a submodule, whose files are not in the repository's revisions.",
        displayPath(directory),
      )
    }
    if (!this.#children.has(path)) this.#load(path, true)
    return this.#children
      .get(path)!
      .map(child => ({ name: posix.basename(child), kind: this.#entries.get(child)!.kind }))
  }

  resolve(path: string): ReturnType<Reader['resolve']> {
    const rest = this.#inRepository(path)?.split('/').filter(Boolean)
    if (!rest) return undefined
    let reached = ''
    for (let links = 0; rest.length > 0;) {
      const next = posix.join(reached, rest.shift()!).replace(/^\.$/, '')
      // What lies outside is named, so that it is refused as it would be on disk, and is never read.
      if (next === '..') return { path: join(this.#realTop, '..', ...rest), kind: 'file' }
      const entry = this.#entry(next)
      if (!entry) return undefined
      if (entry.kind !== 'link') {
        reached = next
        continue
      }
      if (++links > MOST_LINKS) refuseLinkLoop(path)
      const target = this.#blob(entry, path).toString()
      const inner = posix.isAbsolute(target) ? this.#inRepository(target) : target
      if (inner === undefined) return { path: target, kind: 'file' }
      if (inner !== target) reached = ''
      rest.unshift(...inner.split('/').filter(Boolean))
    }
    return { path: join(this.#realTop, reached), kind: this.#entry(reached)!.kind }
  }

  #file(path: string): TreeEntry | undefined {
    const found = this.resolve(path)
    const inner = found?.kind === 'file' ? this.#inRepository(found.path) : undefined
    return inner ? this.#entry(inner) : undefined
  }

  read(path: string): Uint8Array {
    const entry = this.#file(path)
    if (!entry) throw pathError('read', path, { code: 'ENOENT' })
    return this.#blob(entry, path)
  }

  prefetch(paths: readonly string[]): void {
    this.#fetch(paths.flatMap(path => this.#entries.get(this.#inRepository(path) ?? '') ?? []))
  }
}

/** A reader of `revision` in the repository that holds `path`. Undefined for HEAD before the first commit. */
export function openRevision(revision: string, path: string): Reader | undefined {
  const neither = `"${revision}" is neither a path nor a git revision`
  const top = repositoryOf(path)
  if (!top) {
    const lead = revision === 'HEAD' ? 'There is nothing to compare with' : neither
    fail(
      'unknown-revision',
      `${lead}: ${displayPath(path)} is not in a git repository. Give two paths, BEFORE and AFTER.`,
    )
  }
  // A leading "-" would be an option, and a ":" would name a file or search the log.
  if (/^-|[:\0]|^$/.test(revision)) fail('unknown-revision', `${neither}.`)
  const { ok, stdout, stderr } = runGit(top, [
    'rev-parse',
    '--is-shallow-repository',
    '--verify',
    '--quiet',
    `${revision}^{tree}`,
  ])
  const [shallow, tree] = stdout.toString().split('\n')
  if (ok && /^[0-9a-f]+$/.test(tree!)) return new GitReader(top, tree!)
  if (!shallow) fail('unknown-revision', `git cannot read this repository: ${stderr}`)
  if (revision === 'HEAD') return undefined
  if (revision.includes('..')) fail('unknown-revision', `${neither}. Give one revision, not a range.`)
  const cure = shallow === 'true' ? ` in this shallow clone. Fetch it with: ${fetchCommand(revision)}` : '.'
  return fail('unknown-revision', neither + cure)
}

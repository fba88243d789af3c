import { join, posix, relative, sep } from 'node:path'
import { fail } from '../syntax/diagnostic.js'
import { LIMITS } from '../syntax/limits.js'
import { repositoryOf } from './boundary.js'
import { runGit } from './git.js'
import {
  disk,
  displayPath,
  isInside,
  MOST_LINKS,
  pathError,
  refuseLargeFile,
  refuseLinkLoop,
  type EntryKind,
  type Reader,
} from './reader.js'

interface TreeEntry {
  kind: EntryKind
  id: string
  size: number
  /** The repository that holds its content: for a submodule, its own. */
  home: Home
}

/** A repository or a submodule, at one tree or commit. */
interface Home {
  /** From the top of the outermost repository, ending in a slash unless empty. */
  prefix: string
  tree: string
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

/** Showing a diff makes git fetch the files that a partial clone left out. */
function refusePartialClone(tree: string): never {
  return fail(
    'unknown-revision',
    `This partial clone lacks some files. Fetch them with: git diff --stat ${tree}`,
  )
}

function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')))
}

export interface Revision extends Reader {
  /** Whether the revision holds this file's content, and not just a link that leads out of the repository. */
  tracks(path: string): boolean
}

/** One revision's files, from git's objects alone: the work tree, the index and filters play no part. */
class GitReader implements Revision {
  readonly #entries = new Map<string, TreeEntry | undefined>()
  readonly #children = new Map<string, string[]>()
  readonly #blobs = new Map<string, Buffer>()
  readonly #realTop: string

  constructor(
    private readonly top: string,
    tree: string,
  ) {
    this.#realTop = disk.resolve(top)!.path
    this.#entries.set('', { kind: 'directory', id: tree, size: 0, home: { prefix: '', tree } })
  }

  #git({ prefix, tree }: Home, args: string[], input?: string): Buffer {
    const directory = join(this.top, prefix)
    const result = disk.resolve(join(directory, '.git')) && runGit(directory, args, input)
    if (result?.ok) return result.stdout
    if (result && /lazy fetching|promisor/.test(result.stderr)) refusePartialClone(tree)
    if (prefix === '') fail('unknown-revision', `git cannot read the revision: ${result?.stderr}`)
    if (!disk.resolve(directory))
      fail('submodule', 'This submodule is no longer there to read.', displayPath(directory))
    const cure = `Run "git submodule update --init", then "git fetch origin ${tree}" in that folder.`
    return fail(
      'unknown-revision',
      `The submodule ${displayPath(directory)} lacks the revision's commit. ${cure}`,
    )
  }

  #inRepository(path: string): string | undefined {
    const top = [this.#realTop, this.top].find(each => isInside(path, each))
    return top && relative(top, path).replaceAll(sep, '/')
  }

  /** Learns of one path or, for a folder that is to be listed, of everything below it short of a submodule. */
  #load(path: string, below: boolean): void {
    const { home } = this.#entry(below ? path : parentOf(path))!
    const inner = path.slice(home.prefix.length) || '.'
    const depth = below ? ['-r', '-t'] : []
    const listing = this.#git(home, ['ls-tree', '-z', '-l', ...depth, home.tree, '--', inner])
    if (below) this.#children.set(path, [])
    else this.#entries.set(path, undefined)
    for (const line of listing.toString().split('\0').slice(0, -1)) {
      const tab = line.indexOf('\t')
      const [mode, type, id = '', size] = line.slice(0, tab).split(/ +/)
      const name = home.prefix + line.slice(tab + 1)
      this.#entries.set(name, {
        kind: type !== 'blob' ? 'directory' : mode === '120000' ? 'link' : 'file',
        id,
        size: Number(size) || 0,
        home: type === 'commit' ? { prefix: `${name}/`, tree: id } : home,
      })
      if (!below || (path !== '' && !name.startsWith(`${path}/`))) continue
      if (type === 'tree') this.#children.set(name, [])
      this.#children.get(parentOf(name))!.push(name)
    }
  }

  #entry(path: string): TreeEntry | undefined {
    if (!this.#entries.has(path) && !this.#children.has(parentOf(path))) this.#load(path, false)
    return this.#entries.get(path)
  }

  #fetch(entries: readonly TreeEntry[]): void {
    const wanted = new Map<Home, string[]>()
    let total = 0
    for (const { id, size, home } of entries) {
      if (this.#blobs.has(id) || size > LIMITS.fileBytes || (total += size) > LIMITS.totalBytes) continue
      if (!wanted.get(home)?.push(id)) wanted.set(home, [id])
    }
    for (const [home, ids] of wanted) {
      const output = this.#git(home, ['cat-file', '--batch'], `${ids.join('\n')}\n`)
      let at = 0
      for (const id of ids) {
        const start = output.indexOf(10, at) + 1
        const size = Number(output.toString('latin1', at, start - 1).split(' ')[2])
        if (Number.isNaN(size)) refusePartialClone(home.tree)
        this.#blobs.set(id, output.subarray(start, start + size))
        at = start + size + 1
      }
    }
  }

  #blob(entry: TreeEntry, path: string): Buffer {
    if (entry.size > LIMITS.fileBytes) refuseLargeFile(path)
    this.#fetch([entry])
    return this.#blobs.get(entry.id)!
  }

  list(directory: string): { name: string; kind: EntryKind }[] {
    const path = this.#inRepository(directory)!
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

  tracks(path: string): boolean {
    return this.#file(path) !== undefined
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
export function openRevision(revision: string, path: string): Revision | undefined {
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
  const args = ['rev-parse', '--is-shallow-repository', '--verify', '--quiet', `${revision}^{tree}`]
  const { ok, stdout, stderr } = runGit(top, args)
  const [shallow, tree] = stdout.toString().split('\n')
  if (ok && /^[0-9a-f]+$/.test(tree!)) return new GitReader(top, tree!)
  if (!shallow) fail('unknown-revision', `git cannot read this repository: ${stderr}`)
  if (runGit(top, ['rev-parse', '--verify', '--quiet', revision]).ok && !/^[0-9a-f]{40,}$/.test(revision))
    fail('unknown-revision', `git cannot read the files of ${revision}. Run "git fsck".`)
  if (revision === 'HEAD') return undefined
  if (revision.includes('..')) fail('unknown-revision', `${neither}. Give one revision, not a range.`)
  const cure = shallow === 'true' ? ` in this shallow clone. Fetch it with: ${fetchCommand(revision)}` : '.'
  return fail('unknown-revision', neither + cure)
}

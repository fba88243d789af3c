import { dirname, join, sep } from 'node:path'
import glob from 'fast-glob'
import {
  attempt,
  byCodeUnit,
  diagnosticsOf,
  error,
  fail,
  warning,
  type Diagnostic,
} from '../syntax/diagnostic.js'
import { LIMITS } from '../syntax/limits.js'
import { nearest } from '../syntax/suggest.js'
import type { Boundary } from './boundary.js'
import { toFastGlob } from './ignore-globs.js'
import { displayPath, isInside, refuseLinkLoop, type FileKind, type Reader } from './reader.js'
import { refuseEmptySubmodule } from './submodule.js'

export const SETTINGS_FILE = 'dsh-prompt.json'
export const VARS_FILE = 'vars.json'
export const SECTION_EXTENSION = /\.(md|markdown|mdc|mdx)$/i
const TOOLS_EXTENSION = /\.tools\.json$/i
/** Names that were most likely meant to be read. */
const LOOKALIKE =
  /(?:^|[._-])tools?\.(?:json[c5]?|ya?ml)$|^vars\.(?:json[c5]?|ya?ml)$|\.(?:te?xt|mdown|mkdn?|prompt)$/i
const SETTINGS_LIKE =
  /^\.?([^_].*?)(?:rc|[.-]config|[.-]settings)?(?:\.(?:json[c5]?|ya?ml|toml|[cm]?[jt]s|txt))+$|^\.(.*)rc$/i

export interface ListedFile {
  /** Relative to the folder, with forward slashes. */
  path: string
  /** Where it is read from, once links are followed. */
  real: string
  role: 'section' | 'tools'
}

export interface Skipped {
  /** Relative to the folder; a folder's ends in a slash. */
  path: string
  reason: string
}

/** The top of a prompt folder, and how to read and name what is below it. */
export interface Root {
  reader: Reader
  boundary: Boundary
  /** The folder's real path. */
  real: string
  /** A path in the folder as reports show it. */
  show(path: string): string
}

/** Whether a file of this name was most likely meant to be the settings. */
export function isSettingsLike(name: string): boolean {
  const [, stem, dotted] = (/^\.?d/i.test(name) && SETTINGS_LIKE.exec(name)) || []
  return nearest(stem ?? dotted ?? '', ['dsh-prompt'], 2) !== undefined
}

/** Why a name is passed over whatever it holds. */
export function skipReason(name: string): string | undefined {
  if ((name[0] === '.' && !isSettingsLike(name)) || name[0] === '_')
    return `its name starts with "${name[0]}"`
  if (name === 'node_modules') return 'it is node_modules'
  if (/^readme\.(md|markdown|mdc|mdx|txt)$/i.test(name)) return 'it is a README'
  return undefined
}

export function roleOf(name: string): ListedFile['role'] | undefined {
  return SECTION_EXTENSION.test(name) ? 'section' : TOOLS_EXTENSION.test(name) ? 'tools' : undefined
}

/** A directory entry as fast-glob takes it, with any link already followed. */
class Node {
  /** fast-glob cannot match line ends or backslashes in a name. */
  readonly name: string
  readonly path: string
  /** Raised only if no glob ignores the entry. */
  problems?: Diagnostic[]

  constructor(
    readonly trueName: string,
    public real: string,
    public kind: FileKind,
    readonly parent?: Node,
  ) {
    this.name = trueName.replace(/[\n\r\u2028\u2029\\]/g, encodeURIComponent)
    this.path = parent?.path ? `${parent.path}/${trueName}` : trueName
  }

  isFile(): boolean {
    return this.kind !== 'directory'
  }
  isDirectory(): boolean {
    return this.kind === 'directory'
  }
  isSymbolicLink(): boolean {
    return false
  }
}

function follow(node: Node, { reader, boundary, show }: Root): void {
  const link = node.real
  try {
    const target = reader.resolve(link)
    if (!target) fail('broken-symlink', 'This symlink leads nowhere. Mend or remove it.', show(node.path))
    if (target.kind !== 'directory' && !roleOf(node.name)) return
    boundary(target.path, 'This symlink', show(node.path))
    for (let above = node.parent; above; above = above.parent)
      if (above.real === target.path) refuseLinkLoop(link)
    node.real = target.path
    node.kind = target.kind
  } catch (thrown) {
    node.problems = diagnosticsOf(thrown)
  }
}

// fast-glob sees the folder at this made-up path, so that no character in the real one is special to it.
const TOP = '/folder'

export interface Listing {
  /** In code-unit order. */
  files: ListedFile[]
  skipped: Skipped[]
  /** Each directory that was read: its path in the folder, by its real path. */
  directories: Map<string, string>
}

/** The folder's section and tools files, and what it passed over. */
export function listFolder(root: Root, ignore: readonly string[], problems: Diagnostic[]): Listing {
  const directories = new Map<string, string>()
  const skipped: Skipped[] = []
  const leaves: Node[] = []
  const unread = new Map([['', new Node('', root.real, 'directory')]])
  const counts = { files: 0, folders: 0 }

  const readdirSync = (globPath: string): Node[] => {
    const key = globPath.replaceAll(sep, '/').replace(/^.*?\/folder/, '')
    const parent = unread.get(key)!
    unread.delete(key)
    directories.set(parent.real, parent.path)
    const nodes: Node[] = []
    const entries = attempt(problems, () => root.reader.list(parent.real))
    if (entries?.every(({ name }) => name[0] === '.' && name !== '.git'))
      attempt(problems, () => refuseEmptySubmodule(root.reader, parent.real, root.show(parent.path)))
    for (const { name, kind } of entries ?? []) {
      const node = new Node(name, parent.real + sep + name, kind, parent)
      const reason = skipReason(name)
      if (!reason && kind === 'link') follow(node, root)
      const counted = node.isFile() ? 'files' : 'folders'
      if (++counts[counted] > LIMITS.files) {
        fail(
          'limit-exceeded',
          `This folder holds over 100,000 ${counted}. Name the prompt folder itself.`,
          root.show(''),
        )
      }
      if (reason) {
        skipped.push({ path: node.isFile() ? node.path : `${node.path}/`, reason })
        continue
      }
      if (node.isFile()) leaves.push(node)
      else unread.set(`${key}/${node.name}`, node)
      nodes.push(node)
    }
    return nodes
  }
  const matches = glob.sync('**', {
    cwd: TOP,
    ignore: ignore.map(toFastGlob),
    dot: true,
    objectMode: true,
    unique: false,
    fs: { readdirSync } as unknown as glob.Options['fs'],
  })

  const kept = new Set<unknown>(matches.map(match => match.dirent))
  const ignored = 'it matches "ignore" in the settings'
  const files: ListedFile[] = []
  for (const { path } of unread.values()) skipped.push({ path: `${path}/`, reason: ignored })
  for (const node of leaves) {
    const { path, real, kind, trueName } = node
    const role = roleOf(trueName)
    if (path === SETTINGS_FILE || path === VARS_FILE) problems.push(...(node.problems ?? []))
    else if (!kept.has(node)) skipped.push({ path, reason: ignored })
    else if (node.problems) problems.push(...node.problems)
    else if (role && kind === 'file') files.push({ path, real, role })
    else if (isSettingsLike(trueName)) {
      const message = `These settings are not read: a folder has one ${SETTINGS_FILE}, at its top. Move them there, or list this file under "ignore".`
      problems.push(error('misplaced-settings', message, root.show(path)))
    } else {
      skipped.push({
        path,
        reason: role ? 'it is not a regular file' : 'it is neither *.md nor *.tools.json',
      })
      if (!LOOKALIKE.test(trueName)) continue
      const read = `*.md and *.tools.json, and ${VARS_FILE} and ${SETTINGS_FILE} at its top`
      const message = `This file is not read: a folder takes ${read}. Rename it, or list it under "ignore".`
      problems.push(warning('skipped-file', message, root.show(path)))
    }
  }
  const beside = join(dirname(root.real), SETTINGS_FILE)
  if (!leaves.some(({ path }) => path === SETTINGS_FILE) && attempt([], () => root.reader.resolve(beside))) {
    const message = `These settings do not apply to ${root.show('')}, which has none. Move them into it, or give it a ${SETTINGS_FILE} of its own; {} will do.`
    problems.push(error('misplaced-settings', message, displayPath(beside)))
  }
  const byPath = (a: { path: string }, b: { path: string }): number => byCodeUnit(a.path, b.path)
  return { files: files.sort(byPath), skipped: skipped.sort(byPath), directories }
}

/** Whether the folder would read a file at this real path, were one there. */
export function wouldList(
  real: string,
  root: Root,
  ignore: readonly string[],
  { directories }: Listing,
): boolean {
  const home = [...directories.keys()].findLast(directory => isInside(real, directory))
  if (home === undefined || home === real) return false
  const names = [...directories.get(home)!.split('/'), ...real.slice(home.length).split(sep)].filter(Boolean)
  if (names.length === 1 && [SETTINGS_FILE, VARS_FILE].includes(names[0]!)) return true
  // List a folder that holds this one file, so that the same rules decide.
  const list: Reader['list'] = () => [{ name: names.shift()!, kind: names.length > 0 ? 'directory' : 'file' }]
  return listFolder({ ...root, reader: { ...root.reader, list } }, ignore, []).files.length > 0
}

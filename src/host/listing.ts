import { dirname, join, sep } from 'node:path'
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
import { GlobEntry, globFiles } from './glob.js'
import { displayPath, isInside, refuseLinkLoop, type Reader } from './reader.js'
import { submoduleCheck } from './submodule.js'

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

/** Turns a link's entry into that of its target, if the folder would read that. */
function follow(entry: GlobEntry, { reader, boundary, show }: Root): void {
  const target = reader.resolve(entry.real)
  if (!target) fail('broken-symlink', 'This symlink leads nowhere. Mend or remove it.', show(entry.path))
  if (target.kind !== 'directory' && !roleOf(entry.name)) return
  boundary(target.path, 'This symlink', show(entry.path))
  for (let above = entry.parent; above; above = above.parent)
    if (above.real === target.path) refuseLinkLoop(entry.real)
  entry.real = target.path
  entry.kind = target.kind
}

/** What is said of a file that is neither read nor ignored. */
function strayProblems({ trueName: name, path }: GlobEntry, { show }: Root): Diagnostic[] {
  if (isSettingsLike(name)) {
    const message = `These settings are not read: a folder has one ${SETTINGS_FILE}, at its top. Move them there, or list this file under "ignore".`
    return [error('misplaced-settings', message, show(path))]
  }
  const read = `*.md and *.tools.json, and ${VARS_FILE} and ${SETTINGS_FILE} at its top`
  const message = `This file is not read: a folder takes ${read}. Rename it, or list it under "ignore".`
  return LOOKALIKE.test(name) ? [warning('skipped-file', message, show(path))] : []
}

/** For a folder that has no settings. */
function refuseSettingsBeside({ reader, real, show }: Root): void {
  const beside = join(dirname(real), SETTINGS_FILE)
  if (!attempt([], () => reader.resolve(beside))) return
  const message = `These settings do not apply to ${show('')}, which has none. Move them into it, or give it a ${SETTINGS_FILE} of its own; {} will do.`
  fail('misplaced-settings', message, displayPath(beside))
}

export interface Listing {
  /** In code-unit order. */
  files: ListedFile[]
  skipped: Skipped[]
  /** Each directory that was read: its path in the folder, by its real path. */
  directories: Map<string, string>
}

/** The folder's section and tools files, and what it passed over. */
export function listFolder(
  root: Root,
  ignore: readonly string[],
  problems: Diagnostic[],
  whySkipped = skipReason,
): Listing {
  const directories = new Map<string, string>()
  const skipped: Skipped[] = []
  const skip = (entry: GlobEntry, reason: string): void =>
    void skipped.push({ path: entry.isFile() ? entry.path : `${entry.path}/`, reason })
  /** Raised only if no glob ignores the link. */
  const badLinks = new Map<GlobEntry, Diagnostic[]>()
  const counts = { files: 0, folders: 0 }
  let hasSettings = false
  const refuseSubmodule = submoduleCheck(root.reader, root.real)

  const found = globFiles(root.real, ignore, parent => {
    directories.set(parent.real, parent.path)
    const listed = attempt(problems, () => root.reader.list(parent.real))
    if (listed?.every(({ name }) => name[0] === '.' && name !== '.git'))
      attempt(problems, () => refuseSubmodule(parent.real, root.show(parent.path)))
    const entries: GlobEntry[] = []
    for (const { name, kind } of listed ?? []) {
      const entry = new GlobEntry(name, parent.real + sep + name, kind, parent)
      const reason = whySkipped(name)
      try {
        if (!reason && kind === 'link') follow(entry, root)
      } catch (thrown) {
        badLinks.set(entry, diagnosticsOf(thrown))
      }
      const counted = entry.isFile() ? 'files' : 'folders'
      if (++counts[counted] > LIMITS.files) {
        const message = `This folder holds over 100,000 ${counted}. Name the prompt folder itself.`
        fail('limit-exceeded', message, root.show(''))
      }
      hasSettings ||= entry.path === SETTINGS_FILE
      if (entry.path === SETTINGS_FILE || entry.path === VARS_FILE)
        problems.push(...(badLinks.get(entry) ?? []))
      else if (reason) skip(entry, reason)
      else entries.push(entry)
    }
    return entries
  })

  const files: ListedFile[] = []
  for (const entry of found.ignored) skip(entry, 'it matches "ignore" in the settings')
  for (const entry of found.files) {
    const role = roleOf(entry.trueName)
    if (role && entry.kind === 'file') files.push({ path: entry.path, real: entry.real, role })
    else {
      skip(entry, role ? 'it is not a regular file' : 'it is neither *.md nor *.tools.json')
      problems.push(...(badLinks.get(entry) ?? strayProblems(entry, root)))
    }
  }
  if (!hasSettings) attempt(problems, () => refuseSettingsBeside(root))
  const byPath = (a: { path: string }, b: { path: string }): number => byCodeUnit(a.path, b.path)
  return { files: files.sort(byPath), skipped: skipped.sort(byPath), directories }
}

/** Some part of its path starts with "_", so it is no section. */
export function isPartialPath(path: string): boolean {
  return /(?:^|\/)_/.test(path)
}

/** The Markdown files that `listFolder` passed over for their "_". `problems` may be about any file. */
export function listPartials(
  root: Root,
  ignore: readonly string[],
  { skipped }: Listing,
  problems: Diagnostic[],
): ListedFile[] {
  if (!skipped.some(({ path }) => isPartialPath(path))) return []
  const listing = attempt(problems, () =>
    listFolder(root, ignore, problems, name => (name[0] === '_' ? undefined : skipReason(name))),
  )
  return listing?.files.filter(({ path, role }) => role === 'section' && isPartialPath(path)) ?? []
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

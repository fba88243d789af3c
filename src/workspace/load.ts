import { basename, dirname, join, resolve } from 'node:path'
import { boundaryOf } from '../host/boundary.js'
import {
  listFolder,
  SETTINGS_FILE,
  VARS_FILE,
  wouldList,
  type ListedFile,
  type Root,
  type Skipped,
} from '../host/listing.js'
import { disk, displayPath, pathError, type Reader } from '../host/reader.js'
import { link, placesOfSettings } from '../program/link.js'
import type { Program, ScopedVariable } from '../program/program.js'
import { checkScopes } from '../program/scope-checks.js'
import { GLOBAL } from '../program/scope.js'
import { readSettings, type Settings } from '../program/settings.js'
import { readUnit } from '../program/unit.js'
import type { Variable } from '../program/variable.js'
import { readJsonVariables } from '../program/vars-file.js'
import { BUILT_IN_TOKENIZERS } from '../providers/options.js'
import { attempt, error, fail, hasErrors, note, type Diagnostic } from '../syntax/diagnostic.js'
import { JsonFile } from '../syntax/json-file.js'
import { LIMITS } from '../syntax/limits.js'
import type { Source } from '../syntax/source.js'
import { toSource } from '../syntax/text.js'

/** A loaded folder. After errors it holds whatever could be read. */
export interface Folder {
  /** As reports show it. */
  readonly path: string
  readonly program: Program
  readonly skipped: readonly Skipped[]
  /** Some file of settings or values failed to load, so a variable that seems unknown may be defined there. */
  readonly incomplete: boolean
  /** The same, for a tool. */
  readonly lacksTools?: boolean
  /** Whether a file at this real path would be read as part of the folder. */
  reads(real: string): boolean
}

/** A file's parse is immutable, and lasts as long as the reader keeps handing out the same bytes. */
const parses = new WeakMap<Uint8Array, { file: string; result: unknown; problems: Diagnostic[] }>()

/** Reads the files of one folder, within the limit on their total size. */
class Files {
  readonly realPaths = new Set<string>()
  #bytes = 0

  constructor(
    readonly root: Root,
    readonly problems: Diagnostic[],
  ) {}

  parse<T>(
    { path, real }: Omit<ListedFile, 'role'>,
    read: (source: Source, problems: Diagnostic[]) => T,
  ): T | undefined {
    this.realPaths.add(real)
    const bytes = attempt(this.problems, () => this.root.reader.read(real))
    if (!bytes) return undefined
    if ((this.#bytes += bytes.length) > LIMITS.totalBytes) {
      fail(
        'limit-exceeded',
        'The files of this folder come to over the limit of 256 MiB.',
        this.root.show(''),
      )
    }
    const file = this.root.show(path)
    let parsed = parses.get(bytes)
    if (parsed?.file !== file) {
      const problems: Diagnostic[] = []
      const confidential = path === SETTINGS_FILE || path === VARS_FILE
      parsed = {
        file,
        result: attempt(problems, () => read(toSource(bytes, file, confidential), problems)),
        problems,
      }
      // The disk never gives the same array twice, and weak entries slow the garbage collector.
      if (this.root.reader !== disk) parses.set(bytes, parsed)
    }
    note(this.problems, parsed.problems)
    return parsed.result as T | undefined
  }

  /** One of the optional JSON files at the top of the folder. */
  parseTop<T>(path: string, read: (json: JsonFile, problems: Diagnostic[]) => T): T | undefined {
    const { reader, boundary, real, show } = this.root
    return attempt(this.problems, () => {
      const found = reader.resolve(join(real, path))
      if (!found) return undefined
      boundary(found.path, 'This symlink', show(path))
      if (found.kind !== 'file')
        fail('unreadable-path', `Cannot read ${show(path)}: it is not a regular file.`)
      return this.parse({ path, real: found.path }, (source, problems) =>
        read(new JsonFile(source), problems),
      )
    })
  }
}

/** A tokenizer path in the settings leads from the folder, and may not leave the project. */
function placeTokenizer({ tokenizer, locate }: Settings, { boundary, real }: Root): string | undefined {
  if (tokenizer === undefined || BUILT_IN_TOKENIZERS.includes(tokenizer)) return tokenizer
  const path = resolve(real, tokenizer)
  boundary(disk.resolve(path)?.path ?? path, 'This tokenizer path', locate!('tokenizer')!)
  return path
}

/** Checks that `path` exists and stays in the project. `lone` is set when it is a file. */
export function openRoot(path: string, reader: Reader): { root: Root; lone?: ListedFile } {
  const absolute = resolve(path)
  const found = reader.resolve(absolute)
  if (!found) throw pathError('read', absolute, { code: 'ENOENT' })
  const isLone = found.kind !== 'directory'
  const folder = isLone ? dirname(absolute) : absolute
  const boundary = boundaryOf(folder)
  // A pipe, as from the shell's <(…), is the caller's own doing and lies nowhere.
  if (found.path !== absolute) boundary(found.path, 'This symlink', displayPath(absolute))
  const shown = displayPath(folder)
  const show = (inner: string): string => (inner === '' ? shown : shown === '.' ? inner : `${shown}/${inner}`)
  const root = { reader, boundary, real: isLone ? dirname(found.path) : found.path, show }
  return { root, lone: isLone ? { path: basename(absolute), real: found.path, role: 'section' } : undefined }
}

/** A folder's values. `vars` of the global scope win over the file's. */
function defaultsOf(fromFile: readonly Variable[], { scopeVariables }: Settings): ScopedVariable[] {
  const global = new Map([...fromFile, ...(scopeVariables?.get(GLOBAL) ?? [])].map(each => [each.name, each]))
  return [...new Map(scopeVariables).set(GLOBAL, [...global.values()])].flatMap(([scope, variables]) =>
    variables.map((each): ScopedVariable => ({ ...each, kind: 'variable', scope, own: true })),
  )
}

/** Loads a folder, or one section file. It throws only when there is nothing to go on with. */
export function loadFolder(path: string, reader: Reader, problems: Diagnostic[]): Folder {
  const { root, lone } = openRoot(path, reader)
  const found: Diagnostic[] = []
  const files = new Files(root, found)
  const read = (lone ? undefined : files.parseTop(SETTINGS_FILE, readSettings)) ?? {}
  const { locate, ignore = [], scopeVariables, ...settings } = read
  settings.tokenizer = attempt(found, () => placeTokenizer(read, root))
  const listing = lone
    ? { files: [lone], skipped: [], directories: new Map() }
    : listFolder(root, ignore, found)
  if (listing.files.length === 0 && !hasErrors(found)) {
    const advice = 'Add a .md file, or run "dsh-prompt init" for an example.'
    found.push(error('empty-folder', `${root.show('')} holds no section or tools file. ${advice}`))
  }
  const values = lone ? [] : files.parseTop(VARS_FILE, (json, noted) => readJsonVariables(json, [], noted))
  const incomplete = hasErrors(found)

  reader.prefetch?.(listing.files.map(file => file.real))
  const units = listing.files.map(file => files.parse(file, (source, noted) => readUnit(source, file, noted)))
  const claims = Object.keys(settings.scopes ?? {}).map(scope => ({
    scopes: [scope],
    at: locate?.('scopes', scope),
    path: SETTINGS_FILE,
  }))
  checkScopes([...claims, ...units.flatMap(unit => unit?.claim ?? [])], found)
  const definitions = [
    ...defaultsOf(values ?? [], { scopeVariables }),
    ...units.flatMap(unit => unit?.definitions ?? []),
  ]
  const program = {
    ...link(settings, definitions, found),
    places: locate ? placesOfSettings(settings, locate) : {},
  }
  note(problems, found)
  return {
    path: root.show(lone?.path ?? ''),
    program,
    skipped: listing.skipped.map(each => ({ ...each, path: root.show(each.path) })),
    incomplete,
    lacksTools:
      incomplete || listing.files.some(({ role }, index) => role === 'tools' && !units[index]?.whole),
    reads: real =>
      files.realPaths.has(real) || real === settings.tokenizer || wouldList(real, root, ignore, listing),
  }
}

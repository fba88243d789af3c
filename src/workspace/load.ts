import { basename, dirname, join, resolve } from 'node:path'
import { attempt, error, fail, hasErrors, note, type Diagnostic } from '../syntax/diagnostic.js'
import { keySpan } from '../program/entry.js'
import { LIMITS, MOST_FAULTS } from '../syntax/limits.js'
import { type Budget } from '../program/options.js'
import { BUILT_IN_TOKENIZERS, type ProviderOptions } from '../providers/options.js'
import { GLOBAL } from '../program/scope.js'
import type { Source } from '../syntax/source.js'
import { toToolEntry } from '../evaluate/tool-set.js'
import type { Variable } from '../program/variable.js'
import { SystemPrompt } from '../registry/system-prompt.js'
import { overrideProvider } from '../providers/rules.js'
import { boundaryOf } from '../host/boundary.js'
import { JsonFile } from '../syntax/json-file.js'
import {
  listFolder,
  SETTINGS_FILE,
  VARS_FILE,
  wouldList,
  type ListedFile,
  type Place,
  type Skipped,
} from '../host/listing.js'
import { disk, displayPath, pathError, type Reader } from '../host/reader.js'
import { checkScopes, type ScopeClaim } from '../program/scope-checks.js'
import { readSectionFile, type SectionFile } from '../program/section-file.js'
import { readSettings, type Settings } from '../program/settings.js'
import { toSource } from '../syntax/text.js'
import { readToolsFile } from '../program/tools-file.js'
import { readJsonVariables } from '../program/vars-file.js'

/** A loaded folder. After errors it holds whatever could be read. */
export interface Folder {
  /** As reports show it. */
  readonly path: string
  readonly prompt: SystemPrompt
  readonly settings: Settings
  /** Every section file that could be read, on or off, in path order. */
  readonly sections: readonly SectionFile[]
  readonly skipped: readonly Skipped[]
  /** Some file of settings or values failed to load, so a variable that seems unknown may be defined there. */
  readonly incomplete: boolean
  /** The same, for a tool. */
  readonly lacksTools?: boolean
  /** Whether a file at this real path would be read as part of the folder. */
  reads(real: string): boolean
}

/** Choices that win over the folder's settings, in every scope. */
export interface Overrides extends ProviderOptions, Budget {}

/** A file's parse is immutable, and lasts as long as the reader keeps handing out the same bytes. */
const parses = new WeakMap<Uint8Array, { file: string; result: unknown; problems: Diagnostic[] }>()

/** Reads the files of one folder, within the limit on their total size. */
class Files {
  readonly realPaths = new Set<string>()
  #bytes = 0

  constructor(
    readonly place: Place,
    readonly problems: Diagnostic[],
  ) {}

  parse<T>(
    { path, real }: Omit<ListedFile, 'role'>,
    read: (source: Source, problems: Diagnostic[]) => T,
  ): T | undefined {
    this.realPaths.add(real)
    const bytes = attempt(this.problems, () => this.place.reader.read(real))
    if (!bytes) return undefined
    if ((this.#bytes += bytes.length) > LIMITS.totalBytes) {
      fail(
        'limit-exceeded',
        'The files of this folder come to over the limit of 256 MiB.',
        this.place.show(''),
      )
    }
    const file = this.place.show(path)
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
      if (this.place.reader !== disk) parses.set(bytes, parsed)
    }
    note(this.problems, parsed.problems)
    return parsed.result as T | undefined
  }

  /** One of the optional JSON files at the top of the folder. */
  parseTop<T>(path: string, read: (json: JsonFile, problems: Diagnostic[]) => T): T | undefined {
    const { reader, boundary, real, show } = this.place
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
function placeTokenizer({ tokenizer, locate }: Settings, { boundary, real }: Place): string | undefined {
  if (tokenizer === undefined || BUILT_IN_TOKENIZERS.includes(tokenizer)) return tokenizer
  const path = resolve(real, tokenizer)
  boundary(disk.resolve(path)?.path ?? path, 'This tokenizer path', locate!('tokenizer')!)
  return path
}

export function createPrompt(
  settings: Settings,
  { maxTokens, maxBytes, ...chosen }: Overrides,
): SystemPrompt {
  const budget = {
    ...(maxTokens !== undefined && { maxTokens }),
    ...(maxBytes !== undefined && { maxBytes }),
  }
  const scopes = Object.entries(settings.scopes ?? {}).map(([name, options]) => [
    name,
    { ...options, ...budget },
  ])
  const { provider, model, tokenizer, cache } = overrideProvider(settings, chosen)
  const { toolOrder, contextHeader, variables, locate } = settings
  return new SystemPrompt({
    toolOrder,
    contextHeader,
    variables,
    maxTokens: settings.maxTokens,
    maxBytes: settings.maxBytes,
    ...budget,
    provider,
    model,
    tokenizer,
    cache,
    scopes: Object.fromEntries(scopes),
    // A budget that was overridden has no place in the file.
    ...(locate && { locate: (...path) => (path.at(-1)! in budget ? undefined : locate(...path)) }),
  })
}

/** Checks that `path` exists and stays in the project. `lone` is set when it is a file. */
export function openPlace(path: string, reader: Reader): { place: Place; lone?: ListedFile } {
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
  const place = { reader, boundary, real: isLone ? dirname(found.path) : found.path, show }
  return { place, lone: isLone ? { path: basename(absolute), real: found.path, role: 'section' } : undefined }
}

/** Loads a folder, or one section file. It throws only when there is nothing to go on with. */
export function loadFolder(
  path: string,
  reader: Reader,
  overrides: Overrides,
  problems: Diagnostic[],
): Folder {
  const { place, lone } = openPlace(path, reader)
  const found: Diagnostic[] = []
  const files = new Files(place, found)
  const read = (lone ? undefined : files.parseTop(SETTINGS_FILE, readSettings)) ?? {}
  const settings = { ...read, tokenizer: attempt(found, () => placeTokenizer(read, place)) }
  const listing = lone
    ? { files: [lone], skipped: [], directories: new Map() }
    : listFolder(place, settings.ignore ?? [], found)
  if (listing.files.length === 0 && !hasErrors(found)) {
    const advice = 'Add a .md file, or run "dsh-prompt init" for an example.'
    found.push(error('empty-folder', `${place.show('')} holds no section or tools file. ${advice}`))
  }

  const prompt = createPrompt(settings, overrides)
  const { store } = prompt
  const addDefaults = (variables: readonly Variable[] | undefined, scope: string): void =>
    variables?.forEach(variable => store.addVariable({ ...variable, own: true }, scope))
  const defaults = lone ? [] : files.parseTop(VARS_FILE, (json, noted) => readJsonVariables(json, [], noted))
  const overridden = new Set(settings.scopeVariables?.get(GLOBAL)?.map(variable => variable.name))
  addDefaults(
    defaults?.filter(variable => !overridden.has(variable.name)),
    GLOBAL,
  )
  settings.scopeVariables?.forEach(addDefaults)

  const claims: ScopeClaim[] = Object.keys(settings.scopes ?? {}).map(scope => ({
    scopes: [scope],
    at: settings.locate?.('scopes', scope),
    path: SETTINGS_FILE,
  }))
  const sections: SectionFile[] = []
  const incomplete = hasErrors(found)
  let lacksTools = incomplete
  reader.prefetch?.(listing.files.map(file => file.real))
  for (const file of listing.files) {
    const before = found.length
    if (file.role === 'section') {
      const section = files.parse(file, (source, noted) => readSectionFile(source, file.path, noted))
      if (!section) continue
      sections.push(section)
      // With a key misread, its scope or name may be wrong, and would only raise false clashes.
      if (found.length > before) continue
      claims.push({ scopes: section.scope, at: keySpan(section, 'scope'), path: file.path })
      attempt(found, () => store.addSection(section))
    } else {
      const parsed = files.parse(file, (source, noted) => readToolsFile(new JsonFile(source), noted))
      lacksTools ||= hasErrors(found.slice(before))
      if (!parsed) continue
      claims.push({ scopes: parsed.scope, at: parsed.scopeAt, path: file.path })
      for (const scope of parsed.scope?.length ? parsed.scope : [GLOBAL]) {
        for (const { tool, origin } of parsed.tools) {
          if (found.length - before >= MOST_FAULTS) break
          attempt(found, () => store.addTools([toToolEntry(tool, scope, origin)], scope))
        }
      }
    }
  }
  checkScopes(claims, found)
  note(problems, found)
  const reads = (real: string): boolean =>
    files.realPaths.has(real) ||
    real === settings.tokenizer ||
    wouldList(real, place, settings.ignore ?? [], listing)
  return {
    path: place.show(lone?.path ?? ''),
    prompt,
    settings,
    sections,
    skipped: listing.skipped,
    incomplete,
    lacksTools,
    reads,
  }
}

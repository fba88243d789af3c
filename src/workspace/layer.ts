import { basename, resolve } from 'node:path'
import {
  isPartialPath,
  listFolder,
  listPartials,
  SECTION_EXTENSION,
  SETTINGS_FILE,
  VARS_FILE,
  wouldList,
  type ListedFile,
  type Root,
} from '../host/listing.js'
import { disk, type Reader } from '../host/reader.js'
import { toPartial, type PartialBody } from '../program/body.js'
import type { Layer } from '../program/layers.js'
import { placesOfSettings } from '../program/link.js'
import { readPartial } from '../program/partial.js'
import type { ScopedVariable } from '../program/program.js'
import type { ScopeClaim } from '../program/scope-checks.js'
import { GLOBAL } from '../program/scope.js'
import { readSettings, type Settings } from '../program/settings.js'
import { readUnit } from '../program/unit.js'
import type { Variable } from '../program/variable.js'
import { readJsonVariables } from '../program/vars-file.js'
import { attempt, fail, hasErrors, note, type Diagnostic } from '../syntax/diagnostic.js'
import type { Span } from '../syntax/source.js'
import { partialName } from '../syntax/tag.js'
import { modelFiles } from '../tokens/model-files.js'
import { FolderFiles, openRoot } from './files.js'
import type { Folder } from './folder.js'

/** One folder's files, read. After errors it holds whatever could be. */
export interface LoadedLayer extends Layer, Omit<Folder, 'program' | 'layers'> {
  /** The folders that it extends, as absolute paths. */
  readonly bases: readonly { path: string; at: Span | undefined }[]
  readonly claims: readonly ScopeClaim[]
  /** It holds a section or a tools file. */
  readonly hasFiles: boolean
  readonly partialPaths: ReadonlyMap<string, string>
}

/** A tokenizer or template path in the settings leads from the folder. No file that it brings in may leave the project. */
function placeModelFile(
  key: 'tokenizer' | 'chatTemplate',
  settings: Settings,
  { boundary, real }: Root,
): string | undefined {
  const given = settings[key]
  if (modelFiles({ [key]: given }).length === 0) return given
  const path = resolve(real, given!)
  for (const file of modelFiles({ [key]: path })) {
    const subject = file === path ? `This ${key} path` : `The ${basename(file)} beside this tokenizer`
    boundary(disk.resolve(file)?.path ?? file, subject, settings.locate!(key)!)
  }
  return path
}

/** A folder's values. `vars` of the global scope win over the file's. */
function defaultsOf(fromFile: readonly Variable[], { scopeVariables }: Settings): ScopedVariable[] {
  const global = new Map([...fromFile, ...(scopeVariables?.get(GLOBAL) ?? [])].map(each => [each.name, each]))
  return [...new Map(scopeVariables).set(GLOBAL, [...global.values()])].flatMap(([scope, variables]) =>
    variables.map((each): ScopedVariable => ({ ...each, kind: 'variable', scope, own: true })),
  )
}

/** A "_" also hides drafts and notes, so what is wrong with one of these files counts only once it is included. */
function loadPartials(
  root: Root,
  listed: readonly ListedFile[],
  refused: readonly Diagnostic[],
): PartialBody[] {
  const unreadable = (path: string, problems: Diagnostic[]): PartialBody => ({
    ...toPartial(path, '', GLOBAL),
    unreadable: problems,
  })
  const files = new FolderFiles(root, [])
  root.reader.prefetch?.(listed.map(({ real }) => real))
  const partials = listed.map(file => {
    const partial = attempt(files.problems, () =>
      files.parse(file, (source, noted) => readPartial(source, file.path, noted)),
    )
    const problems = files.problems.splice(0)
    return partial && problems.length === 0 ? partial : unreadable(file.path, problems)
  })
  const links = refused.flatMap(problem => {
    const path = problem.file?.slice(root.show('_').length - 1) ?? ''
    return isPartialPath(path) && SECTION_EXTENSION.test(path) ? unreadable(path, [problem]) : []
  })
  return [...new Map([...links, ...partials].map(each => [each.name, each])).values()]
}

function basesOf(
  { extends: paths = [], locate }: Settings,
  { reader, boundary, real }: Root,
  problems: Diagnostic[],
): LoadedLayer['bases'] {
  return [paths].flat().flatMap(
    (written, index) =>
      attempt(problems, () => {
        const at = locate!('extends', index)!
        const found = reader.resolve(resolve(real, written))
        boundary(found?.path ?? resolve(real, written), 'This path', at)
        if (found?.kind !== 'directory')
          fail(
            'invalid-settings',
            '"extends" names a folder that does not exist. Its path leads from this folder.',
            at,
          )
        return { path: found.path, at }
      }) ?? [],
  )
}

/** Reads a folder, or one section file. It throws only when there is nothing to go on with. */
export function loadLayer(path: string, reader: Reader, problems: Diagnostic[]): LoadedLayer {
  const { root, lone } = openRoot(path, reader)
  const found: Diagnostic[] = []
  const files = new FolderFiles(root, found)
  const read = (lone ? undefined : files.parseTop(SETTINGS_FILE, readSettings)) ?? {}
  const { locate, ignore = [], scopeVariables, ...settings } = read
  delete settings.extends
  for (const key of ['tokenizer', 'chatTemplate'] as const)
    settings[key] = attempt(found, () => placeModelFile(key, read, root))
  const bases = basesOf(read, root, found)
  const listing = lone
    ? { files: [lone], skipped: [], directories: new Map() }
    : listFolder(root, ignore, found)
  const values = lone ? [] : files.parseTop(VARS_FILE, (json, noted) => readJsonVariables(json, [], noted))
  const incomplete = hasErrors(found)

  reader.prefetch?.(listing.files.map(file => file.real))
  const units = listing.files.map(file => files.parse(file, (source, noted) => readUnit(source, file, noted)))
  const refused: Diagnostic[] = []
  const partials = listPartials(root, ignore, listing, refused)
  note(problems, found)
  const named = Object.keys(settings.scopes ?? {}).map(scope => ({
    scopes: [scope],
    at: locate?.('scopes', scope),
    path: SETTINGS_FILE,
  }))
  return {
    path: root.show(lone?.path ?? ''),
    bases,
    settings,
    places: locate ? placesOfSettings(settings, locate) : {},
    definitions: [
      ...defaultsOf(values ?? [], { scopeVariables }),
      ...units.flatMap(unit => unit?.definitions ?? []),
      ...loadPartials(root, partials, refused),
    ],
    claims: [...named, ...units.flatMap(unit => unit?.claim ?? [])],
    hasFiles: listing.files.length > 0,
    partialPaths: new Map(partials.map(({ path, real }) => [real, partialName(path)])),
    skipped: listing.skipped.map(each => ({ ...each, path: root.show(each.path) })),
    incomplete,
    lacksTools:
      incomplete || listing.files.some(({ role }, index) => !(units[index]?.whole ?? role === 'section')),
    reads: real =>
      files.realPaths.has(real) ||
      modelFiles(settings).includes(real) ||
      wouldList(real, root, ignore, listing),
  }
}

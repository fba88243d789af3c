import { basename, resolve } from 'node:path'
import type { Rendered } from '../evaluate/rendered.js'
import { attempt, fail, type Diagnostic } from '../syntax/diagnostic.js'
import { isRecord } from '../syntax/json.js'
import type { ProviderOptions } from '../providers/options.js'
import type { Source } from '../syntax/source.js'
import type { Variable } from '../program/variable.js'
import { checkToolNames, compileFolder, type CompileOptions } from './compile.js'
import { refuseCallLog } from './call-log.js'
import { refuseConflict } from '../syntax/conflicts.js'
import { JsonFile } from '../syntax/json-file.js'
import { SECTION_EXTENSION } from '../host/listing.js'
import { createPrompt, loadFolder, openPlace, type Folder, type Overrides } from './load.js'
import { displayPath, type Reader } from '../host/reader.js'
import { lessFinalNewline, toSource } from '../syntax/text.js'

/** What a command works on. */
export interface Target {
  /** As reports show it. */
  readonly path: string
  /** `section` is one section file, and `text` a finished prompt. */
  readonly kind: 'folder' | 'section' | 'text' | 'saved' | 'request'
  readonly scopes: readonly string[]
  readonly options: ProviderOptions
  /** Absent for a saved build and a captured request. */
  readonly folder?: Folder
  /** With errors in `problems`, the result holds what could be rendered. Throws for an unknown scope. */
  compile(scope: string, options: CompileOptions, problems: Diagnostic[]): Promise<Rendered>
}

export interface TargetOptions {
  reader: Reader
  /** Takes a Markdown file as a finished prompt. */
  literal?: boolean
  overrides?: Overrides
  /** Values from outside the folder; later ones win. */
  variables?: readonly Variable[]
  /** Some of those could not be read. */
  incomplete?: boolean
}

const JSON_EXTENSION = /\.(json[cl]?|ndjson)$/i
const BRACE_CODES = ['malformed-reference', 'unclosed-raw', 'unknown-variable']

function finishedPrompt(source: Source, real: string, overrides: Overrides): Folder {
  refuseConflict(source)
  const prompt = createPrompt({}, overrides)
  const origin = { path: basename(source.file), body: { source, offset: 0 }, keys: {} }
  const section = { name: 'prompt', text: lessFinalNewline(source.text), interpolate: false, origin }
  prompt.store.addSection(section)
  const reads = (path: string): boolean => path === real
  return {
    path: source.file,
    prompt,
    settings: {},
    sections: [section],
    skipped: [],
    incomplete: false,
    reads,
  }
}

function folderTarget(folder: Folder, kind: Target['kind']): Target {
  const compile: Target['compile'] = async (scope, options, problems) => {
    const found: Diagnostic[] = []
    const rendered = await compileFolder(folder, scope, options, found)
    for (const problem of found) {
      const hint = kind === 'section' && BRACE_CODES.includes(problem.code)
      problems.push(
        hint
          ? { ...problem, message: `${problem.message} If the file is a finished prompt, pass --literal.` }
          : problem,
      )
    }
    return rendered
  }
  return {
    path: folder.path,
    kind,
    scopes: folder.prompt.scopes,
    options: folder.prompt.store.options,
    folder,
    compile,
  }
}

/** A log or a pipe may hold a request, or a saved build, under any name. Read as prose, it would give false figures. */
export async function holdsJson(source: Source): Promise<boolean> {
  if (JSON_EXTENSION.test(source.file)) return true
  const value = /^\s*\{/.test(source.text) ? attempt([], () => new JsonFile(source).value) : undefined
  if (!isRecord(value)) return false
  return 'formatVersion' in value || !!(await import('../providers/formats.js')).readRequest(value)
}

async function readJsonTarget(
  json: JsonFile,
  overrides: Overrides,
  problems: Diagnostic[],
): Promise<Rendered> {
  if (overrides.maxTokens !== undefined)
    fail('usage', '--max-tokens needs a folder or a text file, not JSON.')
  if (isRecord(json.value) && 'formatVersion' in json.value) {
    return (await import('../captured/saved-build.js')).readSavedBuild(json, overrides, problems)
  }
  const request = (await import('../providers/formats.js')).readRequest(json.value)
  if (request) return (await import('../captured/request.js')).compileRequest(json, request, overrides)
  const message =
    'This JSON is neither a saved build nor the body of a provider request. ' +
    'If a log wraps the request, save the body alone; for a tools or settings file, name its folder.'
  return fail('unknown-json', message, json.source.file)
}

/** Opens a folder or a file. Problems that leave something to go on with go to `problems`; others are thrown. */
export async function openTarget(
  path: string,
  options: TargetOptions,
  problems: Diagnostic[],
): Promise<Target> {
  const { reader, literal, overrides = {}, variables = [] } = options
  const { lone } = openPlace(path, reader)
  if (!lone || (SECTION_EXTENSION.test(path) && !literal)) {
    if (literal) fail('usage', `--literal takes a file as a finished prompt, but ${path} is a folder.`)
    const folder = loadFolder(path, reader, overrides, problems)
    for (const variable of variables) folder.prompt.store.override(variable)
    for (const problem of checkToolNames(folder)) problems.push(problem)
    return folderTarget(
      options.incomplete ? { ...folder, incomplete: true } : folder,
      lone ? 'section' : 'folder',
    )
  }

  const file = displayPath(resolve(path))
  // A saved build or a request holds values, which no diagnostic may quote.
  const source = toSource(reader.read(lone.real), file, JSON_EXTENSION.test(path))
  if (!literal || source.confidential) refuseCallLog(source)
  if ((literal && !source.confidential) || !(await holdsJson(source)))
    return folderTarget(finishedPrompt(source, lone.real, overrides), 'text')
  const rendered = await readJsonTarget(new JsonFile({ ...source, confidential: true }), overrides, problems)
  const compile: Target['compile'] = async scope =>
    scope === rendered.scope
      ? rendered
      : fail('unknown-scope', `${source.file} holds only the scope "${rendered.scope}". Leave out --scope.`)
  return {
    path: source.file,
    kind: rendered.request ? 'request' : 'saved',
    scopes: [rendered.scope],
    options: rendered.options,
    compile,
  }
}

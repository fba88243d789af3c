import { basename, resolve } from 'node:path'
import type { Compiled } from '../cache/compiled.js'
import { attempt, fail, type Diagnostic } from '../core/diagnostic.js'
import { isRecord } from '../core/json.js'
import type { ProviderOptions } from '../core/options.js'
import type { Source } from '../core/source.js'
import type { Variable } from '../core/variable.js'
import { checkToolNames, compileFolder, type CompileOptions } from './compile.js'
import { JsonFile } from './json-file.js'
import { SECTION_EXTENSION } from './listing.js'
import { createPrompt, loadFolder, openPlace, type Folder, type Overrides } from './load.js'
import { displayPath, type Reader } from './reader.js'
import { lessFinalNewline, toSource } from './text.js'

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
  compile(scope: string, options: CompileOptions, problems: Diagnostic[]): Promise<Compiled>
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
    const compiled = await compileFolder(folder, scope, options, found)
    for (const problem of found) {
      const hint = kind === 'section' && BRACE_CODES.includes(problem.code)
      problems.push(
        hint
          ? { ...problem, message: `${problem.message} If the file is a finished prompt, pass --literal.` }
          : problem,
      )
    }
    return compiled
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
): Promise<Compiled> {
  if (overrides.maxTokens !== undefined)
    fail('usage', '--max-tokens needs a folder or a text file, not JSON.')
  if (isRecord(json.value) && 'formatVersion' in json.value) {
    return (await import('./saved-build.js')).readSavedBuild(json, overrides, problems)
  }
  const request = (await import('../providers/formats.js')).readRequest(json.value)
  if (request) return (await import('./captured-request.js')).compileRequest(json, request, overrides)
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
  if ((literal && !source.confidential) || !(await holdsJson(source)))
    return folderTarget(finishedPrompt(source, lone.real, overrides), 'text')
  const compiled = await readJsonTarget(new JsonFile({ ...source, confidential: true }), overrides, problems)
  const compile: Target['compile'] = async scope =>
    scope === compiled.scope
      ? compiled
      : fail('unknown-scope', `${source.file} holds only the scope "${compiled.scope}". Leave out --scope.`)
  return {
    path: source.file,
    kind: compiled.request ? 'request' : 'saved',
    scopes: [compiled.scope],
    options: compiled.options,
    compile,
  }
}

import { basename, resolve } from 'node:path'
import type { Reevaluate } from '../cache/variants.js'
import { evaluate, type EvaluateOptions } from '../evaluate/evaluate.js'
import type { Rendered } from '../evaluate/rendered.js'
import type { Given } from '../evaluate/values.js'
import { budgetOf } from '../evaluate/view.js'
import { SECTION_EXTENSION } from '../host/listing.js'
import { displayPath, type Reader } from '../host/reader.js'
import { link } from '../program/link.js'
import { withOverrides, type Overrides } from '../program/overrides.js'
import { GLOBAL } from '../program/scope.js'
import { toSections } from '../program/section.js'
import { checkToolMentions } from '../program/tool-mentions.js'
import type { Variable } from '../program/variable.js'
import type { ProviderOptions } from '../providers/options.js'
import { cacheRules } from '../providers/rules.js'
import { refuseConflict } from '../syntax/conflicts.js'
import { attempt, fail, note, type Diagnostic } from '../syntax/diagnostic.js'
import { JsonFile } from '../syntax/json-file.js'
import { isRecord } from '../syntax/json.js'
import type { Source } from '../syntax/source.js'
import { lessFinalNewline, toSource } from '../syntax/text.js'
import { loadCounter } from '../tokens/load.js'
import { refuseCallLog } from './call-log.js'
import { openRoot } from './files.js'
import { loadFolder, type Folder } from './load.js'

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
  /** Evaluates a scope. With errors in `problems`, the result holds what could be rendered. Throws for an unknown scope. */
  evaluate(scope: string, options: TargetRequest, problems: Diagnostic[]): Promise<Rendered>
}

export interface TargetRequest extends Omit<EvaluateOptions, 'counter'> {
  /** They win over the target's own. */
  values?: Given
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

function finishedPrompt(source: Source, real: string): Folder {
  refuseConflict(source)
  const origin = { path: basename(source.file), body: { source, offset: 0 }, keys: {} }
  const sections = toSections(
    { name: 'prompt', text: lessFinalNewline(source.text), interpolate: false, origin },
    GLOBAL,
  )
  return {
    path: source.file,
    program: link({}, sections, []),
    layers: [source.file],
    skipped: [],
    incomplete: false,
    reads: path => path === real,
  }
}

/** A problem that only echoes a file that failed to load. */
function isEcho({ code }: Diagnostic, { incomplete, lacksTools }: Folder): boolean {
  return code === 'unknown-tool'
    ? !!lacksTools
    : incomplete && (code === 'unknown-variable' || code === 'missing-value')
}

export function folderTarget(
  loaded: Folder,
  kind: Target['kind'],
  { overrides = {}, variables, incomplete }: TargetOptions,
): Target {
  const program = withOverrides(loaded.program, overrides, variables)
  const folder = { ...loaded, program, incomplete: loaded.incomplete || !!incomplete }
  const hint = ' If the file is a finished prompt, pass --literal.'
  const evaluateScope: Target['evaluate'] = async (scope, request, problems) => {
    const { values = {}, options = program.settings } = request
    const found: Diagnostic[] = []
    const countsTokens = budgetOf(program, scope).maxTokens !== undefined
    const counter = countsTokens ? await loadCounter(cacheRules(options).tokenizer) : undefined
    const rendered = evaluate(program, scope, values, { ...request, counter }, found)
    for (const problem of found.filter(each => !isEcho(each, folder))) {
      const isBrace = kind === 'section' && BRACE_CODES.includes(problem.code)
      problems.push(isBrace ? { ...problem, message: problem.message + hint } : problem)
    }
    return rendered
  }
  return {
    path: folder.path,
    kind,
    scopes: program.scopes.map(({ name }) => name),
    options: program.settings,
    folder,
    evaluate: evaluateScope,
  }
}

/** A log or a pipe may hold a request, or a saved build, under any name. Read as prose, it would give false figures. */
export async function holdsJson(source: Source): Promise<boolean> {
  if (JSON_EXTENSION.test(source.file)) return true
  const value = /^\s*\{/.test(source.text) ? attempt([], () => new JsonFile(source).value) : undefined
  if (!isRecord(value)) return false
  return 'formatVersion' in value || !!(await import('../providers/captured.js')).readRequest(value)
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
  const request = (await import('../providers/captured.js')).readRequest(json.value)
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
  const { reader, literal, overrides = {} } = options
  const { lone } = openRoot(path, reader)
  if (!lone || (SECTION_EXTENSION.test(path) && !literal)) {
    if (literal) fail('usage', `--literal takes a file as a finished prompt, but ${path} is a folder.`)
    const folder = loadFolder(path, reader, problems)
    const { program, lacksTools } = folder
    if (!lacksTools) note(problems, checkToolMentions(program, program.scopes, new Set(program.knownTools)))
    return folderTarget(folder, lone ? 'section' : 'folder', options)
  }

  const file = displayPath(resolve(path))
  // A saved build or a request holds values, which no diagnostic may quote.
  const source = toSource(reader.read(lone.real), file, JSON_EXTENSION.test(path))
  if (!literal || source.confidential) await refuseCallLog(source)
  if ((literal && !source.confidential) || !(await holdsJson(source)))
    return folderTarget(finishedPrompt(source, lone.real), 'text', { reader, overrides })
  const rendered = await readJsonTarget(new JsonFile({ ...source, confidential: true }), overrides, problems)
  const evaluateScope: Target['evaluate'] = async scope =>
    scope === rendered.scope
      ? rendered
      : fail('unknown-scope', `${source.file} holds only the scope "${rendered.scope}". Leave out --scope.`)
  return {
    path: source.file,
    kind: rendered.request ? 'request' : 'saved',
    scopes: [rendered.scope],
    options: rendered.options,
    evaluate: evaluateScope,
  }
}

/** Evaluates one of a target's scopes again, under values that a search has found. */
export function reevaluator(
  target: Target | undefined,
  scope: string | undefined,
  examples?: TargetRequest['examples'],
): Reevaluate {
  return async ({ values, tools }) => {
    const problems: Diagnostic[] = []
    const rendered = await target!.evaluate(scope!, { standIns: true, examples, values, tools }, problems)
    return problems.some(({ code }) => code === 'invalid-value' || code === 'misspelt-variable')
      ? undefined
      : rendered
  }
}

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
import { fail, note, type Diagnostic } from '../syntax/diagnostic.js'
import { JsonFile } from '../syntax/json-file.js'
import type { Source } from '../syntax/source.js'
import { lessFinalNewline, toSource } from '../syntax/text.js'
import { loadCounter } from '../tokens/load.js'
import { refuseCallLog } from './call-log.js'
import { openRoot } from './files.js'
import type { Folder } from './folder.js'
import { holdsJson, JSON_EXTENSION, readJsonTarget } from './json-target.js'
import { loadFolder } from './load.js'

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
  { overrides = {}, variables, incomplete }: Omit<TargetOptions, 'reader'> = {},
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

/** Opens a file that is no template: a finished prompt, a saved build or a captured request. */
async function openFinished(
  path: string,
  real: string,
  { reader, literal, overrides = {} }: TargetOptions,
  problems: Diagnostic[],
): Promise<Target> {
  const file = displayPath(resolve(path))
  // A saved build or a request holds values, which no diagnostic may quote.
  const source = toSource(reader.read(real), file, JSON_EXTENSION.test(path))
  if (!literal || source.confidential) await refuseCallLog(source)
  if ((literal && !source.confidential) || !(await holdsJson(source)))
    return folderTarget(finishedPrompt(source, real), 'text', { overrides })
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

/** Opens a folder or a file. Problems that leave something to go on with go to `problems`; others are thrown. */
export async function openTarget(
  path: string,
  options: TargetOptions,
  problems: Diagnostic[],
): Promise<Target> {
  const { reader, literal } = options
  const { lone } = openRoot(path, reader)
  if (lone && (literal || !SECTION_EXTENSION.test(path)))
    return openFinished(path, lone.real, options, problems)
  if (literal) fail('usage', `--literal takes a file as a finished prompt, but ${path} is a folder.`)
  const folder = loadFolder(path, reader, problems)
  const { program, lacksTools } = folder
  if (!lacksTools) note(problems, checkToolMentions(program, program.scopes, new Set(program.knownTools)))
  return folderTarget(folder, lone ? 'section' : 'folder', options)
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

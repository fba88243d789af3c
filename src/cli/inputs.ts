import { basename, resolve } from 'node:path'
import { disk, displayPath, refuseLargeFile, type Reader } from '../host/reader.js'
import type { Variable } from '../program/variable.js'
import { foldNames, readJsonVariables } from '../program/vars-file.js'
import { BUILT_IN_TOKENIZERS } from '../providers/options.js'
import { diagnosticsOf, fail, note, warning, type Diagnostic } from '../syntax/diagnostic.js'
import { VARIABLE_NAME_RULE } from '../syntax/expression.js'
import { JsonFile } from '../syntax/json-file.js'
import { LIMITS } from '../syntax/limits.js'
import { isOwnServer } from '../providers/rules.js'
import { suggest } from '../syntax/suggest.js'
import { lessFinalNewline, toSource } from '../syntax/text.js'
import { openTarget, type Target } from '../workspace/target.js'
import type { Assignment, InputFlags } from './flags.js'
import { countingReads, endProgress } from './progress.js'

const STDIN = '<stdin>'
let stdin: Promise<Uint8Array> | undefined

async function readStdin(): Promise<Uint8Array> {
  if (process.stdin.isTTY) endProgress()
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > LIMITS.fileBytes) refuseLargeFile(resolve(STDIN))
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

async function readVarsFile(
  path: string,
  reader: Pick<Reader, 'read'>,
  problems: Diagnostic[],
): Promise<Variable[]> {
  const isJson = path === '-' || /\.jsonc?$/i.test(path)
  if (!isJson && !/^\.env\.|\.env$/i.test(basename(path))) {
    const hint = /^\w+=/.test(path) ? ' For one value, use --var.' : ''
    fail(
      'usage',
      `--vars takes JSON (*.json, *.jsonc, or - for stdin) or an env file (.env, *.env, .env.*).${hint}`,
    )
  }
  const bytes = path === '-' ? await (stdin ??= readStdin()) : reader.read(resolve(path))
  const source = toSource(bytes, path === '-' ? STDIN : displayPath(resolve(path)), true)
  if (isJson) return readJsonVariables(new JsonFile(source), [], problems)
  return (await import('../program/env-file.js')).readEnvVariables(source, problems)
}

function readProcessVariables(prefix: string, problems: Diagnostic[]): Variable[] {
  const matching = Object.entries(process.env).filter(([name]) => name.startsWith(prefix))
  const variables = foldNames(
    matching.map(([name, value]) => ({ name: name.slice(prefix.length), value })),
    problems,
  )
  if (variables.length === 0 && matching.length > 0) {
    problems.push(
      warning('unused-value', `--env ${prefix} leaves no usable name. Did you mean --env ${prefix}_?`),
    )
  }
  return variables
}

function readAssignment({ flag, name, value }: Assignment, reader: Pick<Reader, 'read'>): Variable[] {
  if (!name) fail('usage', `${flag} takes name=${flag === '--var' ? 'value' : 'path'}. ${VARIABLE_NAME_RULE}`)
  if (flag === '--var') return [{ name, value }]
  const source = toSource(reader.read(resolve(value)), displayPath(resolve(value)), true)
  return [{ name, value: lessFinalNewline(source.text), at: { source, offset: 0 } }]
}

/** The files that the variable flags name, as absolute paths. */
export function valueFiles({ vars = [], var: assignments = [] }: InputFlags): string[] {
  const named = assignments.filter(({ flag }) => flag === '--var-file').map(({ value }) => value)
  return [...vars.filter(path => path !== '-'), ...named].map(path => resolve(path))
}

export interface Readers {
  target: Reader
  /** For the files that the variable flags name. */
  values: Pick<Reader, 'read'>
}

/** Opens a command's target with its flags applied. Throws only when there is nothing to go on with. */
export async function openInput(
  path: string,
  flags: InputFlags,
  problems: Diagnostic[],
  readers: Readers = { target: disk, values: disk },
): Promise<Target> {
  const found: Diagnostic[] = []
  const steps = [
    ...(flags.vars ?? []).map(file => () => readVarsFile(file, readers.values, found)),
    ...(flags.env ?? []).map(prefix => async () => readProcessVariables(prefix, found)),
    ...(flags.var ?? []).map(assignment => async () => readAssignment(assignment, readers.values)),
  ]
  let variables: Variable[] = []
  let incomplete = false
  for (const step of steps) {
    try {
      variables = variables.concat(await step())
    } catch (thrown) {
      note(found, diagnosticsOf(thrown))
      incomplete = true
    }
  }
  note(problems, found)
  const { provider, model, tokenizer, chatTemplate, maxTokens, literal } = flags
  if (tokenizer && !BUILT_IN_TOKENIZERS.includes(tokenizer) && !disk.resolve(resolve(tokenizer)))
    fail(
      'usage',
      `--tokenizer names no file, and no built-in one. ${suggest(tokenizer, BUILT_IN_TOKENIZERS)}`,
    )
  if (chatTemplate && !disk.resolve(resolve(chatTemplate))) fail('usage', '--chat-template names no file.')
  if (chatTemplate && provider && !isOwnServer(provider))
    fail('usage', `--chat-template is for a server of your own, which ${provider} is not.`)
  const overrides = { provider, model, tokenizer, chatTemplate, maxTokens }
  return openTarget(
    path,
    { reader: countingReads(readers.target), literal, overrides, variables, incomplete },
    problems,
  )
}

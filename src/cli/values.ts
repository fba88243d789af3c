// The values that `--vars`, `--env`, `--var` and `--var-file` give.
import { basename, resolve } from 'node:path'
import { disk, displayPath, refuseLargeFile, type Reader } from '../host/reader.js'
import type { Variable } from '../program/variable.js'
import { foldNames, readJsonVariables } from '../program/vars-file.js'
import { diagnosticsOf, fail, note, warning, type Diagnostic } from '../syntax/diagnostic.js'
import { VARIABLE_NAME_RULE } from '../syntax/expression.js'
import { JsonFile } from '../syntax/json-file.js'
import { LIMITS } from '../syntax/limits.js'
import type { Source } from '../syntax/source.js'
import { lessFinalNewline, toSource } from '../syntax/text.js'
import type { Assignment, InputFlags } from './flags.js'
import { endProgress } from './progress.js'

export type ValueReader = Pick<Reader, 'read'>

const STDIN = '<stdin>'
/** Stdin and a pipe can be read only once, so their bytes serve every version and target of a run. */
let stdin: Promise<Uint8Array> | undefined
const pipes = new Map<string, Uint8Array>()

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

function readSource(given: string, reader: ValueReader): Source {
  const path = resolve(given)
  const bytes = pipes.get(path) ?? reader.read(path)
  if (disk.resolve(path)?.kind === 'other') pipes.set(path, bytes)
  return toSource(bytes, displayPath(path), true)
}

async function readVarsFile(path: string, reader: ValueReader, problems: Diagnostic[]): Promise<Variable[]> {
  const isJson = path === '-' || /\.jsonc?$/i.test(path)
  if (!isJson && !/^\.env\.|\.env$/i.test(basename(path))) {
    const hint = /^\w+=/.test(path) ? ' For one value, use --var.' : ''
    fail(
      'usage',
      `--vars takes JSON (*.json, *.jsonc, or - for stdin) or an env file (.env, *.env, .env.*).${hint}`,
    )
  }
  const source =
    path === '-' ? toSource(await (stdin ??= readStdin()), STDIN, true) : readSource(path, reader)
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

function readAssignment({ flag, name, value }: Assignment, reader: ValueReader): Variable[] {
  if (!name) fail('usage', `${flag} takes name=${flag === '--var' ? 'value' : 'path'}. ${VARIABLE_NAME_RULE}`)
  if (flag === '--var') return [{ name, value }]
  const source = readSource(value, reader)
  return [{ name, value: lessFinalNewline(source.text), at: { source, offset: 0 } }]
}

/** The files that the variable flags name, as absolute paths. */
export function valueFiles({ vars = [], var: assignments = [] }: InputFlags): string[] {
  const named = assignments.filter(({ flag }) => flag === '--var-file').map(({ value }) => value)
  return [...vars.filter(path => path !== '-'), ...named].map(path => resolve(path))
}

/** Later ones win. `incomplete` says that some could not be read. */
export async function readValues(
  flags: InputFlags,
  reader: ValueReader,
  problems: Diagnostic[],
): Promise<{ variables: Variable[]; incomplete: boolean }> {
  const steps = [
    ...(flags.vars ?? []).map(file => () => readVarsFile(file, reader, problems)),
    ...(flags.env ?? []).map(prefix => async () => readProcessVariables(prefix, problems)),
    ...(flags.var ?? []).map(assignment => async () => readAssignment(assignment, reader)),
  ]
  let variables: Variable[] = []
  let incomplete = false
  for (const step of steps) {
    try {
      variables = variables.concat(await step())
    } catch (thrown) {
      note(problems, diagnosticsOf(thrown))
      incomplete = true
    }
  }
  return { variables, incomplete }
}

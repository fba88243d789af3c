import { resolve } from 'node:path'
import { setFlagsFromString } from 'node:v8'
import { disk } from '../../host/reader.js'
import { fileSize, STDIN } from '../../host/stream.js'
import type { Program } from '../../program/program.js'
import type { CacheOptions } from '../../providers/options.js'
import { namedProvider } from '../../providers/rules.js'
import type { Call } from '../../providers/types.js'
import { defined } from '../../providers/write.js'
import { Ledger } from '../../replay/ledger.js'
import { parseMap } from '../../replay/map.js'
import { inOrder } from '../../replay/order.js'
import { logName, LogReader, TOO_DEEP } from '../../replay/read.js'
import { Replay } from '../../replay/replay.js'
import { htmlReplay } from '../../report/replay/html.js'
import { callJson, replayJson } from '../../report/replay/json.js'
import { markdownReplay, prettyReplay } from '../../report/replay/text.js'
import { placeName, type ReplayReport } from '../../report/replay/wording.js'
import { error, fail, warning, type Diagnostic } from '../../syntax/diagnostic.js'
import { formatNumber, plural } from '../../syntax/numbers.js'
import { print, styleOf } from '../io.js'
import { setStatus } from '../progress.js'
import type { ReplayFlags } from '../replay-flags.js'

const FORMATS: Record<ReplayFlags['format'], (report: ReplayReport) => string> = {
  pretty: report => prettyReplay(report, styleOf('stdout')),
  markdown: markdownReplay,
  json: replayJson,
  html: htmlReplay,
}

async function loadProgram(path: string, problems: Diagnostic[]): Promise<Program> {
  return (await import('../../workspace/load.js')).loadFolder(path, disk, problems).program
}

/** A folder's own figures hold for the model that it names, and the flags' for every call. */
function figuresFor(
  { inputPrice, readPrice }: ReplayFlags,
  program: Program | undefined,
): (call: Call) => CacheOptions {
  const settings = program?.settings ?? {}
  return ({ provider, model }) => ({
    ...(namedProvider(settings) === provider &&
      (settings.model ?? model) === model && { ...settings.cache, ttl: undefined, markers: undefined }),
    ...defined({ inputPrice, readPrice }),
  })
}

function logPaths(given: readonly string[]): string[] {
  if (given.length === 0 && process.stdin.isTTY) fail('usage', 'Name a log, or pipe one in.')
  // A file that two patterns match is read once.
  return given.length === 0
    ? [STDIN]
    : [...new Set(given.map(path => (path === STDIN ? path : resolve(path))))]
}

function refuseEmpty(logs: readonly string[], { faults: [fault], ignored }: LogReader): never {
  const cure =
    'If the log holds the bodies of its requests, say where with --map request=PATH,usage=PATH,time=PATH.'
  const other = ignored ? ' Its requests failed, or have no prompt in their bodies.' : ''
  const why = fault ? ` ${placeName(fault)}: ${fault.reason}. ${cure}` : other
  return fail(
    'invalid-log',
    `Found no call to a model in ${logs.length === 1 ? logs[0] : 'these logs'}.${why}`,
  )
}

export async function replay(
  given: readonly string[],
  flags: ReplayFlags,
  problems: Diagnostic[],
): Promise<void> {
  if (flags.calls && flags.format !== 'pretty' && flags.format !== 'json')
    fail('usage', `--calls prints JSON lines, so it cannot go with --format ${flags.format}.`)
  const paths = logPaths(given)
  const map = flags.map === undefined ? undefined : parseMap(flags.map)
  const size = paths.reduce((sum, path) => sum + (fileSize(path) ?? NaN), 0)
  const program = flags.prompts === undefined ? undefined : await loadProgram(flags.prompts, problems)
  const findSource = program && (await import('../../replay/sources.js')).sourceFinder(program)
  const ledger = new Ledger({ findSource, keepsRows: flags.format === 'html' })
  const { total } = ledger

  // Left to itself, V8 lets garbage grow to three times what is remembered of the log.
  setFlagsFromString('--heap-growing-percent=150')
  let done = 0
  const onRead = (bytes: number): void => {
    done += bytes
    const share = size ? `${Math.floor((100 * done) / size)}%` : `${formatNumber(done / 1e6)} MB`
    setStatus(`Read ${share}, ${plural(total.calls, 'call')}`)
  }
  const reader = new LogReader({ map, model: flags.model, provider: flags.provider, onRead })
  const judge = new Replay(figuresFor(flags, program))
  // Lines that go to a file or a pipe leave the status line where it is.
  const endsProgress = process.stdout.isTTY === true
  for await (const logged of inOrder(paths, reader)) {
    const judged = await judge.judge(logged)
    if (!judged) {
      reader.skip(logged.at, TOO_DEEP)
      continue
    }
    const { tally, findings } = ledger.add(judged)
    if (flags.calls) await print('stdout', callJson(judged, tally, findings), endsProgress)
  }

  const logs = paths.map(logName)
  if (total.calls === 0) refuseEmpty(logs, reader)
  const rate = (100 * total.read) / total.input
  if (rate < (flags.minHitRate ?? 0)) {
    const message = `The hit rate is ${Math.floor(rate * 10) / 10}%, and --min-hit-rate asks for ${flags.minHitRate}%.`
    problems.push(error('below-min-hit-rate', message))
    // Set before printing, since a closed pipe ends the process there.
    process.exitCode = 1
  }
  const { conversations } = judge.linker
  const report = { logs, ledger, reader, conversations, prompts: flags.prompts, quotes: flags.text }
  if (!flags.calls) return print('stdout', FORMATS[flags.format](report))
  for (const fault of reader.faults) {
    const message = `Skipped ${placeName(fault)}, one of ${formatNumber(reader.skipped)}: ${fault.reason}.`
    problems.push(warning('skipped-record', message))
  }
}

import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { fail } from '../syntax/diagnostic.js'
import { Memo } from '../tokens/memo.js'
import type { JinjaJob, JinjaResult } from './jinja-process.js'

const SECONDS = 5
const MEMORY_MIB = 512
/** The output may be this many times the template and the request, and `SPARE_BYTES` more. */
const GROWTH = 4
const SPARE_BYTES = 1024 * 1024

/**
 * The interpreter reaches no JavaScript object, file or module, but it sets no limit on time or memory. Only a
 * process can be stopped in the middle of a loop, or run out of memory without taking this one along.
 */
const results = new Memo((input): JinjaResult | string => {
  const flags = [
    '--permission',
    `--max-old-space-size=${MEMORY_MIB}`,
    '--disallow-code-generation-from-strings',
  ]
  const { stdout, status, error } = spawnSync(
    process.execPath,
    [...flags, join(__filename, '../chunks/jinja.cjs')],
    {
      input,
      env: { TZ: process.env.TZ },
      stdio: ['pipe', 'pipe', 'ignore'],
      encoding: 'utf8',
      timeout: SECONDS * 1000,
      killSignal: 'SIGKILL',
      maxBuffer: Buffer.byteLength(input) * GROWTH + SPARE_BYTES,
    },
  )
  const code = (error as NodeJS.ErrnoException | undefined)?.code
  if (code === 'ETIMEDOUT') return `may run for at most ${SECONDS} seconds`
  if (code === 'ENOBUFS') return `may write at most ${GROWTH} times the size of its input, and 1 MiB more`
  return status === 0 ? (JSON.parse(stdout) as JinjaResult) : `may use at most ${MEMORY_MIB} MiB of memory`
})

/** Renders an untrusted template. `file` is for the error when it passes a limit. */
export function renderJinja(job: JinjaJob, file: string): JinjaResult {
  results.sweepIfFull()
  const result = results.get(JSON.stringify(job))
  return typeof result === 'string' ? fail('limit-exceeded', `A chat template ${result}.`, file) : result
}

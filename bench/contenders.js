// Ways to run something that is timed. Each gives `sample()`, in ms, and `finish()`, with its output and peak memory.
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'

export const benchFile = path => fileURLToPath(new URL(path, import.meta.url))
export const BIN = benchFile('../bin/dsh-prompt.js')
const PROBE = ['--require', benchFile('probe.cjs')]
const PATIENCE = 120_000
// Extra certificates add about 70 ms to the start of every Node process.
const env = {
  ...process.env,
  NODE_EXTRA_CA_CERTS: undefined,
  NODE_OPTIONS: undefined,
  FORCE_COLOR: undefined,
}

/** A whole Node process. Memory is taken in one more run, so that the probe is not timed. */
export function command(cwd, args, prepare = () => {}) {
  const run = flags => {
    prepare()
    const options = { cwd, env, maxBuffer: 2 ** 30, stdio: ['ignore', 'pipe', 'pipe', 'pipe'] }
    const started = performance.now()
    const result = spawnSync(process.execPath, [...flags, ...args], options)
    const time = performance.now() - started
    if (result.status !== 0) throw new Error(`${args.join(' ')} failed:\n${result.stderr}${result.stdout}`)
    return { time, ...result }
  }
  return {
    sample: () => run([]).time,
    finish() {
      const { stdout, output } = run(PROBE)
      return { output: stdout.toString(), peak: JSON.parse(output[3]).peak }
    },
  }
}

/** A process that stays running, read a line at a time. */
function resident(cwd, args) {
  const stdio = ['pipe', 'pipe', 'inherit', 'pipe']
  const child = spawn(process.execPath, ['--expose-gc', ...PROBE, ...args], { cwd, env, stdio })
  const kill = () => child.kill()
  process.on('exit', kill)
  const reader = input => {
    const lines = createInterface({ input })[Symbol.asyncIterator]()
    return async () => {
      const timer = setTimeout(kill, PATIENCE)
      const { value, done } = await lines.next()
      clearTimeout(timer)
      if (done) throw new Error(`${args.join(' ')} ended without an answer.`)
      return value
    }
  }
  const probe = reader(child.stdio[3])
  const memory = async () => (child.kill('SIGUSR2'), JSON.parse(await probe()))
  const stop = async () => {
    const { peak } = await memory()
    process.off('exit', kill)
    kill()
    await once(child, 'exit')
    return peak
  }
  return { send: line => child.stdin.write(`${line}\n`), line: reader(child.stdout), memory, stop }
}

/** One of the steps in `steps/`, called in a loop in a process of its own, so that no two share a heap or a JIT. */
export async function step(file, name, options) {
  const { send, line, stop } = resident('.', [benchFile('worker.js'), file, name, JSON.stringify(options)])
  const ask = async request => (send(request), JSON.parse(await line()))
  await line()
  return {
    sample: () => ask('sample'),
    finish: async () => ({ output: await ask('output'), peak: await stop() }),
  }
}

/** The real binary's `watch`, from the write of a file to its report on stdout. `fileAt` gives each save. */
export async function watcher(cwd, fileAt, flags = []) {
  const { line, memory, stop } = resident(cwd, [BIN, 'watch', ...flags])
  await line()
  let saves = 0
  let output
  return {
    memory,
    async sample() {
      const { path, text } = fileAt(saves++)
      const started = performance.now()
      writeFileSync(path, text)
      do output = await line()
      while (!/Prefix cache breaks|"event":"change"/.test(output))
      return performance.now() - started
    },
    finish: async () => ({ output, peak: await stop() }),
  }
}

export function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1]
}

/** Samples the contenders in turn, after one round that is not counted, so that a busy moment hits all alike. */
export async function race(contenders, rounds) {
  const times = contenders.map(() => [])
  for (let round = 0; round <= rounds; round++)
    for (const [index, { sample }] of contenders.entries()) times[index].push(await sample())
  const results = []
  for (const [index, { finish }] of contenders.entries())
    results.push({ time: median(times[index].slice(1)), ...(await finish()) })
  return results
}

// `replay` on a long log, against reading and parsing it alone.
import { closeSync, openSync, rmSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { agentLog } from '../agent-log.js'
import { benchFile, BIN, command, race } from '../contenders.js'
import { duration, megabytes, table, times, verdict } from '../format.js'

const BYTES = 300e6
const SHAPE = { conversations: Infinity, atOnce: 40, turns: 50, resultLines: 50, ruleLines: 300 }
const LOGS = {
  healthy: ['healthy'],
  'a fault in 6 of 10 conversations':
    'healthy clock healthy tool-order window pause retry no-marker model sub-agent'.split(' '),
}

function writeLog(path, habits) {
  const descriptor = openSync(path, 'w')
  let size = 0
  for (const call of agentLog({ ...SHAPE, habits }))
    if ((size += writeSync(descriptor, `${JSON.stringify(call)}\n`)) >= BYTES) break
  closeSync(descriptor)
}

export async function replay({ root, wideRounds }) {
  const row = table(`A log of ${megabytes(BYTES)}`, 'log', 'replay', 'by `readline`', 'by chunks', 'peak')
  const path = join(root, 'calls.jsonl')
  for (const [name, habits] of Object.entries(LOGS)) {
    writeLog(path, habits)
    const contenders = [
      command(root, [BIN, 'replay', path, '--json']),
      ...['replay-lines', 'replay'].map(name => command(root, [benchFile(`alternatives/${name}.js`), path])),
    ]
    const [ours, ...plain] = await race(contenders, wideRounds)
    rmSync(path)
    if (plain.some(({ output }) => Number(output) !== JSON.parse(ours.output).calls))
      throw new Error('The counts of calls differ.')
    const against = ({ time }) =>
      verdict(`${duration(time)}, ${times(ours.time / time)}`, ours.time <= 3 * time)
    row(name, duration(ours.time), ...plain.map(against), verdict(megabytes(ours.peak), ours.peak < 500e6))
  }
}

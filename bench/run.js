// `npm run bench`. docs/performance.md describes the method.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { cpus, loadavg, tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { Argument, program } from 'commander'
import { editor } from './suites/editor.js'
import { features } from './suites/features.js'
import * as goals from './suites/goals.js'
import { recordings } from './suites/recordings.js'
import { replay } from './suites/replay.js'
import * as scaling from './suites/scaling.js'
import { shipping } from './suites/shipping.js'

const SUITES = { ...goals, ...scaling, editor, features, recordings, replay, shipping }
const GROUPS = {
  goals: ['build', 'start', 'diff', 'watch', 'editor', 'library', 'shipping', 'template'],
  scaling: ['commands', 'calls', 'features', 'memory'],
}

function count(text) {
  return /^[1-9]\d*$/.test(text) ? Number(text) : program.error('Give a whole number of rounds, 1 or more.')
}

program
  .name('npm run bench --')
  .addArgument(
    new Argument('[suites...]', 'what to run (default: goals)').choices([
      ...Object.entries(GROUPS).flat(2),
      'recordings',
      'replay',
    ]),
  )
  .option('--prompts <folder>', 'take the text from real prompts', path =>
    resolve(process.env.INIT_CWD ?? '', path),
  )
  .option('--recordings <folder>', 'calls with their usage, for the "recordings" suite', path =>
    resolve(process.env.INIT_CWD ?? '', path),
  )
  .option('--rounds <n>', 'samples for each median', count, 21)
  .option('--wide-rounds <n>', 'the same, for the "commands", "features" and "replay" suites', count, 3)
  .parse()

const root = realpathSync(mkdtempSync(join(tmpdir(), 'dsh-prompt-bench-')))
process.on('exit', () => rmSync(root, { recursive: true, force: true }))
process.on('SIGINT', () => process.exit(130))

const machine = `${cpus().length} x ${cpus()[0].model}, ${process.platform}, Node ${process.version}`
console.log(`${machine}, load ${loadavg()[0].toFixed(2)}`)
const names = program.args.length > 0 ? program.args : ['goals']
for (const name of names.flatMap(name => GROUPS[name] ?? name))
  await SUITES[name]({ root, ...program.opts() })

// How time and memory grow with the input.
import { execFileSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { BIN, command, race, step, watcher } from '../contenders.js'
import { duration, megabytes, sections, table, times, verdict } from '../format.js'
import { makeProject } from '../project.js'
import { STEPS } from '../steps/scaling.js'

const SHAPES = [
  { count: 40 },
  { count: 1000 },
  { count: 10_000 },
  { count: 40, scopes: 10 },
  { count: 40, scopes: 100 },
]
const HEADINGS = [
  '40 sections',
  '1,000',
  '10,000',
  'growth',
  '10 scopes',
  '100 scopes',
  'growth',
  'peak at 10,000',
]
const MOST_GROWTH = 12
const FORMATS = ['json', 'anthropic', 'openai', 'openai-chat', 'deepseek', 'gemini', 'bedrock', 'ai-sdk']
const COMMANDS = [
  'build',
  'build --all-scopes --out-dir out',
  ...FORMATS.map(format => `build --format ${format}${format.startsWith('openai') ? ' --model gpt-5' : ''}`),
  'lint',
  'explain',
  'diff HEAD',
  'import whole.md --out out',
]

function growthTable(title) {
  const row = table(title, 'work', ...HEADINGS)
  const growth = (small, large) =>
    times(large.time / small.time) + (large.time > MOST_GROWTH * small.time ? ', MISSED' : '')
  return (work, results) => {
    const [tiny, small, large, few, many] = results.map(({ time }) => duration(time))
    const [bySections, byScopes] = [growth(results[1], results[2]), growth(results[3], results[4])]
    row(work, tiny, small, large, bySections, few, many, byScopes, megabytes(results[2].peak))
  }
}

/** Committed, then edited in one place, with the whole prompt beside it as one file. */
function repository(options, shape) {
  const project = makeProject(options, { ...shape, withTools: true })
  const identity = ['user.name=Bench', 'user.email=bench@example.com', 'commit.gpgsign=false', 'gc.auto=0']
  const git = (...args) =>
    execFileSync('git', [...identity.flatMap(line => ['-c', line]), ...args], {
      cwd: project.cwd,
      stdio: 'pipe',
    })
  git('init')
  git('add', 'prompts')
  git('commit', '--quiet', '--message', 'Save')
  command(project.cwd, [BIN, 'build', '--out', 'whole.md']).sample()
  project.save(0)
  return project
}

export async function commands(options) {
  const report = growthTable('Commands, whole process')
  const projects = SHAPES.map(shape => repository(options, shape))
  for (const line of COMMANDS) {
    const contenders = projects.map(({ cwd }) =>
      command(cwd, [BIN, ...line.split(' ')], () =>
        rmSync(join(cwd, 'out'), { recursive: true, force: true }),
      ),
    )
    report(`\`${line.replace(/ --(out|model).*/, '')}\``, await race(contenders, options.wideRounds))
  }
}

export async function calls(options) {
  const report = growthTable('Library calls, with one value changing')
  const inputs = SHAPES.map(shape => makeProject(options, shape).input)
  for (const name of Object.keys(STEPS)) {
    const contenders = []
    for (const input of inputs) contenders.push(await step('scaling', name, { input }))
    report(name, await race(contenders, options.rounds))
  }
}

export async function memory(options) {
  const row = table('Memory', 'work', 'measured', 'goal')
  const { peak } = command(makeProject(options, { count: 10_000 }).cwd, [BIN, 'build']).finish()
  row(`\`build\`, ${sections(10_000)}, peak`, megabytes(peak), verdict('under 300 MB', peak < 300e6))

  const { cwd, fileAt } = makeProject(options, { count: 40 })
  const watching = await watcher(cwd, fileAt)
  const live = []
  for (let save = 1; save <= 2000; save++) {
    await watching.sample()
    if (save % 500 === 0) live.push((await watching.memory()).live)
  }
  const measured = `${live.map(bytes => megabytes(bytes, 1)).join(', ')}; peak ${megabytes((await watching.finish()).peak)}`
  const flat = verdict('flat within 10%', live.at(-1) < live[0] * 1.1)
  row(`\`watch\`, ${sections(40)}, live after 500, 1,000, 1,500 and 2,000 saves`, measured, flat)
}

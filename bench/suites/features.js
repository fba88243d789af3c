// A folder that uses the whole language, through each interface, as it grows.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { benchFile, BIN, command, race, watcher } from '../contenders.js'
import { duration, table, times } from '../format.js'
import { makeProject } from '../project.js'
import { typist } from './editor.js'

const COUNTS = [40, 400, 4000]
const text = { type: 'string' }

/** For each four sections, a layer below the folder adds a partial, a flag that is off, and a section with a branch and a loop. */
function layered(options, count) {
  const project = makeProject(options, { count })
  const write = (path, content) => {
    mkdirSync(dirname(join(project.cwd, path)), { recursive: true })
    writeFileSync(join(project.cwd, path), typeof content === 'string' ? content : JSON.stringify(content))
  }
  const skills = Array.from({ length: 20 }, (_, index) => ({ name: `skill-${index}`, job: `Job ${index}.` }))
  const variables = { skills: { items: { properties: { name: text, job: text } }, default: skills } }
  const branching = (index, word) =>
    `---\norder: ${index * 40 + 5}\n---\n{{#if flag_${index}}}Be ${word}.{{else}}{{> _shared/${index} word="full"}}{{/if}}\n` +
    `{{#each skills as |skill|}}\n- {{skill.name}} (${index}): {{skill.job}}\n{{/each}}`
  for (let index = 0; index < count / 4; index++) {
    variables[`flag_${index}`] = { type: 'boolean', default: false }
    write(`base/_shared/${index}.md`, `Give a {{word}} answer in case ${index}, with {{tool:search}}.`)
    write(`base/branch-${index}.md`, branching(index, 'brief'))
  }
  write(
    'base/search.md',
    '---\nkind: tool\nparameters: { type: object }\n---\nSearch the {{product}} handbook.',
  )
  write('base/dsh-prompt.json', { variables })
  write('prompts/dsh-prompt.json', { extends: '../base' })
  for (const name of ['base', 'prompts'])
    cpSync(join(project.cwd, name), join(project.cwd, 'before', name), { recursive: true })
  write('base/branch-5.md', branching(5, 'terse'))
  return project
}

const cli =
  (...args) =>
  ({ cwd }) =>
    command(cwd, [BIN, ...args])

const WORKS = {
  '`build`': cli('build'),
  '`lint`': cli('lint'),
  '`explain`': cli('explain'),
  '`diff` of a branch that is off': cli('diff', 'before/prompts', 'prompts'),
  '`compile`': cli('compile', '--out', 'prompt.mjs'),
  '`loadPrompts`, then `render`': ({ cwd }) => {
    const library = JSON.stringify(pathToFileURL(benchFile('../dist/index.js')))
    return command(cwd, [
      '-e',
      `import(${library}).then(async m => (await m.loadPrompts('prompts')).render())`,
    ])
  },
  async '`watch`, save to report'({ cwd, fileAt }) {
    const watching = await watcher(cwd, fileAt)
    return { ...watching, sample: () => sleep(150).then(watching.sample) }
  },
  '`lsp`, keystroke to diagnostics': typist,
}

export async function features(options) {
  const title = 'With branches, loops, partials, types, a Markdown tool and a layer'
  const row = table(title, 'work', '40 sections', '400', '4,000', 'growth')
  const projects = COUNTS.map(count => layered(options, count))
  for (const [work, start] of Object.entries(WORKS)) {
    const contenders = []
    for (const project of projects) contenders.push(await start(project))
    const results = (await race(contenders, options.wideRounds)).map(({ time }) => time)
    row(work, ...results.map(duration), times(results[2] / results[1]))
  }
}

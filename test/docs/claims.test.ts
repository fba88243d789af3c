// What the manual says beyond its generated parts and transcripts.
import { spawnSync } from 'node:child_process'
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'jsonc-parser'
import { expect, it } from 'vitest'
import { RULES } from '../../src/lint/catalog.js'
import { DATA } from '../../src/providers/rules.js'
import { CODES } from '../../src/report/diagnostics/codes.js'
import { BIN, ENV, git, project, ROOT, run, write } from '../helpers.js'
import { blocks, read } from './markdown.js'
import { modelsOf } from './provider-tables.js'
import { edited } from './shell.js'

it('shows the real JSON of a diff and of a replay', () => {
  const [diff, replay] = blocks('docs/commands.md', 'jsonc').map(block => parse(block))
  expect({
    scopes: JSON.parse(run(edited(), ['diff', '--scope', 'global', '--json']).stdout).scopes,
  }).toEqual(diff)
  const { stdout } = run(join(ROOT, 'fixtures/replay'), [
    'replay',
    'calls.jsonl',
    '--prompts',
    'prompts',
    '--json',
  ])
  const report = JSON.parse(stdout, (_, value) =>
    typeof value === 'number' ? Number(value.toFixed(3)) : value,
  )
  expect({ ...report, causes: report.causes.slice(0, 1) }).toMatchObject(replay)
})

it('has examples of templates, tools and settings that build as one folder', () => {
  const [template, tool] = blocks('docs/templates.md', 'markdown')
  const dir = project({
    'prompts/persona.md': blocks('docs/file-format.md', 'markdown')[0],
    'prompts/core.tools.json': blocks('docs/file-format.md', 'json')[0],
    'prompts/dsh-prompt.json': blocks('docs/settings.md', 'json')[0],
    'prompts/rules.md': template,
    'prompts/search.md': tool,
    'prompts/_shared/safety.md': 'Be safe.',
  })
  const { stdout, stderr } = run(dir, ['build', '--scope', 'reviewer', '--format', 'json'])
  expect(stderr).toBe('')
  expect(JSON.parse(stdout)).toMatchObject({
    system: expect.stringMatching(/^You review code for Atlas\.[^]*No skills[^]*Be safe\.$/),
    tools: [{ name: 'read' }, { name: 'search', description: 'Search the Atlas handbook.' }],
  })
})

it('lists a model for each rule of the makers that have several', () => {
  for (const provider of ['anthropic', 'openai', 'deepseek', 'gemini']) {
    const { models } = DATA[provider]
    const shown = modelsOf(provider).map(model => models.find(([names]) => names.test(model)))
    expect(models.filter(rule => Object.keys(rule[1]).length > 0 && !shown.includes(rule))).toEqual([])
  }
})

it("names this version's tarball", () => {
  expect(read('README.md')).toContain(`dsh-prompt-compiler-${JSON.parse(read('package.json')).version}.tgz`)
})

it('describes every code that the source reports', () => {
  const files = readdirSync(join(ROOT, 'src'), { recursive: true }).filter(name => name.endsWith('.ts'))
  const codes = files.flatMap(name =>
    [...read(`src/${name}`).matchAll(/(?:\b(?:error|fail|warning|report)\(|\bcode:)\s*'([a-z-]+)'/g)].map(
      match => match[1],
    ),
  )
  expect(codes).toContain('unknown-scope')
  expect(codes.filter(code => !CODES[code] && !RULES[code])).toEqual([])
})

it.skipIf(process.platform === 'win32')(
  'the commit hook passes current prompts and stops stale or broken ones',
  () => {
    const dir = project({ 'prompts/persona.md': 'Be brief.', 'package.json': {} })
    mkdirSync(join(dir, 'node_modules/.bin'), { recursive: true })
    symlinkSync(BIN, join(dir, 'node_modules/.bin/dsh-prompt'))
    const script = blocks('docs/ci.md', 'sh').find(block => block.startsWith('#!'))
    const hook = () =>
      spawnSync('sh', ['-c', script], {
        cwd: dir,
        env: { ...ENV, npm_config_offline: 'true' },
        encoding: 'utf8',
      })

    git(dir, 'init')
    git(dir, 'add', 'prompts')
    expect(hook()).toMatchObject({ status: 1, stderr: expect.stringContaining('out-of-date') })
    run(dir, ['build', '--all-scopes', '--format', 'json', '--out-dir', 'built'])
    expect(hook()).toMatchObject({ status: 1, stdout: expect.stringContaining('Stage these') })
    git(dir, 'add', 'built')
    expect(hook().status).toBe(0)
    write(dir, { 'prompts/persona.md': '{{typo}}' })
    git(dir, 'add', 'prompts')
    expect(hook()).toMatchObject({ status: 1, stdout: expect.stringContaining('unknown-variable') })
  },
)

import { expect, it } from 'vitest'
import { project, ROOT, run, section } from '../helpers.js'
import { oracle } from '../tokens/oracles.js'

const LONG = 'A sentence that fills the stable block. '.repeat(80).trim()
const explain = (dir, ...args) => JSON.parse(run(dir, ['explain', '--json', ...args]).stdout)
const changing = {
  'prompts/1.md': LONG,
  'prompts/2.md': 'For {{user}}.',
  'prompts/3.md': 'It is {{now}}.',
  'prompts/r.md': section({ scope: 'r', order: -1 }, 'A sentence that differs.'),
  'prompts/dsh-prompt.json': {
    variables: { user: { changes: 'conversation', example: 'Ann' }, now: { changes: 'turn' } },
  },
}

it("gives each section's tokens, which add up to those of the whole prompt", async () => {
  const { sections, tokens, shared, standIns } = explain(project(changing))
  expect(tokens.total).toBe((await oracle('deepseek')(`${LONG}\n\nFor Ann.\n\nIt is <now>.`)).length)
  expect(sections).toMatchObject([
    { name: '1', changes: 'never', tokens: tokens.stable, file: 'prompts/1.md' },
    { name: '2', changes: 'conversation', tokens: tokens.conversation },
    { name: '3', changes: 'turn', tokens: tokens.turn },
  ])
  expect(tokens.stable + tokens.changing).toBe(tokens.total)
  expect(shared).toEqual([{ scope: 'r', tokens: 3 }])
  expect(standIns).toEqual([
    { name: 'user', by: 'example' },
    { name: 'now', by: 'placeholder' },
  ])
})

it('shows the markers, and estimates the saving from the stated prices', () => {
  const dir = project(changing)
  const { sections, tokens, cache, saving } = explain(dir, '--model', 'claude-opus-5')
  expect(sections.map(({ marker }) => !!marker)).toEqual([true, true, false])
  expect(cache.reusable).toBe(sections[1].marker.covers)
  // Opus 5 lists at $5 a million tokens.
  const total = saving.dollars.uncached / 10 / 5e-6
  expect(total).toBeGreaterThan(tokens.total)
  const cost = cache.reusable * (1.25 + 9 * 0.1) + (total - cache.reusable) * 10
  expect(saving.fraction).toBeCloseTo(1 - cost / (10 * total))
  expect(run(dir, ['explain', '--model', 'claude-opus-5']).stdout).toMatch(
    /Estimated saving: \d+%.*assumes 10 requests/,
  )
  expect(explain(dir, '--provider', 'gemini').saving).toBeNull()
  expect(run(dir, ['explain', '--model', 'claude-opus-4-5']).stdout).toContain(
    "under anthropic's minimum of 4,096",
  )
})

it('says why each file is not in the prompt, without a value', () => {
  const dir = project({
    'prompts/a.md': 'Base',
    'prompts/r/a.md': section({ scope: 'r' }, 'Near'),
    'prompts/off.md': section({ when: '{env: prod}' }, 'Off'),
    'prompts/big.md': section({ priority: 1 }, LONG),
    'prompts/empty.md': '',
    'prompts/other.md': section({ scope: 's' }, 'Other'),
    'prompts/ctx.md': section({ kind: 'context' }, 'Context'),
    'prompts/README.md': 'Notes',
    'prompts/drafts/x.md': 'Draft',
    'prompts/a.tools.json': [{ name: 'bash', parameters: {} }],
    'prompts/dsh-prompt.json': {
      maxTokens: 50,
      ignore: ['drafts/**'],
      scopes: { r: { hideTools: ['bash'], context: false } },
    },
  })
  const args = ['--scope', 'r', '--var', 'env=hush-hush']
  expect(
    Object.fromEntries(explain(dir, ...args).omitted.map(({ file, state }) => [file.slice(8), state])),
  ).toEqual({
    'a.md': 'shadowed',
    'off.md': 'off',
    'big.md': 'dropped',
    'empty.md': 'empty',
    'other.md': 'other-scope',
    'ctx.md': 'suppressed',
    'README.md': 'skipped',
    'drafts/': 'skipped',
    'a.tools.json': 'hidden',
  })
  expect(run(dir, ['explain', ...args]).stdout).not.toContain('hush')
})

it('breaks a lone file down by heading, with no set-up', () => {
  const dir = project({
    'AGENTS.md': 'Intro\n\n# Build\n\n```\n# not a heading\n```\n\n## Test\n\nRun it.\n',
  })
  expect(explain(dir, 'AGENTS.md').sections.map(({ name, line }) => [name, line])).toEqual([
    ['(before the first heading)', 1],
    ['Build', 3],
    ['Test', 9],
  ])
})

it('still explains a prompt that is over its budget', () => {
  const { status, stdout, stderr } = run(project({ 'prompts/1.md': LONG }), ['explain', '--max-tokens', '5'])
  expect([status, stdout, stderr]).toEqual([
    0,
    expect.stringContaining('1.md'),
    expect.stringContaining('budget-exceeded'),
  ])
})

it('fits 80 columns', () => {
  const { stdout } = run(ROOT, ['explain', '--scope', 'reviewer', '--provider', 'anthropic'], {
    env: { COLUMNS: '80' },
  })
  expect(stdout).toContain('cache marker')
  expect(stdout.split('\n').filter(line => line.length > 80)).toEqual([])
})

it("says that a figure above the prompt's own has the provider's framing", () => {
  const tools = Array.from({ length: 40 }, (_, n) => ({
    name: `t${n}`,
    description: 'A tool.',
    parameters: {},
  }))
  const dir = project({ 'prompts/1.md': LONG, 'prompts/a.tools.json': tools })
  const { stdout } = run(dir, ['explain', '--provider', 'deepseek'])
  expect(stdout.replace(/\s+/g, ' ')).toMatch(/may reuse about [\d,]+ tokens with its framing/)
})

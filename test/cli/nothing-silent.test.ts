import { execFileSync } from 'node:child_process'
import { expect, it } from 'vitest'
import { BIN, ENV, project, run, section, write } from '../helpers.js'

const TOOL = { name: 'read', parameters: { type: 'object' } }

it.each([
  ['anthropic', 'deepseek-chat', 'model'],
  ['bedrock', 'claude-opus-5', 'modelId'],
  ['openai-chat', 'deepseek-chat', 'model'],
  ['anthropic', 'my-finetune', 'model'],
])('keeps --model in the %s format, even %s', (format, model, key) => {
  const dir = project({ 'prompts/a.md': 'A', 'prompts/dsh-prompt.json': { provider: 'deepseek' } })
  expect(JSON.parse(run(dir, ['build', '--format', format, '--model', model]).stdout)[key]).toBe(model)
})

it('says when the markers that the settings ask for cannot be written', () => {
  const dir = project({ 'prompts/a.md': 'A', 'prompts/dsh-prompt.json': { cache: { markers: true } } })
  const build = model => run(dir, ['build', '--format', 'openai-chat', '--model', model])
  expect(build('my-model').stderr).toContain('markers-left-out')
  expect(build('anthropic/claude-opus-5')).toMatchObject({
    stderr: '',
    stdout: expect.stringContaining('cache_control'),
  })
})

it("names each field of a tool that is not sent, once, and passes over MCP's own", () => {
  const more = { allowed_callers: ['direct'], annotations: { readOnlyHint: true } }
  const tools = [
    { ...TOOL, ...more },
    { ...TOOL, ...more, name: 'edit' },
  ]
  const { status, stderr } = run(project({ 'prompts/a.md': 'A', 'prompts/a.tools.json': tools }), ['build'])
  expect(status).toBe(0)
  expect(stderr.match(/A tool's "\w+" is not sent/g)).toEqual([`A tool's "allowed_callers" is not sent`])
})

it('warns of a name in a values file only when it is one slip from a name that was not given', () => {
  const dir = project({
    'prompts/a.md': 'A',
    'prompts/plan.md': section({ when: 'plan_mode' }, 'Plan.'),
    'prompts/vars.json': { plan_mode: false },
    'v.json': { planMode: true, port: 80 },
  })
  const { stderr } = run(dir, ['build', '--vars', 'v.json'])
  expect(stderr).toContain('"planmode". Did you mean "plan_mode"?')
  expect(stderr).not.toContain('port')
})

it('reports an unknown variable beside a broken tools file', () => {
  const { stderr } = run(project({ 'prompts/a.md': '{{nope}}', 'prompts/a.tools.json': '[{]' }), ['build'])
  expect(stderr).toMatch(/unknown-variable[^]*invalid-json/)
})

it("warns when a saved build's sections no longer fit its text", () => {
  const dir = project({ 'prompts/a.md': 'One' })
  write(dir, { 'saved.json': run(dir, ['build', '--format', 'json']).stdout.replace('"One"', '"One more"') })
  expect(run(dir, ['build', 'saved.json'])).toMatchObject({
    stdout: 'One more\n',
    stderr: expect.stringContaining('invalid-build'),
  })
})

it('says when the order of tools and system text is assumed, and which values lint made up', () => {
  const dir = project({
    'prompts/a.md': '{{cwd}}',
    'prompts/a.tools.json': [TOOL],
    'prompts/dsh-prompt.json': { variables: { cwd: {} } },
  })
  expect(run(dir, ['explain', '--provider', 'gemini']).stdout).toContain(
    'system before tools is an assumption',
  )
  expect(run(dir, ['explain', '--provider', 'anthropic']).stdout).not.toContain('assumption.')
  expect(JSON.parse(run(dir, ['lint', '--json']).stdout).standIns).toEqual(['cwd'])
})

it('refuses a tokenizer that does not exist, even where nothing is counted', () => {
  expect(run(project({ 'prompts/a.md': 'A' }), ['build', '--tokenizer', 'o200']).stderr).toContain('"o200k"?')
})

it('leads an imported run-time value to its cure', () => {
  const dir = project({
    'big.md': `# Place\n\nYou are in {{cwd}}.\n\n# Rules\n\n${'Be exact. '.repeat(150)}`,
  })
  run(dir, ['import', 'big.md', '--out', 'prompts', '--keep-vars', 'cwd'])
  expect(run(dir, ['lint']).stdout).toContain('volatile-before-stable')
  write(dir, { 'prompts/vars.json': { cwd: '/repo' } })
  expect(run(dir, ['lint']).stdout).toContain('No problems')
})

it('shows the changes after one that is too large for a comment, and a tool with millions of escapes', () => {
  const wide = word => Array.from({ length: 60 }, () => `${word} `.repeat(400)).join('\n')
  const tools = last => [{ ...TOOL, description: 'a\n'.repeat(3e6) + last }]
  const dir = project({
    ...{ 'a/1.md': wide('one'), 'a/2.md': 'Old', 'a/a.tools.json': tools('x') },
    ...{ 'b/1.md': wide('two'), 'b/2.md': 'New', 'b/a.tools.json': tools('y') },
  })
  const { status, stdout } = run(dir, ['diff', 'a', 'b', '--format', 'markdown'])
  expect(status).toBe(0)
  expect(stdout).toMatch(/left out to fit a comment[^]*\+ New[^]*tool `read`/)
  expect(stdout.length).toBeLessThan(65_536)
})

it('gives a value from a pipe to both sides of a diff', () => {
  const dir = project({ 'prompts/a.md': 'Hello, {{name}}.' })
  const script = 'echo Ada | "$0" "$1" diff prompts prompts --var-file name=/dev/stdin --json'
  const stdout = execFileSync('sh', ['-c', script, process.execPath, BIN], { cwd: dir, env: ENV })
  expect(JSON.parse(stdout).scopes).toMatchObject([{ changed: false }])
})

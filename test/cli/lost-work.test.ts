import { cpSync, existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { commit, git, project, run, section, write } from '../helpers.js'

const read = (dir, name) => readFileSync(join(dir, name), 'utf8')
const ALL = ['build', '--all-scopes', '--out-dir']

it('keeps an edit of an output until git holds it, or --force is given', () => {
  const dir = project({ 'prompts/a.md': 'One', 'AGENTS.md': 'Never built here.' })
  const build = (...more) => run(dir, ['build', '--out', 'AGENTS.md', ...more])
  expect(build()).toMatchObject({ status: 0, stderr: '' })
  write(dir, { 'AGENTS.md': 'Mine\n' })
  expect(build()).toMatchObject({ status: 1, stderr: expect.stringContaining('output-edited') })
  expect(read(dir, 'AGENTS.md')).toBe('Mine\n')
  commit(dir)
  expect(build().status).toBe(0)

  // Once unstaged, an edit is only an object that git may prune.
  write(dir, { 'AGENTS.md': 'Mine again\n' })
  git(dir, 'add', 'AGENTS.md')
  git(dir, 'reset')
  expect(build().status).toBe(1)
  expect(build('--force').status).toBe(0)
  expect(read(dir, 'AGENTS.md')).toBe('One\n')

  commit(dir)
  write(dir, { 'AGENTS.md': 'Mine\r\n' })
  expect(build().status).toBe(0)
})

it('builds without a cache folder, and says what that costs', () => {
  const dir = project({ 'prompts/a.md': 'One', file: '' })
  const result = run(dir, ['build', '--out', 'a.txt'], { env: { XDG_CACHE_HOME: join(dir, 'file') } })
  expect(result).toMatchObject({ status: 0, stderr: expect.stringContaining('output-unguarded') })
})

it("neither replaces another program's JSON nor calls it stale", () => {
  const dir = project({
    'prompts/a.md': section({ scope: '[global, package]' }, 'One'),
    'package.json': '{"name":"mine"}',
    'tsconfig.json': '{ /* mine */ }',
    'sent.json': { model: 'claude-opus-5', max_tokens: 9, system: 'Hi', messages: [] },
  })
  const build = (...more) => run(dir, [...ALL, '.', '--format', 'json', ...more])
  expect(build('--force').status).toBe(2)
  expect([read(dir, 'package.json'), existsSync(join(dir, 'global.json'))]).toEqual([
    '{"name":"mine"}',
    false,
  ])
  write(dir, { 'prompts/a.md': 'One' })
  expect(build()).toMatchObject({ status: 0, stderr: '' })
})

it('fails --check on a remembered output that no scope builds, at any depth', () => {
  const dir = project({ 'prompts/a.md': 'One', 'prompts/b.md': section({ scope: 'x/y/z' }, 'Two') })
  run(dir, [...ALL, 'built'])
  rmSync(join(dir, 'prompts/b.md'))
  const { status, stderr } = run(dir, [...ALL, 'built', '--check'])
  expect([status, stderr]).toEqual([1, expect.stringContaining('built/x/y/z.txt:1:1  error  stale-output')])
})

it('knows an output of any JSON format by its shape', () => {
  const dir = project({ 'prompts/a.md': 'One' })
  const formats = ['json', 'anthropic', 'openai', 'openai-chat', 'deepseek', 'gemini', 'bedrock', 'ai-sdk']
  for (const format of formats) {
    const model = format.startsWith('openai') ? ['--model', 'gpt-5.6'] : []
    write(dir, {
      [`built/old/deep/${format}.json`]: run(dir, ['build', '--format', format, ...model]).stdout,
    })
  }
  cpSync(join(dir, 'built/old/deep/json.json'), join(dir, 'built/global.json'))
  const { status, stderr } = run(dir, [...ALL, 'built', '--format', 'json', '--check'])
  expect([status, stderr.match(/error +stale-output/g).length]).toEqual([1, formats.length])
})

it.each([
  'build --out .git/config --force',
  'build --out link/hooks/pre-commit',
  'init .git/new',
  'import old.txt --out link/new',
  'watch --against old.txt --out old.txt',
  'watch --against other --out other/b.md',
])('refuses %s', line => {
  const dir = project({ 'prompts/a.md': 'One', 'other/a.md': 'Old', 'old.txt': 'Old', '.git/config': '' })
  symlinkSync('.git', join(dir, 'link'))
  const stderr = expect.stringContaining('Write somewhere else')
  expect(run(dir, line.split(' '))).toMatchObject({ status: 2, stderr })
})

it('says when only white space differs from the built file', () => {
  const dir = project({ 'prompts/a.md': '# A\n-   b', 'built.md': '# A\n\n- b\n' })
  const { status, stderr } = run(dir, ['build', '--out', 'built.md', '--check'])
  expect([status, stderr]).toEqual([1, expect.stringMatching(/only in white space.*formatter/)])
})

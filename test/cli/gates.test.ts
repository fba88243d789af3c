import { renameSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { commit, git, project, run, write } from '../helpers.js'

const LONG = 'Keep every answer short and exact. '.repeat(120)
const gate = (dir, args = [], env = {}) =>
  run(dir, ['diff', 'HEAD', ...args, '--exit-code', '--json'], { env })

function expectChange(result, firstChange) {
  expect(result).toMatchObject({ status: 1, stderr: '' })
  expect(JSON.parse(result.stdout).scopes).toMatchObject([{ firstChange }])
}

function repository(files) {
  const dir = project(files)
  commit(dir)
  return dir
}

function withSubmodule(files, path, inner) {
  const dir = repository(files)
  git(dir, '-c', 'protocol.file.allow=always', 'submodule', 'add', repository(inner), path)
  commit(dir)
  return dir
}

it('reads sections, links and values in a submodule at the commit that the revision records', () => {
  const dir = withSubmodule({ 'prompts/a.md': 'A {{x}}' }, 'prompts/lib', {
    'deep/b.md': 'One',
    '_c.md': 'Cat',
    '_v.json': { x: '1' },
  })
  symlinkSync('lib/_c.md', join(dir, 'prompts/z.md'))
  commit(dir)
  const args = ['--vars', 'prompts/lib/_v.json']
  expect(gate(dir, args).status).toBe(0)
  write(dir, { 'prompts/lib/_c.md': 'Dog' })
  expectChange(gate(dir, args), { before: 'Cat', after: 'Dog' })
  write(dir, { 'prompts/lib/deep/b.md': 'Two' })
  expectChange(gate(dir, args), { before: 'One', after: 'Two' })
  write(dir, { 'prompts/lib/_v.json': { x: '2' } })
  expectChange(gate(dir, args), { variable: 'x' })
})

it('fails, and does not skip the gate, when the base is there but cannot be read', () => {
  const dir = withSubmodule({ 'prompts/a.md': 'A' }, 'prompts/lib', { 'b.md': 'B' })
  git(dir, 'submodule', 'deinit', '--force', 'prompts/lib')
  // Only the base has the submodule now.
  git(dir, 'rm', '--cached', 'prompts/lib')
  write(dir, { '.gitmodules': '' })
  git(dir, 'update-index', '--force-remove', 'prompts/lib')
  expect(gate(dir)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('git submodule update --init'),
  })

  const tree = git(dir, 'rev-parse', 'HEAD^{tree}').trim()
  rmSync(join(dir, '.git/objects', tree.slice(0, 2), tree.slice(2)))
  expect(gate(dir)).toMatchObject({ status: 2, stderr: expect.stringContaining('git fsck') })
})

it('takes a base whose submodule has since been removed as broken', () => {
  const dir = withSubmodule({ 'prompts/a.md': 'A' }, 'prompts/lib', { 'b.md': 'B' })
  git(dir, 'rm', 'prompts/lib')
  expect(gate(dir)).toMatchObject({ status: 1, stderr: expect.stringContaining('base-broken') })
})

it('gives a partial clone the command that brings the files', () => {
  const origin = repository({ 'prompts/a.md': 'One' })
  write(origin, { 'prompts/a.md': 'Two' })
  commit(origin)
  git(origin, 'config', 'uploadpack.allowFilter', 'true')
  const dir = project()
  git(dir, 'clone', '--filter=blob:none', `file://${origin}`, '.')
  const { status, stderr } = run(dir, ['diff', 'HEAD~1'])
  expect(status).toBe(2)
  git(dir, .../with: git (.*)/.exec(stderr)[1].split(' '))
  expect(run(dir, ['diff', 'HEAD~1']).stdout).toContain('"One" → "Two"')
})

it("finds the base through an untracked link, a link to outside values, and a hook's environment", () => {
  const dir = project({ 'real/a.md': 'One {{x}}' })
  const elsewhere = repository({ 'v.json': { x: '1' } })
  symlinkSync(join(elsewhere, 'v.json'), join(dir, 'v.json'))
  commit(dir)
  symlinkSync('real', join(dir, 'prompts'))
  write(dir, { 'real/a.md': 'Two {{x}}' })
  const env = { GIT_DIR: join(elsewhere, '.git'), GIT_GLOB_PATHSPECS: '1' }
  expectChange(gate(dir, ['--vars', 'v.json'], env), { before: 'One', after: 'Two' })
})

it('counts another provider, or other markers, as a change', () => {
  const settings = more => ({ 'prompts/dsh-prompt.json': { provider: 'anthropic', ...more } })
  const dir = repository({ 'prompts/a.md': LONG, ...settings() })
  write(dir, settings({ provider: 'gemini' }))
  expectChange(gate(dir), { cause: 'model', before: 'anthropic', after: 'gemini' })
  for (const cache of [{ markers: false }, { ttl: '1h' }]) {
    write(dir, settings({ cache }))
    expectChange(gate(dir), null)
  }
})

it('does not count an edited example as a change', () => {
  const settings = example => ({ 'prompts/dsh-prompt.json': { variables: { cwd: { example } } } })
  const dir = repository({ 'prompts/a.md': 'In {{cwd}}.', ...settings('/repo') })
  write(dir, settings('/work'))
  expect(gate(dir).status).toBe(0)
  write(dir, { 'prompts/a.md': 'In {{cwd}}!' })
  expectChange(gate(dir), { before: '.', after: '!' })
})

it('fails --min-reused where the text is shared but no marker survives', () => {
  const dir = repository({ 'prompts/a.md': LONG })
  const status = (...args) => run(dir, ['diff', 'HEAD', ...args]).status
  write(dir, { 'prompts/b.md': 'Bye.' })
  expect(status('--provider', 'anthropic', '--min-shared', '90')).toBe(0)
  expect(status('--provider', 'anthropic', '--min-reused', '90')).toBe(1)
  expect(status('--provider', 'llama.cpp', '--min-reused', '90')).toBe(0)
})

it('follows a folder that was renamed, and fails where it cannot tell', () => {
  const dir = repository({ 'agent/a.md': `{{x}} ${LONG}`, 'agent/_v.json': { x: 'One' } })
  const shared = (...more) =>
    run(dir, ['diff', 'HEAD', 'bot', '--vars', 'bot/_v.json', '--min-shared', '50', ...more])
  renameSync(join(dir, 'agent'), join(dir, 'bot'))
  expect(shared()).toMatchObject({ status: 0, stderr: expect.stringContaining('base-moved') })
  write(dir, { 'bot/_v.json': { x: 'Two' } })
  expect(shared()).toMatchObject({ status: 1, stderr: expect.stringContaining('below-min-shared') })
  renameSync(join(dir, 'bot/a.md'), join(dir, 'bot/b.md'))
  expect(shared()).toMatchObject({ status: 1, stderr: expect.stringContaining('gate-undecided') })
  expect(shared('--allow-broken-base').status).toBe(0)
})

it('refuses two values for a flag that takes one', () => {
  const dir = project({ 'prompts/a.md': '{{x}}' })
  const status = line => run(dir, line.split(' ')).status
  expect(status('build --scope a --scope global')).toBe(2)
  expect(status('lint --json --reporter sarif')).toBe(2)
  expect(status('build --scope global --scope global --var x=1 --var x=2')).toBe(0)
})

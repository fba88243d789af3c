import { spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import * as fc from 'fast-check'
import { expect, it, onTestFinished, vi } from 'vitest'
import { BIN, commit, ENV, git, project, run, section, write } from '../helpers.js'

const until = check => vi.waitFor(check, { timeout: 30_000, interval: 10 })

async function watch(dir, ...args) {
  const child = spawn(process.execPath, [BIN, 'watch', ...args], { cwd: dir, env: ENV })
  onTestFinished(() => void child.kill('SIGKILL'))
  const watcher = { child, output: '', seen: 0 }
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', text => (watcher.output += text))
  watcher.next = async () => {
    await until(() => expect(watcher.output.split('\n').length - 1).toBeGreaterThan(watcher.seen))
    return JSON.parse(watcher.output.split('\n')[watcher.seen++])
  }
  watcher.save = files => (write(dir, files), watcher.next())
  watcher.shows = text => until(() => expect(watcher.output).toMatch(text))
  if (args.includes('--json')) expect(await watcher.next()).toEqual({ event: 'ready' })
  else await watcher.shows(/Watching/)
  return watcher
}

const change = firstChange => ({ event: 'change', scopes: [{ firstChange }] })

it('reports each save against the last good build, and keeps that build through a broken one', async () => {
  const dir = project({ 'prompts/a.md': 'Be concise.' })
  const out = () => readFileSync(join(dir, 'out.txt'), 'utf8')
  const { save, child } = await watch(dir, '--json', '--out', 'out.txt')
  expect(out()).toBe('Be concise.\n')
  expect(await save({ 'prompts/a.md': 'Be brief.' })).toMatchObject(
    change({ before: ' concise', after: ' brief', column: 4 }),
  )
  expect(await save({ 'prompts/a.md': 'Be {{typo}}.' })).toMatchObject({
    event: 'error',
    diagnostics: [{ code: 'unknown-variable' }],
  })
  expect(out()).toBe('Be brief.\n')
  expect(await save({ 'prompts/a.md': 'Be kind.' })).toMatchObject(
    change({ before: ' brief', after: ' kind' }),
  )
  expect(await save({ 'prompts/a.md': 'Be kind.\r\n\r\n' })).toEqual({ event: 'unchanged' })
  expect(out()).toBe('Be kind.\n')
  child.kill('SIGINT')
  expect(await once(child, 'exit')).toEqual([0, null])
})

it('follows every kind of input', async () => {
  const dir = project({
    'prompts/a.md': '{{x}} {{y}}',
    'config/v.env': 'X=one',
    'y.txt': 'why',
    'common/b.md': 'Linked',
  })
  symlinkSync('../common/b.md', join(dir, 'prompts/b.md'))
  const { save } = await watch(dir, '--json', '--vars', 'config/v.env', '--var-file', 'y=y.txt')
  expect(await save({ 'config/v.env': 'X=two' })).toMatchObject(change({ variable: 'x' }))
  expect(await save({ 'y.txt': 'how' })).toMatchObject(change({ variable: 'y' }))
  expect(await save({ 'common/b.md': 'Edited' })).toMatchObject(change({ file: 'prompts/b.md' }))
  expect(await save({ 'prompts/t.tools.json': [{ name: 'read', parameters: {} }] })).toMatchObject(
    change({ cause: 'tool' }),
  )
  expect(await save({ 'prompts/deep/er/c.md': 'New' })).toMatchObject(change({ cause: 'section-added' }))
  expect(await save({ 'prompts/dsh-prompt.json': { ignore: ['deep/**'] } })).toMatchObject(
    change({ cause: 'section-removed' }),
  )
})

it("takes an editor's way of saving as one save", async () => {
  const dir = project({ 'prompts/a.md': 'One', 'prompts/b.md': 'Last' })
  const file = join(dir, 'prompts/a.md')
  const { next } = await watch(dir, '--json')
  write(dir, { 'prompts/.a.md.swp': 'swap', 'prompts/a.md.tmp': 'Two' })
  renameSync(`${file}.tmp`, file)
  expect(await next()).toMatchObject(change({ before: 'One', after: 'Two' }))
  writeFileSync(file, '')
  await sleep(30)
  writeFileSync(file, 'Three')
  expect(await next()).toMatchObject(change({ before: 'Two', after: 'Three' }))
  renameSync(file, `${file}~`)
  await sleep(30)
  writeFileSync(file, 'Four')
  expect(await next()).toMatchObject(change({ before: 'Three', after: 'Four' }))
  writeFileSync(file, '')
  expect(await next()).toMatchObject(change({ cause: 'section-removed' }))
})

it('starts on a broken folder, and outlives the folder being removed', async () => {
  const dir = project({ 'prompts/a.md': '---\norder:5\n---\nOne' })
  const { next, save } = await watch(dir, '--json')
  expect(await next()).toMatchObject({ event: 'error' })
  expect(await save({ 'prompts/a.md': 'One' })).toMatchObject({ event: 'change' })
  rmSync(join(dir, 'prompts'), { recursive: true })
  expect(await next()).toMatchObject({ event: 'error' })
  expect(await save({ 'prompts/a.md': 'Two' })).toMatchObject(change({ before: 'One', after: 'Two' }))
  expect(await save({ 'prompts/a.md': 'Three' })).toMatchObject(change({ after: 'Three' }))
})

it('tells people the break of the save and the break since a revision, across a branch switch', async () => {
  const files = word =>
    Object.fromEntries(
      Array.from({ length: 30 }, (_, index) => [`prompts/s${index + 10}.md`, `Rule ${word}.`]),
    )
  const dir = project(files('one'))
  commit(dir)
  git(dir, 'checkout', '-qb', 'other')
  write(dir, files('two'))
  commit(dir)
  const { shows } = await watch(dir, '--against', 'main', '--out', 'out.txt')
  await shows(/Since main: breaks at token 1 of/)
  git(dir, 'checkout', '-q', 'main')
  await shows(/" two" → " one"[^]*Since main: no break/)
  expect(readFileSync(join(dir, 'out.txt'), 'utf8')).toBe(run(dir, ['build']).stdout)
  write(dir, { 'prompts/s10.md': section({ description: 'New' }, 'Rule one.') })
  await shows(/\d\d:\d\d:\d\d {2}prompts\/s10.md saved\n {2}No change in the output/)
})

it('counts text that is off in the total break', async () => {
  const dir = project({ 'prompts/a.md': 'A {{#if plan}}old{{/if}}.', 'prompts/vars.json': { plan: false } })
  const { shows } = await watch(dir)
  write(dir, { 'prompts/a.md': 'A {{#if plan}}new{{/if}}.' })
  await shows(/Since the watch began: breaks at token 1 of \d+ in global with plan=true/)
})

it('shows an example in its reports, but never writes one', async () => {
  const dir = project({
    'prompts/a.md': 'In {{cwd}}',
    'prompts/dsh-prompt.json': { variables: { cwd: { example: '/repo' } } },
  })
  await (await watch(dir)).shows(/An example stands in for \{\{cwd\}\}/)
  await (await watch(dir, '--out', 'out.txt')).shows(/missing-value/)
  expect(existsSync(join(dir, 'out.txt'))).toBe(false)
})

it('refuses wrong usage at once', () => {
  const dir = project({ 'prompts/a.md': 'One' })
  for (const args of [['missing'], ['--out', 'prompts/out.md'], ['--against', 'main']]) {
    expect(run(dir, ['watch', ...args])).toMatchObject({ status: 2, stdout: '' })
  }
})

const operation = fc.record({
  kind: fc.constantFrom(
    'write',
    'write',
    'rename-over',
    'truncate',
    'delete',
    'move',
    'remove-folder',
    'move-folder',
    'replace',
    'vars',
  ),
  folder: fc.constantFrom('.', 'x', 'x/y', 'z'),
  name: fc.constantFrom('a.md', 'b.md', 'c.md'),
  pause: fc.constantFrom(0, 0, 0, 2, 20, 120),
})

it.each([1, 2, 3, 4])('equals a fresh build after random file operations (seed %i)', async seed => {
  const dir = project({ 'prompts/keep.md': 'Keep {{v}}', 'prompts/vars.json': { v: 0 } })
  const root = join(dir, 'prompts')
  await watch(dir, '--json', '--format', 'json', '--out', 'out.json')
  for (const [step, { kind, folder, name, pause }] of (
    await fc.sample(operation, { seed, numRuns: 48 })
  ).entries()) {
    const [home, file, text] = [join(root, folder), join(root, folder, name), `Text ${step + 100}`]
    mkdirSync(home, { recursive: true })
    if (kind === 'truncate') writeFileSync(file, '')
    if (kind === 'write' || kind === 'truncate') writeFileSync(file, text)
    if (kind === 'rename-over') writeFileSync(`${file}.tmp`, text)
    if (kind === 'rename-over') renameSync(`${file}.tmp`, file)
    if (kind === 'delete') rmSync(file, { force: true })
    if (kind === 'move' && existsSync(file)) renameSync(file, join(root, `moved${step}.md`))
    if (kind === 'remove-folder' && folder !== '.') rmSync(home, { recursive: true })
    if (kind === 'move-folder' && folder !== '.') renameSync(home, join(root, `folder${step}`))
    if (kind === 'vars') write(root, { 'vars.json': { v: step } })
    if (kind === 'replace') {
      cpSync(root, `${root}.new`, { recursive: true })
      write(`${root}.new`, { [name]: text })
      rmSync(root, { recursive: true })
      renameSync(`${root}.new`, root)
    }
    if (pause) await sleep(pause)
    if (step % 8 < 7) continue
    const fresh = run(dir, ['build', '--format', 'json']).stdout
    await until(() => expect(readFileSync(join(dir, 'out.json'), 'utf8')).toBe(fresh))
  }
})

it('lints the saved file, says when it builds again, and names an output that no scope builds', async () => {
  const dir = project({
    'prompts/a.md': 'Be brief.',
    'prompts/b.md': section({ scope: 'helper' }, 'Help {{name}'),
    'prompts/dsh-prompt.json': { variables: { now: { changes: 'turn' } } },
  })
  const watcher = await watch(dir, '--all-scopes', '--out-dir', 'out', '--var', 'now=1')
  write(dir, { 'prompts/a.md': '{{typo}}' })
  await watcher.shows(/Keeping the last good build/)
  write(dir, { 'prompts/a.md': 'It is {{now}}.' })
  await watcher.shows(/It builds again[^]*a\.md:1:7 +error +turn-value-in-system/)
  rmSync(join(dir, 'prompts/b.md'))
  await watcher.shows(/helper\.txt:1:1 +warning +stale-output/)
  expect(watcher.output).not.toContain('unclosed-reference')
  write(dir, {
    'prompts/dsh-prompt.json': { variables: { now: { changes: 'turn' } }, model: 'claude-opus-5' },
  })
  await watcher.shows(/prefix-below-minimum/)
  expect(watcher.output.match(/turn-value-in-system/g)).toHaveLength(1)
})

it('keeps a module current, with no run-time values', async () => {
  const dir = project({ 'prompts/a.md': 'Help {{user}}.', 'prompts/vars.json': { user: null } })
  const { save } = await watch(dir, '--json', '--out', 'src/prompt.ts')
  await save({ 'prompts/a.md': 'Ask {{user}}.' })
  expect(await save({ 'prompts/a.md': 'Ask {{usr}}.' })).toMatchObject({ event: 'error' })
  write(dir, { 'prompts/a.md': 'Ask {{user}}.' })
  expect(run(dir, ['compile', '--out', 'src/prompt.ts', '--check'])).toMatchObject({ status: 0 })
})

import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync, watch } from 'node:fs'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { BIN, ENV, project, run, section } from '../helpers.js'

const count = (length, make) => Array.from({ length }, (_, index) => make(index))
const headings = word => count(300, index => `# ${word} ${index}\n\nText.`).join('\n\n')

function start(dir, args) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd: dir, env: ENV, stdio: 'ignore' })
  return { child, ended: once(child, 'exit') }
}

/** Sends the signal as soon as anything appears in the folder `out`. */
async function interrupt(dir, args, signal) {
  mkdirSync(join(dir, 'out'), { recursive: true })
  const { child, ended } = start(dir, args)
  const watcher = watch(join(dir, 'out'), () => child.kill(signal))
  onTestFinished(() => watcher.close())
  await ended
  return readdirSync(join(dir, 'out'))
}

it.each(['SIGINT', 'SIGTERM'])('finishes a write that %s interrupts', async signal => {
  const scopes = count(60, index => `s${index}`)
  const dir = project({ 'prompts/a.md': section({ scope: `[global, ${scopes}]` }, 'Text.') })
  const built = await interrupt(dir, ['build', '--all-scopes', '--out-dir', 'out'], signal)
  expect(built.sort()).toEqual(['global', ...scopes].map(scope => `${scope}.txt`).sort())

  const other = project({ 'big.md': headings('One'), 'out/.keep': '' })
  expect(await interrupt(other, ['import', 'big.md', '--out', 'out'], signal)).toHaveLength(301)
})

it('lets only one of two imports into the same folder through', async () => {
  const dir = project({ 'a.md': headings('One'), 'b.md': headings('Two'), 'out/.keep': '' })
  const ends = await Promise.all(
    ['a.md', 'b.md'].map(file => start(dir, ['import', file, '--out', 'out']).ended),
  )
  expect(ends.map(([status]) => status).sort()).toEqual([0, 2])
  expect(run(dir, ['build', 'out']).stdout).toBe(`${headings(ends[0][0] === 0 ? 'One' : 'Two')}\n`)
})

it('adds to a file that stdout is redirected to', () => {
  const dir = project({ 'prompts/a.md': 'Text.', log: 'Earlier.\n' })
  spawnSync('sh', ['-c', '"$0" "$1" build --out /dev/stdout >> log', process.execPath, BIN], { cwd: dir })
  expect(readFileSync(join(dir, 'log'), 'utf8')).toBe('Earlier.\nText.\n')
})

it('writes through a link to a file that does not exist yet', () => {
  const dir = project({ 'prompts/a.md': 'Text.' })
  symlinkSync('real.txt', join(dir, 'link.txt'))
  expect(run(dir, ['build', '--out', 'link.txt']).status).toBe(0)
  expect(lstatSync(join(dir, 'link.txt')).isSymbolicLink()).toBe(true)
  expect(readFileSync(join(dir, 'real.txt'), 'utf8')).toBe('Text.\n')
})

it("writes no file when one scope's folder takes another's file name", () => {
  const dir = project({ 'prompts/x.md': section({ scope: '[global, a, a.txt/b]' }, 'Text.') })
  expect(run(dir, ['build', '--all-scopes', '--out-dir', 'out']).status).toBe(2)
  expect(readdirSync(join(dir, 'out'), { recursive: true })).toEqual(['a.txt'])
})

it.each(['-', 'new/'])('refuses --out %s, which names no file', path => {
  const dir = project({ 'prompts/a.md': 'Text.' })
  expect(run(dir, ['build', '--out', path]).status).toBe(2)
  expect(readdirSync(dir)).toEqual(['prompts'])
})

it.each([['build', '--out'], ['init']])('refuses a name that is too long to write: %s', (...command) => {
  const { status, stderr } = run(project({ 'prompts/a.md': 'A' }), [...command, 'n'.repeat(300)])
  expect(stderr).toContain('its name is too long')
  expect(status).toBe(2)
})

it('refuses an output link that leads to itself through a missing folder', () => {
  const dir = project({ 'prompts/a.md': 'A' })
  symlinkSync('missing/../out.txt', join(dir, 'out.txt'))
  expect(run(dir, ['build', '--out', 'out.txt']).stderr).toContain('symlink-loop')
})

import { execFileSync, spawn } from 'node:child_process'
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, it } from 'vitest'
import { BIN, ENV, project, ROOT } from '../helpers.js'

function installed() {
  const dir = project()
  for (const path of ['bin', 'dist/cli.cjs', 'dist/cli.cjs.cache'])
    cpSync(join(ROOT, path), join(dir, path), { recursive: true })
  const help = (...flags) =>
    execFileSync(process.execPath, [...flags, join(dir, 'bin/dsh-prompt.js'), '--help'], {
      env: ENV,
    }).toString()
  return { bundle: join(dir, 'dist/cli.cjs'), help }
}

it('runs an edited bundle, not the saved bytecode, even when its length is the same', () => {
  const { bundle, help } = installed()
  writeFileSync(bundle, readFileSync(bundle, 'utf8').replace('Compiles a folder', 'COMPILES a folder'))
  expect(help()).toContain('COMPILES a folder')
})

it('runs the same when V8 refuses the saved bytecode, or there is none', () => {
  const { bundle, help } = installed()
  const expected = help()
  expect(help('--no-opt')).toBe(expected)
  rmSync(`${bundle}.cache`)
  expect(help()).toBe(expected)
})

it('writes all of a large prompt to a non-blocking pipe that is read late', async () => {
  const body = 'Größe und 缓存.\n'.repeat(100_000)
  const cwd = project({
    'prompts/a.md': body,
    'open-stdout.cjs': 'process.stdout._handle.setBlocking(false)',
  })
  const child = spawn(process.execPath, ['--require', './open-stdout.cjs', BIN, 'build'], { cwd, env: ENV })
  await sleep(500)
  expect((await text(child.stdout)) === body).toBe(true)
})

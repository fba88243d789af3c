import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { onTestFinished } from 'vitest'

export const ROOT = fileURLToPath(new URL('..', import.meta.url))
export const BIN = join(ROOT, 'bin/dsh-prompt.js')

/** Writes files below `dir`. A value that is neither text nor bytes is written as JSON. */
export function write(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    const raw = typeof content === 'string' || content instanceof Uint8Array
    mkdirSync(dirname(join(dir, name)), { recursive: true })
    writeFileSync(join(dir, name), raw ? content : JSON.stringify(content, null, 2))
  }
}

/** A temporary directory with these files, removed after the test. */
export function project(files = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'dsh-prompt-')))
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }))
  write(dir, files)
  return dir
}

/** A section file. */
export function section(keys, body) {
  const lines = Object.entries(keys).map(([key, value]) => `${key}: ${value}\n`)
  return `---\n${lines.join('')}---\n${body}\n`
}

export const ENV = { ...process.env, NO_COLOR: '1', FORCE_COLOR: undefined, NODE_EXTRA_CA_CERTS: undefined }

/** Runs the built binary in `cwd`. */
export function run(cwd, args, { env = {}, input = '' } = {}) {
  const options = { cwd, env: { ...ENV, ...env }, input, encoding: 'utf8', maxBuffer: 2 ** 30 }
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...args], options)
  return { status, stdout, stderr }
}

export function git(cwd, ...args) {
  const config = [
    'user.name=Test',
    'user.email=test@example.com',
    'commit.gpgsign=false',
    'init.defaultBranch=main',
  ]
  return execFileSync('git', [...config.flatMap(line => ['-c', line]), ...args], {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
  })
}

/** Commits everything in `dir`, making it a repository first if need be. */
export function commit(dir) {
  git(dir, 'init', '--quiet')
  git(dir, 'add', '--all')
  git(dir, 'commit', '--quiet', '--allow-empty', '--message', 'Save')
}

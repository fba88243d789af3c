import { execFileSync, spawnSync } from 'node:child_process'
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { blocks } from '../docs/markdown.js'
import { ENV, ROOT, run, write } from '../helpers.js'

const top = mkdtempSync(join(tmpdir(), 'dsh-prompt-'))
const app = join(top, 'app')
const exec = (cwd, file, ...args) =>
  execFileSync(file, args, { cwd, env: ENV, encoding: 'utf8', stdio: 'pipe' })

beforeAll(() => {
  // A copy without scripts is packed, since `prepare` would rebuild `dist` under the other tests.
  const staged = join(top, 'package')
  const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
  for (const folder of ['bin', 'dist', 'docs'])
    cpSync(join(ROOT, folder), join(staged, folder), { recursive: true })
  write(top, { 'package/package.json': { ...manifest, scripts: {} }, 'app/package.json': { type: 'module' } })
  const tarball = exec(staged, 'npm', 'pack', '--silent').trim()
  exec(app, 'npm', 'install', '--offline', '--no-audit', '--no-fund', join(staged, tarball))
  cpSync(join(ROOT, 'prompts'), join(app, 'prompts'), { recursive: true })
})
afterAll(() => rmSync(top, { recursive: true, force: true }))

it('builds, tokenizer included, once the packed package is installed', () => {
  const output = exec(app, join(app, 'node_modules/.bin/dsh-prompt'), 'build', '--max-tokens', '100000')
  expect(output).toBe(run(ROOT, ['build']).stdout)
})

it.each(blocks('docs/library.md', 'js'))('prints what example %$ of the library page says', code => {
  write(app, { 'example.js': code })
  const said = [...code.matchAll(/console\.log.* \/\/ (.*\n)/g)].map(([, line]) => line)
  expect(exec(app, process.execPath, 'example.js')).toBe(said.join(''))
})

it('type-checks a strict consumer, with declaration merging', () => {
  const misuse =
    '// @ts-expect-error\nawait prompt.assemble({ userId: 1 })\n// @ts-expect-error\nexperiment satisfies number'
  const compilerOptions = { strict: true, module: 'nodenext', noEmit: true, skipLibCheck: false, types: [] }
  write(app, {
    'consumer.ts': blocks('docs/library.md', 'ts').join('\n') + misuse,
    'tsconfig.json': { compilerOptions, files: ['consumer.ts'] },
  })
  const tsc = spawnSync(process.execPath, [join(ROOT, 'node_modules/typescript/bin/tsc')], {
    cwd: app,
    encoding: 'utf8',
  })
  expect([tsc.stdout, tsc.status]).toEqual(['', 0])
})

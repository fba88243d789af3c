import { spawnSync } from 'node:child_process'
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { BIN, ENV, git, ROOT, run, write } from '../helpers.js'
import { CODES } from '../../src/report/codes.js'
import { folder, lint, words } from './helpers.js'

const read = path => readFileSync(join(ROOT, path), 'utf8')
const page = read('docs/lint.md')
const rules = Object.keys(JSON.parse(read('dist/schema.json')).properties.rules.properties)

function filesIn(text) {
  const expand = body =>
    body
      .replace(/… (\d+) words …/g, (_, count) => words(Number(count)))
      .replace(/<U\+(\w+)>/g, (_, code) => String.fromCodePoint(parseInt(code, 16)))
  const blocks = [...text.matchAll(/^`(.+)`\n```\w+\n([^]*?)^```$/gm)]
  return Object.fromEntries(blocks.map(([, name, body]) => [name, expand(body)]))
}

describe.each(rules)('the docs of %s', rule => {
  const text = page.split(/^##+ /m).find(part => part.startsWith(`${rule}\n`)) ?? ''
  const [bad, good = {}] = text.split('**Good**').map(filesIn)

  test('show a bad example that breaks only this rule, at the stated severity', () => {
    const { diagnostics, status } = lint(bad)
    const severity = text.split('\n')[2].split('.')[0].toLowerCase()
    expect(diagnostics).toMatchObject([{ code: rule, severity }])
    expect(status).toBe(severity === 'error' ? 1 : 0)
  })

  test('show a good example that is clean', () => {
    expect(lint({ ...bad, ...good }).found).toEqual([])
  })
})

test('the docs list every code that the source reports', () => {
  const files = readdirSync(join(ROOT, 'src'), { recursive: true }).filter(name => name.endsWith('.ts'))
  const codes = files.flatMap(name =>
    [...read(`src/${name}`).matchAll(/(?:\b(?:error|fail|warning|report)\(|\bcode:)\s*'([a-z-]+)'/g)].map(
      match => match[1],
    ),
  )
  expect(codes).toContain('unknown-scope')
  expect(codes.filter(code => !CODES[code] && !rules.includes(code))).toEqual([])
  expect([...new Set(codes)].filter(code => !page.includes(`| \`${code}\` |`))).toEqual([])
})

test.skipIf(process.platform === 'win32')(
  'the commit hook passes current prompts and stops stale or broken ones',
  () => {
    const dir = folder({ 'persona.md': 'Be brief.' })
    write(dir, { 'package.json': {} })
    mkdirSync(join(dir, 'node_modules/.bin'), { recursive: true })
    symlinkSync(BIN, join(dir, 'node_modules/.bin/dsh-prompt'))
    const script = /^#!\/bin\/sh\n[^`]*/m.exec(read('docs/ci.md'))[0]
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

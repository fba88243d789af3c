import { linkSync, mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { readEnvVariables } from '../../src/program/env-file.js'
import { loadPrompts, PromptError, renderPrompt } from '@dsh-prompt/compiler'
import { git, project, write } from '../helpers.js'
import { build, withPrompts } from './build-folder.js'

const MIB = 1024 * 1024
const CAPPED = { env: { NODE_OPTIONS: '--max-old-space-size=768' } }
const nested = depth => '['.repeat(depth) + ']'.repeat(depth)

describe('limits', () => {
  it('checks a long list against a long enum, and gives many fields their defaults', () => {
    const names = Array.from({ length: 100_000 }, (_, index) => `n${index}`)
    const properties = Object.fromEntries(names.slice(0, 20_000).map(name => [name, { default: name }]))
    const variables = { list: { items: { enum: names }, default: names }, user: { properties, default: {} } }
    const dir = withPrompts({ 'a.md': '{{list.length}} {{user.n19999}}', 'dsh-prompt.json': { variables } })
    expect(build(dir, [], CAPPED).stdout).toBe('100000 n19999\n')
  })

  it.each([
    ['a large file', () => ({ 'a.md': 'x'.repeat(16 * MIB + 1) })],
    ['large frontmatter', () => ({ 'a.md': `---\na: ${'x'.repeat(64 * 1024)}\n---\nText` })],
    ['deep YAML', () => ({ 'a.md': `---\nwhen: ${nested(257)}\n---\nText` })],
    ['very deep YAML', () => ({ 'a.md': `---\nwhen: ${nested(30_000)}\n---\nText` })],
    ['deep JSON', () => ({ 'vars.json': `{"a": ${nested(256)}}` })],
    ['very deep JSON', () => ({ 'a.tools.json': nested(MIB) })],
    ['JSON of millions of values', () => ({ 'vars.json': `{"a": [${'{"":0},'.repeat(2 * MIB)}]}` })],
    [
      'a prompt that renders to gigabytes',
      () => ({ 'a.md': '{{a}}'.repeat(5000), 'vars.json': { a: 'x'.repeat(MIB) } }),
    ],
  ])('refuses %s', (_, files) => {
    const { status, stdout, problems } = build(withPrompts({ 'z.md': 'z', ...files() }), [], CAPPED)
    expect({ status, stdout, problems }).toEqual({
      status: 1,
      stdout: '',
      problems: [expect.stringMatching(/limit-exceeded$/)],
    })
  })

  it('accepts input that is just within them', () => {
    const files = {
      'a.md': 'x'.repeat(16 * MIB),
      'b.md': `---\na: ${nested(255)}\n---\n`,
      'vars.json': `{"a": ${nested(255)}}`,
    }
    const { stderr, stdout } = build(withPrompts(files), [], CAPPED)
    expect([stderr, stdout.length]).toEqual(['', 16 * MIB + 1])
  })

  it.each([
    ['too many bytes', 16, 16 * MIB],
    ['too many files', 100_000, 1],
  ])('refuses a folder of %s', (_, count, size) => {
    // Hard links are quick to make, and a file can take only so many.
    const dir = withPrompts({ '0.md': 'x'.repeat(size), '1.md': 'x'.repeat(size) })
    for (let index = 2; index <= count; index++)
      linkSync(join(dir, `prompts/${index % 2}.md`), join(dir, `prompts/${index}.md`))
    expect(build(dir, [], CAPPED).problems).toEqual(['prompts:1:1 limit-exceeded'])
  })

  it('refuses an env file of too many values', () => {
    const dir = withPrompts({ 'a.md': 'a' }, { '.env': 'A=1\n'.repeat(500_001) })
    expect(build(dir, ['--vars', '.env'], CAPPED).problems).toEqual(['.env:1:1 limit-exceeded'])
  })

  it.each([
    ['a.tools.json', `[${'1,'.repeat(300_000)}]`],
    ['a.tools.json', `[${'{"name":"a"},'.repeat(50_000)}]`],
    ['dsh-prompt.json', `{"toolOrder": [${'"a",'.repeat(300_000)}"<unlisted-tools>"]}`],
    ['dsh-prompt.json', `{"ignore": [${'1,'.repeat(300_000)}]}`],
  ])('reports a hundred of the countless faults in %s', (name, content) => {
    expect(build(withPrompts({ 'a.md': 'a', [name]: content }), [], CAPPED).problems).toHaveLength(100)
  })
})

describe.each(['a git repository', 'a plain directory'])('links and paths in %s', kind => {
  function projectWith(links, files = {}) {
    const top = project({ 'secret.md': 'hunter2', 'secret.json': { a: 'hunter2' } })
    const dir = join(top, 'project')
    write(dir, { 'prompts/a.md': 'a', 'common/b.md': 'b', ...files })
    if (kind === 'a git repository') git(dir, 'init', '--quiet')
    else write(dir, { 'vendor/.git/config': '' })
    mkdirSync(join(dir, 'prompts/sub'))
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(dir, 'prompts', name))
    return dir
  }

  it('follows links that stay inside', () => {
    expect(build(projectWith({ 'b.md': '../common/b.md', more: '../common' })).stdout).toBe('a\n\nb\n\nb\n')
  })

  it.each([
    ['x.md', '../../secret.md', 'outside-project'],
    ['vars.json', '../../secret.json', 'outside-project'],
    ['up', '../..', 'outside-project'],
    ['x.md', kind === 'a git repository' ? '../.git/config' : '../vendor/.git/config', 'outside-project'],
    ['x.md', 'x.md', 'symlink-loop'],
    ['sub/back', '..', 'symlink-loop'],
    ['x.md', 'nowhere.md', 'broken-symlink'],
    ['vars.json', 'nowhere', 'broken-symlink'],
    ['dsh-prompt.json', 'nowhere', 'broken-symlink'],
  ])('refuses a link from %s to %s', (name, target, code) => {
    expect(build(projectWith({ [name]: target }))).toMatchObject({
      status: 1,
      stdout: '',
      problems: [`prompts/${name}:1:1 ${code}`],
    })
  })

  it('refuses a tokenizer path that leaves', () => {
    const dir = projectWith(
      {},
      { 'prompts/dsh-prompt.json': '{"tokenizer": "../../secret.json", "maxTokens": 9}' },
    )
    expect(build(dir).problems).toEqual(['prompts/dsh-prompt.json:1:2 outside-project'])
  })
})

describe('any edit of a good file', () => {
  const BITS = [
    ...'{}[]":,\'#&*!|>-=\\/ \t\n\r\0\ufeff\u2028',
    '---\n',
    '{{',
    '}}',
    'null',
    '1e999',
    '__proto__',
    'constructor',
    '"scope"',
    '😀',
  ]
  const edits = text =>
    fc
      .array(fc.tuple(fc.nat(text.length), fc.nat(6), fc.constantFrom('', ...BITS)), {
        minLength: 1,
        maxLength: 3,
      })
      .map(list => list.reduce((now, [at, cut, bit]) => now.slice(0, at) + bit + now.slice(at + cut), text))
  const GOOD = {
    'a.md':
      '---\nname: a\norder: 1\nscope: [r, global]\nwhen: {v: [x, y]}\nrequires: t\n---\n{{v}} {{#raw}}{{ }}{{/raw}}\n',
    'vars.json': '{"v": "x", "w": [1.0, {"a": null}]} // c',
    'a.tools.json':
      '{"scope": ["global"], "tools": [{"name": "t", "description": "d", "parameters": {"1": {}}}]}',
    'dsh-prompt.json':
      '{"ignore": ["x/**"], "variables": {"v": {"example": 1}}, "scopes": {"r": {"vars": {"v": "y"}, "onlyTools": ["t"]}}, "toolOrder": ["t", "<unlisted-tools>"]}',
  }

  it.each(Object.keys(GOOD))('gives a prompt or located problems, for %s', async name => {
    const dir = project(GOOD)
    const outcomes = new Set()
    const property = fc.property(edits(GOOD[name]), async content => {
      write(dir, { [name]: content })
      try {
        const prompt = await loadPrompts(dir)
        for (const scope of prompt.scopes) renderPrompt(await prompt.assemble({ scope }))
        outcomes.add('prompt')
      } catch (thrown) {
        if (!(thrown instanceof PromptError)) throw thrown
        for (const { line, column } of thrown.diagnostics) expect(Math.min(line, column)).toBeGreaterThan(0)
        outcomes.add('problems')
      }
    })
    await fc.assert(property, { seed: 5, numRuns: 600 })
    expect(outcomes.size).toBe(2)
  })

  it('gives each variable of an env file a value or a located fault', async () => {
    const property = fc.property(edits('export A=1 # c\nB="x\ny"\nC=\'z\'\nD: w\n'), text => {
      for (const { value, fault } of readEnvVariables(
        { file: '.env', text: text.replace(/\r\n?/g, '\n') },
        [],
      ))
        expect(typeof value === 'string' || fault.line > 0).toBe(true)
    })
    await fc.assert(property, { seed: 5, numRuns: 3000 })
  })
})

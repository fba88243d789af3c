import { lstatSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { project, run } from '../helpers.js'

function fix(cases, prepare = dir => dir) {
  const files = side =>
    Object.fromEntries(Object.entries(cases).map(([name, texts]) => [name, texts[side] ?? texts[0]]))
  const dir = project(files(0))
  prepare(dir)
  const result = run(dir, ['lint', '--fix'])
  const texts = Object.keys(cases).map(name => [name, readFileSync(join(dir, name), 'utf8')])
  expect(Object.fromEntries(texts)).toEqual(files(1))
  return { dir, ...result }
}

it('mends faults, changes no other byte, and says what it did', () => {
  const tool = name =>
    `---\nkind: tool\nparameters:\n  type: object\n  description: "\\"x\\" {{${name}}} y"\n---\nRuns.`
  const { dir, status, stderr } = fix(
    {
      'prompts/dsh-prompt.json': ['{ // mine\r\n"maxTokns": 999 }', '{ // mine\r\n"maxTokens": 999 }'],
      'prompts/vars.json': ['{"product": "Acme"}'],
      'prompts/a.md': [
        '\ufeff---\r\nordr: 1\r\n---\n😀 {{prodcut}} {{ product }}  \r\n{{>\r\n_prat}}\r\n\r\n',
        '\ufeff---\r\norder: 1\r\n---\n😀 {{product}} {{product}}  \r\n{{>\r\n_part}}\r\n\r\n',
      ],
      'prompts/b.md': [
        '\ufeffa\u200b\u200bb\u2060 {{product} or {{product.',
        '\ufeffab {{product}} or {{product}}.',
      ],
      'prompts/_part.md': ['Part.'],
      'prompts/run.md': [tool('produt'), tool('product')],
      'shared.md': ['{{#if product}}x{{/each}}', '{{#if product}}x{{/if}}'],
    },
    dir => symlinkSync('../shared.md', join(dir, 'prompts/link.md')),
  )
  expect(status).toBe(0)
  expect(stderr).toContain('Fixed prompts/a.md:2:1 invalid-frontmatter: now order\n')
  expect(lstatSync(join(dir, 'prompts/link.md')).isSymbolicLink()).toBe(true)
})

it('leaves a fault that has more than one cure', () => {
  const { status, stderr } = fix({
    'prompts/dsh-prompt.json': ['{"scopes": {"qa": {"vars": {"colour": "red"}}}}'],
    'prompts/vars.json': ['{"cat": "1", "car": "2", "color": "3", "list": []}'],
    'prompts/tie.md': ['{{caw}}'],
    'prompts/other-scope.md': ['{{colour}}'],
    'prompts/jinja.md': ['{{ user }} {{ colr }}'],
    'prompts/blocks.md': ['{{#each list}}{{#if cat}}x{{/each}}'],
    'prompts/field.md': ['{{cat.name'],
    'prompts/keys.md': ['---\nscore: 3\norder: 1\nordr: 2\n---\nText.'],
    'prompts/meant.md': ['<!-- TODO: a note -->\nRun echo ${cat} now.'],
    'prompts/bidi.md': ['a\u202eb'],
    'prompts/all.tools.json': ['[{"name": "x", "description": "a\\u200bb"}]'],
  })
  expect([status, stderr]).toEqual([1, ''])
})

it('mends instruction files in place, but no file of another kind that one imports', () => {
  const data = 'const marker = "a\u200bb"\n'
  const dir = project({
    'CLAUDE.md': '\ufeffBe\u200b brief. {{name}}\r\nSee @marker.js\r\n',
    'marker.js': data,
  })
  symlinkSync('CLAUDE.md', join(dir, 'AGENTS.md'))
  const { stderr, stdout } = run(dir, ['lint', '--fix', '--instructions'])
  expect(stderr).toBe('Fixed CLAUDE.md:1:3 invisible-character: deleted\n')
  expect(stdout).toContain('marker.js:1:18')
  expect(readFileSync(join(dir, 'AGENTS.md'), 'utf8')).toBe('\ufeffBe brief. {{name}}\r\nSee @marker.js\r\n')
  expect(readFileSync(join(dir, 'marker.js'), 'utf8')).toBe(data)
})

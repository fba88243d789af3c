import { readFileSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { commit, project, run, section, write } from '../helpers.js'
import { editor } from './editor.js'

const SETTINGS = {
  variables: {
    mode: { enum: ['plan', 'yolo'], default: 'plan', description: 'How far it may go.' },
    skills: { type: 'array', default: [], items: { properties: { name: {}, path: {} } } },
  },
  knownTools: ['web'],
  rules: { 'prefix-below-minimum': 'off', 'unused-variable': 'off', 'volatile-before-stable': 'off' },
}
const FILES = {
  'prompts/dsh-prompt.json': SETTINGS,
  'prompts/vars.json': { product: 'Acme' },
  'prompts/a.md': 'You work for {{product}}.\n',
  'prompts/b.md': '{{#each skills as |skill|}}\n{{> _row}}\n{{/each}}\n',
  'prompts/_row.md': '- {{skill.name}}\n',
  'prompts/edit.md': section({ kind: 'tool' }, 'Edits a file.'),
  'prompts/review.md': section({ scope: 'reviewer' }, 'Review.'),
}
const WHOLE = { context: { diagnostics: [], includeDeclaration: true } }

it('reports as one types, in every file that is affected, and follows the disk', async () => {
  const dir = project({
    ...FILES,
    'notes.md': '{{ oops }}',
    'more/bot/dsh-prompt.json': {},
    'more/bot/x.md': '{{nope}}',
  })
  const { type, shows, close, published, edited } = await editor(dir)
  const outside = await type('notes.md')
  const ask = await type('prompts/a.md', 'One 😀\r\n😀 {{prodcut}} 😀\r\n')
  await shows('prompts/a.md', ['unknown-variable {{prodcut}}'])
  const [{ edit }] = await ask('codeAction', WHOLE)
  expect(edited('prompts/a.md', Object.values(edit.changes)[0])).toBe('One 😀\r\n😀 {{product}} 😀\r\n')

  await type('prompts/a.md', '---\nordr: 1\n---\n{{#if ')
  await shows('prompts/a.md', ['invalid-frontmatter ordr'])
  await type('prompts/dsh-prompt.json', '{"variables": {"mode": {}, }')
  await shows('prompts/dsh-prompt.json', ['invalid-json '])
  await type('prompts/a.md', '{{#if mode}}{{product}}')
  await shows('prompts/a.md', ['unclosed-block {{#if mode}}'])
  await close('prompts/dsh-prompt.json')
  await close('prompts/a.md')
  await shows('prompts/a.md', [])

  await type('prompts/vars.json', '{}')
  await shows('prompts/a.md', ['unknown-variable {{product}}'])
  await type('prompts/vars.json', '{"product": "a\\u200bb"}')
  write(dir, { 'prompts/c.md': 'Also {{product}}.' })
  await shows('prompts/a.md', ['invisible-character {{product}}'])
  await shows('prompts/c.md', ['invisible-character {{product}}'])

  await type('more/bot/x.md')
  await shows('more/bot/x.md', ['unknown-variable {{nope}}'])
  rmSync(join(dir, 'more/bot/dsh-prompt.json'))
  await shows('more/bot/x.md', [])
  expect([published.has('notes.md'), await outside('completion')]).toEqual([false, null])
})

it('completes, explains and finds names, in a workspace that is opened through a link', async () => {
  const dir = project(FILES)
  const link = join(project(), 'link')
  symlinkSync(dir, link, 'junction')
  const { type, at, close, places, edited } = await editor(link)
  const offers = async (text, file = 'prompts/a.md') =>
    (await (await type(file, text))('completion')).map(each => each.label)
  for (const [text, labels, file] of [
    ['{{#each skills as |s|}}{{s.‸', ['name', 'path']],
    ['{{skill.p‸}}', ['name', 'path'], 'prompts/_row.md'],
    ['{{#if mode == "‸', ['plan', 'yolo']],
    ['{{#if product and tool:‸}}', ['web', 'edit']],
    ['{{> ‸', ['_row']],
    ['{{#each skills as |s|}}{{> _row x=s.‸', ['name', 'path']],
    ['---\nscope: ‸', ['reviewer', 'global']],
    ['---\nwhen: {mode: [plan, ‸', ['plan', 'yolo']],
    ['---\nunless:\n  mode: ‸\n---', ['plan', 'yolo']],
    ['---\nwhen: mode != ‸', ['plan', 'yolo']],
    ['---\nrequires:\n  - ‸', ['web', 'edit']],
    ['---\nkind: ‸', ['section', 'context', 'tool']],
    ['Plain {{product}} text: ‸', []],
    ['{{! a ‸', []],
    ['{"toolOrder": ["‸"]}', ['edit'], 'prompts/dsh-prompt.json'],
  ])
    expect(await offers(text, file), text).toEqual(labels)
  await close('prompts/dsh-prompt.json')
  expect(await offers('{{‸', 'prompts/_row.md')).toEqual(
    expect.arrayContaining(['skill', '@index', 'product', '#if']),
  )
  expect(await offers('{{‸')).not.toContain('skill')
  const keys = await (await type('prompts/a.md', '---\r\nname: x\r\nor‸'))('completion')
  expect(keys.map(each => each.label)).not.toContain('name')
  expect(edited('prompts/a.md', [keys[0].textEdit])).toBe('---\r\nname: x\r\norder: ')

  await close('prompts/_row.md')
  await type('prompts/a.md', '---\nwhen: mode == "plan"\n---\n😀 {{tool:edit}} {{product}}')
  const hover = async word => (await (await at('prompts/a.md', word))('hover')).contents.value
  expect(await hover('mode')).toContain(
    '"plan" | "yolo" · has a default · changes: variant\n\nHow far it may go.',
  )
  expect(await hover('edit')).toContain('Edits a file.')
  expect(await hover('when')).toContain('On only while')
  const definition = async (file, word) => places(await (await at(file, word))('definition'))
  expect(await definition('prompts/a.md', 'plan')).toEqual(['prompts/dsh-prompt.json plan'])
  expect(await definition('prompts/_row.md', 'name')).toEqual(['prompts/dsh-prompt.json name'])
  expect(await definition('prompts/b.md', '_row')).toEqual(['prompts/_row.md '])
  expect(places(await (await at('prompts/vars.json', 'product'))('references', WHOLE))).toEqual([
    'prompts/a.md product',
    'prompts/vars.json product',
  ])
})

it('renames in every place and layer, and changes nothing else', async () => {
  const files = (env, read, partial) => ({
    'base/dsh-prompt.json': `{ // env\n"variables": {"${env}": {}}, "toolOrder": ["${read}", "<unlisted-tools>"],
      "scopes": {"qa": {"vars": {"${env}": "env"}, "hideTools": ["${read}"]}}}`,
    'base/vars.json': { [env.toUpperCase()]: 'prod', list: [{ env: 1 }] },
    'base/all.tools.json': [{ type: 'function', function: { name: read, description: 'read {{env}}' } }],
    'base/a.md': `---\r\nwhen: "${env} != \\"env\\" and tool:${read} and not ${env}"\r\nrequires: ask, ${read}\r\n---\r\n😀 env {{${env}}}`,
    'base/b.md': `---\nunless:\n  ${env}: [env]\nrequires:\n  - '${read}'\n---\n{{#raw}}{{env}}{{/raw}}{{> ./${partial}.md}}`,
    'base/c.md': `---\nwhen: {${env}: prod}\n---\n{{#each list as |env|}}{{env.env}}{{/each}}{{! env }}`,
    'base/d.md': `{{#each @tools as |t| where t.name != "${read}"}}{{t.name}}{{/each}}{{~> "${partial}" ~}}`,
    'base/ask.md': `---\nkind: tool\nparameters:\n  type: object\n  description: >\n    In\n    {{${env}}}\n---\n{{tool:${read}}}`,
    [`base/${partial}.md`]: `{{#if ${env} == 'x'}}{{else if ${env}}}{{/if}}`,
    'base/e.md': `{{> _args env=${env} also=${env}}}{{> ${partial} x="env"}}`,
    'base/_args.md': '{{env}} {{also}}',
    'base/_unused.md': `{{${env}}}`,
    'top/dsh-prompt.json': { extends: '../base' },
    'top/a.md': `{{${env}}} {{> ${partial}}}`,
    'other/dsh-prompt.json': {},
    'other/a.md': '{{env}}',
  })
  const dir = project(files('env', 'read', '_part'))
  const session = await editor(dir)
  const rename = async (file, word, newName) =>
    session.apply(await (await session.at(file, word))('rename', { newName }))
  await rename('base/_unused.md', 'env', 'stage')
  await rename('base/ask.md', 'read', 'view')
  await rename('base/b.md', '_part', '_piece')
  const expected = files('stage', 'view', '_piece')
  const read = top => Object.keys(expected).map(file => readFileSync(join(top, file), 'utf8'))
  expect(read(dir)).toEqual(read(project(expected)))
  await rename('base/a.md', 'ask', 'question')
  expect(readFileSync(join(dir, 'base/question.md'), 'utf8')).toContain('kind: tool')
})

it('refuses a rename that could change what the files mean', async () => {
  const { type, at } = await editor(project(FILES))
  const refusal = async (word, newName) =>
    (await at('prompts/a.md', word))('rename', { newName }).catch(error => error.message)
  await type(
    'prompts/a.md',
    '{{#each skills as |s|}}{{product}} {{s.name}}{{/each}} {{tool:edit}} {{> _new}}',
  )
  await type('prompts/_new.md', 'New.')
  expect(await refusal('product', 'Bad name')).toContain('lower-case')
  expect(await refusal('product', 'mode')).toContain('in use already')
  expect(await refusal('product', 's')).toMatch(/would (cause|mean)/)
  expect(await refusal('product', 'this')).toMatch(/would (cause|mean)/)
  expect(await refusal('name', 'title')).toContain('Only a variable')
  expect(await refusal('edit', 'review')).toContain('exists already')
  expect(await refusal('_new', '../_out')).toContain('from the top')
  await type('prompts/_row.md', '{{product}}')
  await type('prompts/b.md', '{{#each skills as |product|}}{{> _row}}{{/each}}{{> _row}}')
  expect(await refusal('product', 'brand')).toContain("caller's loop")
  await type('prompts/b.md', '{{#if product ==}}')
  expect(await refusal('product', 'brand')).toContain('b.md has an error')
})

it('gives the figures of explain and diff, and a preview that stays current and holds no secret', async () => {
  const [key, password] = [`ghp_${'aB3dE6gH9'.repeat(4)}`, 'correct horse']
  const dir = project({ ...FILES, 'prompts/vars.json': { product: 'Acme', db_password: password } })
  commit(dir)
  const { type, at, command, previews, published } = await editor(dir)
  const text = 'You now work for {{product}}.\n'
  const ask = await type('prompts/a.md', text)
  const [[lens], [hint]] = [await ask('codeLens'), await ask('inlayHint')]
  write(dir, { 'prompts/a.md': text })
  const [{ tokens }] = JSON.parse(run(dir, ['diff', '--format', 'json']).stdout).scopes
  expect(hint).toMatchObject({
    position: { line: 0, character: 29 },
    label: `cache breaks at token ${tokens.shared} of ${tokens.after}`,
    tooltip: expect.stringContaining('prompts/a.md:1:5'),
  })
  const { sections } = JSON.parse(run(dir, ['explain', '--json']).stdout)
  expect(lens.command.title).toBe(
    `${sections.find(each => each.name === 'a').tokens} tokens · changes: never · global`,
  )
  commit(dir)
  await expect.poll(() => ask('inlayHint'), { timeout: 30_000 }).toEqual([])

  expect(await command('scopes', 'prompts/a.md')).toEqual(['global', 'reviewer'])
  expect(await command('preview', 'prompts/review.md')).toContain('You now work for Acme.\n\nReview.')
  await type('prompts/edit.md', section({ kind: 'tool' }, `Use ${key} or {{db_password}}.`))
  await type('prompts/a.md', `Fresh {{db_password}} ${key} {{tool:edit}}`)
  await type('prompts/b.md', `{{${key}}}`)
  await expect.poll(() => previews.at(-1).text, { timeout: 30_000 }).toContain('Fresh (hidden')
  const answers = [previews, [...published], await (await type('prompts/b.md'))('codeAction', WHOLE)]
  for (const word of ['db_password', 'edit']) answers.push(await (await at('prompts/a.md', word))('hover'))
  expect(JSON.stringify(answers)).not.toMatch(/aB3dE6gH9|horse/i)
})

it('puts the hint for an appended line on that line', async () => {
  const dir = project({ 'prompts/a.md': 'One.\nTwo more.\n' })
  commit(dir)
  const { type } = await editor(dir)
  const lineOf = async text => (await (await type('prompts/a.md', text))('inlayHint'))[0].position.line
  expect(await lineOf('One.\nTwo more.\nThree.\n')).toBe(2)
  expect(await lineOf('One.\r\nTwo more.\r\n\r\nThree.\r\n')).toBe(3)
  expect(await lineOf('One.\nTwo\nThree.\n')).toBe(1)
})

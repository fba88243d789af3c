import { join } from 'node:path'
import { loadPrompts, SystemPrompt, toRequest } from '@dsh-prompt/compiler'
import { describe, expect, it } from 'vitest'
import { diagnosticsOf } from '../core/failure.js'
import { build, withPrompts } from '../folder/build-folder.js'
import { commit, project, run, section, write } from '../helpers.js'
import { lint, words } from '../lint/helpers.js'

const MODE = { mode: { enum: ['default', 'plan', 'yolo'], default: 'default' } }
const SKILLS = { skills: { type: 'array', items: { properties: { name: { type: 'string' }, api_key: {} } } } }
const json = (dir, ...args) => JSON.parse(run(dir, [...args, '--json']).stdout)

/** Diffs a folder against itself with some files replaced. */
function diffOf(files, edits, ...flags) {
  const within = (folder, all) => Object.entries(all).map(([name, text]) => [`${folder}/${name}`, text])
  const dir = project(Object.fromEntries([...within('old', files), ...within('new', { ...files, ...edits })]))
  const { stdout, stderr, status } = run(dir, ['diff', 'old', 'new', '--json', ...flags])
  return { status, stderr, stdout, ...JSON.parse(stdout).scopes[0] }
}

describe('declared types', () => {
  it('name the path of a wrong value once, and never the value', async () => {
    const prompt = new SystemPrompt({ variables: { ...MODE, ...SKILLS } })
    prompt.section({ name: 's', when: 'mode == "plan"', text: '{{mode}}' })
    prompt.section({ name: 't', text: '{{#each skills}}{{this.name}}{{/each}}' })
    const variables = { mode: 'hunter2', skills: [{ name: 'a' }, { name: ['hunter2'] }, { nmae: 'c' }] }
    const found = await diagnosticsOf(() => prompt.render({ variables }))
    expect(found.map(({ message }) => message)).toEqual([
      '"mode" must be one of "default", "plan", "yolo".',
      '"skills[1].name" must be text.',
      '"skills[2].name" has no value, but "nmae" has. Rename that field.',
    ])
  })

  it('refuse a value under a misspelt name, in a flag, a file or code, although there is a default', async () => {
    const files = {
      'a.md': 'A{{#if has_skills}}!{{/if}}',
      'dsh-prompt.json': { variables: { has_skills: { type: 'boolean', default: false } } },
    }
    const dir = withPrompts(files)
    expect(build(dir, ['--var', 'has_skills=Yes']).stdout).toBe('A!\n')
    expect(build(dir, ['--var', 'has_skils=true']).problems).toEqual(['misspelt-variable'])
    expect(build(withPrompts({ ...files, 'vars.json': { has_skils: true } })).problems).toEqual([
      'prompts/vars.json:2:3 misspelt-variable',
    ])
    const prompt = await loadPrompts(join(dir, 'prompts'))
    expect(() => prompt.render({ variables: { has_skils: true } })).toThrow('Did you mean "has_skills"')
  })

  it('are checked in a section that is off, and keep numbers as typed', () => {
    const settings = { variables: { ...MODE, data: { format: 'json' } } }
    const files = {
      'a.md': '{{data}} {{app.version}}',
      'vars.json': '{"data": [1.10], "app": {"version": 1.10}}',
      'dsh-prompt.json': settings,
    }
    expect(build(withPrompts(files)).stdout).toBe('[1.10] 1.10\n')
    const off = section({ when: 'mode == "yolo"' }, '{{#if mode == "plann"}}x{{/if}}')
    expect(build(withPrompts({ ...files, 'b.md': off })).problems).toEqual(['prompts/b.md:4:7 invalid-type'])
  })
})

it('keeps a variant and a mere test in the first block, and ends it at a value that is written', async () => {
  const prompt = new SystemPrompt({ variables: { ...MODE, now: { changes: 'turn' } } })
  const texts = [
    '{{mode}}',
    '{{#if user}}known{{else}}{{now}}{{/if}}',
    '{{#each list}}x{{else}}none{{/each}}',
    '{{user}}',
    '{{#if now}}late{{/if}}',
  ]
  texts.forEach((text, order) => prompt.section({ name: `s${order}`, order, text }))
  const { system } = toRequest(
    await prompt.assemble({ variables: { user: 'Ada', now: 1, list: [] } }),
    'anthropic',
  )
  expect(system.map(block => [block.text.trim(), 'cache_control' in block])).toEqual([
    ['default\n\nknown\n\nnone', true],
    ['Ada', true],
    ['late', false],
  ])
})

describe('a tool as Markdown', () => {
  const search = `---
kind: tool
when: not offline
strict: true
parameters:
  type: object
  properties:
    query:
      type: string
      description: >-
        Words to find
        in the {{product}} handbook.
    "404": { type: integer, default: 5, enum: [5, "5", null] }
---
Search {{product}}.{{#if tool:edit}} Then {{tool:edit}}.{{/if}}
`
  const files = {
    'a.md': 'A{{#if tool:search}}!{{/if}}',
    'tools/search.md': search,
    'tools/edit.md': section({ kind: 'tool', requires: 'search' }, 'Edit.'),
    'vars.json': { product: 'Atlas', offline: false },
  }

  it('fills in its descriptions, keeps its types and order, and follows its condition', () => {
    const dir = withPrompts(files)
    const { stdout } = build(dir, ['--format', 'anthropic'])
    expect(JSON.parse(stdout).tools[1]).toMatchObject({
      name: 'search',
      description: 'Search Atlas. Then edit.',
      strict: true,
      input_schema: {
        properties: {
          query: { description: 'Words to find in the Atlas handbook.' },
          404: { default: 5, enum: [5, '5', null] },
        },
      },
    })
    expect(stdout.indexOf('"query"')).toBeLessThan(stdout.indexOf('"404"'))
    expect(JSON.parse(build(dir, ['--format', 'json', '--var', 'offline=1']).stdout)).toMatchObject({
      system: 'A',
      tools: [],
    })
  })

  it('places an error and an edit inside its schema', () => {
    expect(
      build(
        withPrompts({ ...files, 'tools/search.md': search.replace('the {{product}}', 'the {{prodcut}}') }),
        ['--format', 'json'],
      ).problems,
    ).toEqual(['prompts/tools/search.md:12:16 unknown-variable'])
    const { firstChange } = diffOf(files, { 'tools/search.md': search.replace('default: 5', 'default: 6') })
    expect(firstChange).toMatchObject({ part: 'tools', file: 'new/tools/search.md', line: 13, column: 38 })
  })
})

describe('layers', () => {
  const tool = name => ({ name, parameters: {} })
  const files = {
    'base/a.md': section({ order: 5 }, 'Base {{> _sign}}'),
    'base/b.md': section({ order: 1 }, 'First {{product}} {{team}}'),
    'base/_sign.md': 'base',
    'base/core.tools.json': ['edit', 'read', 'search'].map(tool),
    'base/vars.json': { product: 'Atlas', team: 'core' },
    'base/dsh-prompt.json': { scopes: { global: { onlyTools: ['read', 'search'] } } },
    'acme/a.md': 'Acme {{> _sign}}',
    'acme/_sign.md': 'acme',
    'acme/vars.json': { team: 'acme' },
    'acme/dsh-prompt.json': { extends: ['../base'], scopes: { global: { onlyTools: ['edit', 'read'] } } },
  }

  it.each(['default', 'example'])('keep the restrictions of a scope named %s', scope => {
    const dir = project({
      ...files,
      'base/dsh-prompt.json': { scopes: { [scope]: { onlyTools: ['read'] } } },
      'acme/dsh-prompt.json': { extends: ['../base'], scopes: { [scope]: { maxBytes: 9999 } } },
    })
    const { tools } = JSON.parse(run(dir, ['build', 'acme', '--scope', scope, '--format', 'json']).stdout)
    expect(tools).toMatchObject([{ name: 'read' }])
  })

  it('replace namesakes, merge values, and only narrow the tools', async () => {
    const dir = project(files)
    commit(dir)
    const built = JSON.parse(run(dir, ['build', 'acme', '--format', 'json']).stdout)
    expect(built).toMatchObject({ system: 'First Atlas acme\n\nAcme acme', tools: [{ name: 'read' }] })
    expect((await loadPrompts([join(dir, 'base'), join(dir, 'acme')])).render()).toBe(built.system)
    expect(json(dir, 'explain', 'acme').sections.map(({ layer }) => layer)).toEqual(['base', 'acme'])
    write(dir, { 'base/b.md': section({ order: 1 }, 'Second') })
    expect(json(dir, 'diff', 'HEAD', 'acme').scopes[0].firstChange).toMatchObject({
      file: 'base/b.md',
      line: 4,
    })
  })

  it('refuse a cycle, a missing folder and a path out of the project', () => {
    const dir = project({ ...files, 'base/dsh-prompt.json': { extends: ['../acme', '../nowhere', '../..'] } })
    expect(build(dir, ['acme']).problems.map(each => each.split(' ')[1])).toEqual([
      'invalid-settings',
      'invalid-settings',
      'outside-project',
    ])
  })
})

describe('text that is off', () => {
  const files = {
    'a.md': `Start.\n{{#if mode == "plan"}}\nOld plan.\n{{/if}}\n{{#each skills as |s| where s.name != "x"}}\n  {{> _item}}\n{{/each}}\n${words(100)}`,
    '_item.md': 'Skill\nnamed {{s.name}}{{s.api_key}}',
    'b.md': section({ when: 'extra' }, 'Extra.'),
    'vars.json': { skills: [], extra: false },
    'dsh-prompt.json': { variables: { ...MODE, ...SKILLS } },
  }

  it('is reported under values that turn it on, and fails the gates', () => {
    const result = diffOf(files, { 'a.md': files['a.md'].replace('Old', 'New') }, '--min-shared', '50')
    expect(result).toMatchObject({ status: 1, changed: true, firstChange: null })
    expect(result.variants).toMatchObject([
      { values: { mode: 'plan' }, firstChange: { file: 'new/a.md', line: 3, column: 1, after: 'New' } },
    ])
    expect(result.stderr).toContain('with mode="plan"')
  })

  it('is placed exactly through a loop and an indented partial', () => {
    const { variants } = diffOf(files, { '_item.md': files['_item.md'].replace('named', 'named:') })
    expect(variants).toMatchObject([{ firstChange: { file: 'new/_item.md', line: 2, column: 6 } }])
  })

  it('includes an edited condition, and no edit that leaves every branch as it was', () => {
    const narrowed = diffOf(
      files,
      { 'b.md': section({ when: 'extra and mode == "default"' }, 'Extra.') },
      '--exit-code',
    )
    expect(narrowed).toMatchObject({ status: 1, variants: [{ values: { extra: true, mode: 'plan' } }] })
    const moved = {
      'a.md': files['a.md'].replace('Old plan.', '{{! Moved. }}\n{{> _plan}}'),
      '_plan.md': 'Old plan.',
    }
    expect(diffOf(files, moved, '--exit-code')).toMatchObject({ status: 0, changed: false })
  })

  it('includes a new default for a flag that matters only beside another', () => {
    const flags = fast => ({ 'vars.json': { online: false, fast } })
    const result = diffOf(
      { 'a.md': 'A{{#if online and fast}}B{{/if}}', ...flags(false) },
      flags(true),
      '--exit-code',
    )
    expect(result).toMatchObject({ status: 1, variants: [{ values: { online: true } }] })
  })

  it.each([
    [{}, { sortBy: 'name' }, true],
    [{ sortBy: 'name' }, {}, true],
    [{ sortBy: 'name' }, { sortBy: 'note' }, true],
    [{}, { items: { properties: { name: { type: 'string', trim: true }, note: {} } } }, true],
    [{ sortBy: 'name' }, { sortBy: 'name', description: 'Ours.' }, false],
  ])('includes how a value is sorted or trimmed: %j to %j', (old, now, changed) => {
    const items = { properties: { name: { type: 'string' }, note: {} } }
    const settings = more => ({ 'dsh-prompt.json': { variables: { list: { items, default: [], ...more } } } })
    const text = { 'a.md': 'A{{#each list}}[{{this.name}}:{{this.note}}]{{/each}}.' }
    const result = diffOf({ ...text, ...settings(old) }, settings(now))
    expect([result.changed, result.unreached]).toEqual([changed, undefined])
  })

  it.each(['{{#each skills}}{{#if @number == "9"}}old{{/if}}{{/each}}', '{{#each @tools}}old{{/each}}'])(
    'never passes for unchanged in %s',
    text => {
      const edit = { 'c.md': text.replace('old', 'new') }
      expect(diffOf({ ...files, 'c.md': text }, edit, '--exit-code')).toMatchObject({
        status: 1,
        changed: true,
      })
    },
  )

  it.each([
    ['{{#each list}}{{#if @first}}a{{else if @last}}z{{else}}old{{/if}}{{/each}}', { list: [] }],
    ['{{#if list.length}}{{#each list}}old{{/each}}{{/if}}', { list: [] }],
    ['{{#if skills.length == "5"}}old{{/if}}', {}],
    ['{{#each list}}{{#if this.a and this.b}}old{{/if}}{{/each}}', { list: [{ a: true }, { b: true }] }],
  ])('finds a list that turns on %s', (text, values) => {
    const more = { 'c.md': text, 'vars.json': { ...files['vars.json'], ...values } }
    const { variants } = diffOf({ ...files, ...more }, { 'c.md': text.replace('old', 'new') })
    expect(variants).toMatchObject([{ firstChange: { file: 'new/c.md', column: text.indexOf('old') + 1 } }])
  })

  it('counts as a change where the search runs out', () => {
    const many = word =>
      Array.from({ length: 40 }, (_, index) => `{{#if extra == "v${index}"}}${word}{{/if}}`).join('')
    const result = diffOf({ ...files, 'c.md': many('old') }, { 'c.md': many('new') }, '--min-shared', '1')
    expect([result.status, result.variants.length, result.unreached.length]).toEqual([1, 32, 16])
    expect(result.stderr).toContain('gate-undecided')
  })

  it('gets through an edit to every branch of the longest chain of else if', () => {
    const chain = word =>
      `{{#if ${Array.from({ length: 250 }, (_, index) => `extra == "v${index}"}}${word}`).join('{{else if ')}{{/if}}`
    const result = diffOf({ ...files, 'c.md': chain('old') }, { 'c.md': chain('new') })
    expect([result.variants.length, result.unreached.length]).toEqual([32, 2 * (250 - 32)])
  })

  it('names a changed field, and hides one that is named like a secret', () => {
    const values = api_key => ({ 'vars.json': { extra: false, skills: [{ name: 'a', api_key }] } })
    const { firstChange, stdout } = diffOf({ ...files, ...values('swordfish') }, values('tunafish'))
    expect(firstChange).toMatchObject({
      cause: 'variable',
      variable: 'skills',
      field: '[0].api_key',
      file: 'new/_item.md',
      line: 2,
    })
    expect(stdout).not.toMatch(/sword|tuna/)
  })

  it('has its switches priced by explain', () => {
    const { variants } = json(withPrompts(files), 'explain')
    expect(variants).toMatchObject([
      { name: 'mode', values: { mode: 'plan' }, file: 'prompts/a.md', line: 3 },
    ])
  })
})

describe('lint', () => {
  it('says once what to move, for all the values that end the first block early', () => {
    const files = {
      'a.md': '{{#each skills as |s|}}{{s.name}}{{/each}}{{#if user}}!{{/if}}',
      'b.md': '{{#if mode == "plan"}}{{user}}{{/if}}',
      'c.md': words(400),
      'd.md': '{{user}}',
      'dsh-prompt.json': { variables: { ...MODE, ...SKILLS, user: {} } },
    }
    const { diagnostics } = lint(files)
    expect(diagnostics).toMatchObject([{ code: 'volatile-before-stable', file: 'prompts/a.md' }])
    expect(diagnostics[0].message).toMatch(
      /400 tokens.*"skills" \(prompts\/a.md:1\), "user" \(prompts\/b.md:1\) in/,
    )
  })

  it('lists a fault with one cause once, with its other places', () => {
    const { diagnostics } = lint({
      'a.md': '{{now}}',
      'b.md': '{{#if now}}x{{/if}}',
      'dsh-prompt.json': { variables: { now: { changes: 'turn' } } },
    })
    expect(diagnostics).toMatchObject([
      { code: 'turn-value-in-system', related: [{ file: 'prompts/b.md', line: 1 }] },
    ])
  })

  it('warns of a tool only where some values send its name while it is hidden', () => {
    const { found } = lint({
      'web.md': section({ kind: 'tool', when: 'online' }, 'Fetch.'),
      'a.md':
        '{{#if online and fast}}{{tool:web}}{{/if}}\n{{#if tool:web}}{{tool:web}}{{/if}}\n{{#if online or fast}}{{tool:web}}{{/if}}',
      'dsh-prompt.json': { variables: { online: { type: 'boolean' }, fast: { type: 'boolean' } } },
    })
    expect(found).toEqual(['hidden-tool a.md:3'])
  })

  it('warns of an optional value only where no test can imply it', () => {
    const optional = { type: 'string', optional: true }
    const { found } = lint({
      'a.md': [
        '{{nick}} {{plan.path}}',
        '{{#each list}}{{this.name}}',
        '{{this.note}}{{/each}}',
        '{{#if mode == "plan"}}{{goal}}{{/if}} {{team}}',
      ].join('\n'),
      'b.md': section({ scope: 'support' }, '{{goal}}'),
      'vars.json': { team: 'Core' },
      'dsh-prompt.json': {
        variables: {
          ...MODE,
          nick: optional,
          goal: optional,
          team: optional,
          plan: { properties: { path: { type: 'string' } }, optional: true },
          list: { items: { properties: { name: { type: 'string' }, note: optional } }, optional: true },
        },
      },
    })
    expect(found).toEqual(['a.md:1', 'a.md:1', 'a.md:3'].map(at => `untested-optional ${at}`))
  })

  it.each([
    ['{{#if a}}x{{elseif a}}y{{/if}}', 'Write "else if"'],
    ['{{#each a}}{{../a}}{{/each}}', 'leave out the "../"'],
  ])('says how to respell %s', (text, advice) => {
    expect(run(withPrompts({ 'a.md': text, 'vars.json': { a: [] } }), ['build']).stderr).toContain(advice)
  })

  it('passes over comments and placeholders in code, and drafts that nothing includes', () => {
    const code = '```\n<!-- TODO: a sample -->\n${product}\n```\n`{product}` {other} {{product}}'
    expect(
      lint({
        'a.md': code,
        '_draft.md': '{{#if',
        '_old/x.md': Buffer.from([0xff]),
        'vars.json': { product: 'Atlas' },
      }).found,
    ).toEqual([])
  })
})

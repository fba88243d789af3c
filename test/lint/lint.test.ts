import { describe, expect, test } from 'vitest'
import { project, ROOT, run, section } from '../helpers.js'
import { folder, lint, lintIn, noise, words } from './helpers.js'

const TURN = { variables: { now: { changes: 'turn' } } }

describe('the command', () => {
  test('says in one line that the example folder is clean', () => {
    const { status, stdout, stderr } = run(ROOT, ['lint'])
    expect([status, stderr]).toEqual([0, ''])
    expect(stdout).toMatch(/^No problems in prompts \(\d+ scopes\)\..*\n$/)
  })

  test('needs no run-time value, and says what stood in', () => {
    const dir = folder({ 'a.md': 'In {{cwd}}.', 'dsh-prompt.json': { variables: { cwd: {} } } })
    expect(run(dir, ['lint'])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('stood in for: cwd'),
    })
  })

  test('passes warnings until there are more than --max-warnings', () => {
    const dir = folder({ 'a.md': 'Hi {{name' })
    expect(lintIn(dir).status).toBe(0)
    expect(lintIn(dir, '--max-warnings', '1').status).toBe(0)
    const over = lintIn(dir, '--max-warnings', '0')
    expect(over).toMatchObject({ status: 1, found: ['unclosed-reference a.md:1'] })
    expect(over.stderr).toContain('too-many-warnings')
  })

  test('checks the other targets when one is unreadable, and exits 2', () => {
    const dir = project({ 'a.md': '{{x}}', 'b.txt': 'a\u200bb' })
    expect(lintIn(dir, 'a.md', 'gone', 'b.txt')).toMatchObject({
      status: 2,
      found: ['unreadable-path', 'unknown-variable a.md:1', 'invisible-character b.txt:1'],
    })
  })

  test('takes severity from the settings and lintIgnore, but never for a compile error', () => {
    const rules = {
      'unclosed-reference': 'error',
      'turn-value-in-system': 'warn',
      'invisible-character': 'off',
    }
    const { diagnostics } = lint({
      'dsh-prompt.json': { ...TURN, rules },
      'a.md': '{{now}} a\u200bb {{open',
      'b.md': section({ lintIgnore: '[unclosed-reference]' }, '{{gone}} {{open'),
    })
    expect(diagnostics.map(({ code, severity }) => `${severity} ${code}`)).toEqual([
      'warning turn-value-in-system',
      'error unclosed-reference',
      'error unknown-variable',
    ])
  })

  test('loads no tokenizer unless a rule needs a figure', () => {
    const settings = { variables: { ...TURN.variables, cwd: { changes: 'conversation' } } }
    const files = { 'dsh-prompt.json': settings, 'a.md': '{{cwd}}', 'b.md': 'Be brief.', '_broken.json': '{' }
    const flags = ['--tokenizer', 'prompts/_broken.json']
    expect(lint({ ...files, 'c.md': section({ kind: 'context' }, '{{now}}') }, ...flags).found).toEqual([])
    expect(lint({ ...files, 'c.md': '{{now}}' }, ...flags).found).toEqual([
      'invalid-tokenizer _broken.json:1',
    ])
  })
})

describe('scopes', () => {
  test('report a shared fault once, although its cost differs', () => {
    const { found } = lint({
      'dsh-prompt.json': TURN,
      'a.md': '{{now}}',
      'b.md': '{{nope}}',
      'c.md': section({ scope: 'x' }, words(50)),
      'd.md': section({ scope: 'y' }, words(90, 'other')),
    })
    expect(found).toEqual(['turn-value-in-system a.md:1', 'unknown-variable b.md:1'])
  })

  test('are all checked unless one is named', () => {
    const dir = folder({ 'a.md': 'Fine.', 'b.md': section({ scope: 'x' }, '{{nope}}') })
    expect(lintIn(dir).found).toEqual(['unknown-variable b.md:4'])
    expect(lintIn(dir, '--scope', 'global').found).toEqual([])
    expect(lintIn(dir, '--scope', 'z')).toMatchObject({ status: 1, found: ['unknown-scope'] })
  })

  test('have their off, shadowed and replaced sections checked', () => {
    const dir = folder({
      'dsh-prompt.json': TURN,
      'vars.json': { flag: false, key: `ghp_${noise(36)}` },
      'off.md': section({ when: 'flag' }, '{{ bad }}\n{{now}}\n{{key}}'),
      'persona.md': '{{nope}}',
      'hidden.md': '{{gone}}',
      'x/persona.md': section({ scope: 'x', complete: true }, 'All.'),
    })
    const expected = [
      'unknown-variable hidden.md:1',
      'malformed-reference off.md:4',
      'turn-value-in-system off.md:5',
      'secret-in-prompt off.md:6',
      'unknown-variable persona.md:1',
    ]
    expect(lintIn(dir).found).toEqual(expected)
    expect(lintIn(dir, '--scope', 'x').found).toEqual(expected)
  })

  test('do not ask for a variable where its section cannot apply', () => {
    const { found } = lint({
      'dsh-prompt.json': { scopes: { x: { vars: { review: true, style: 'terse', shell: 'sh' } } } },
      'vars.json': { review: false },
      'a.md': section({ when: 'review' }, '{{style}}'),
      'b.md': section({ requires: 'bash' }, '{{shell}}'),
      'x.tools.json': { scope: 'x', tools: [{ name: 'bash', parameters: {} }] },
    })
    expect(found).toEqual([])
  })
})

describe('a broken file', () => {
  test('hides no finding in the others, and makes nothing seem unused', () => {
    const { found } = lint({
      'vars.json': { name: 'x' },
      'a.md': '---\norder: [\n---\n{{name}}',
      'b.md': '{{open',
    })
    expect(found.map(each => each.split(':')[0])).toEqual([
      'invalid-frontmatter a.md',
      'unclosed-reference b.md',
    ])
  })

  test('of variables raises no unknown variables, on or off', () => {
    const { found } = lint({
      'vars.json': '{"a": ',
      'a.md': '{{a}}',
      'b.md': section({ when: 'a' }, '{{b}}'),
    })
    expect(found).toEqual(['invalid-json vars.json:1'])
  })
})

describe('JSON targets', () => {
  const request = (system, more = {}) => ({
    model: 'claude-sonnet-4-5',
    max_tokens: 10,
    system: [{ type: 'text', text: system, cache_control: { type: 'ephemeral' } }],
    messages: [{ role: 'user', content: 'Hello at 2026-03-01T09:30:00Z' }],
    ...more,
  })

  test('a captured request is checked without quoting any of its text', () => {
    const key = `sk-${noise(32, '0123456789abcdef')}`
    const body = request('Classified. Now: 2026-03-01T09:30:00Z a\u202eb', {
      tools: [{ name: 'a.b', input_schema: { type: 'object' } }],
      messages: [{ role: 'user', content: `Use ${key}` }],
    })
    const dir = project({ 'r.json': body })
    expect(lintIn(dir, 'r.json').found).toEqual([
      'prefix-below-minimum r.json:2',
      'looks-volatile r.json:7',
      'invisible-character r.json:7',
      'secret-in-prompt r.json:16',
      'invalid-tool-name r.json:20',
    ])
    expect(run(dir, ['lint', 'r.json']).stdout).not.toMatch(/Classified|09:30|sk-/)
  })

  test('a sound request is clean, with sample times in code blocks', () => {
    const dir = project({
      'r.json': request(`${words(1100)}\n\`\`\`\n2026-03-01T09:30:00Z\n\`\`\`\nSince 2024-01-01.`),
    })
    expect(lintIn(dir, 'r.json').found).toEqual([])
  })

  test('a saved build is checked by its lifetimes', () => {
    const dir = folder({ 'dsh-prompt.json': TURN, 'a.md': '{{now}}', 'b.md': words(400) })
    run(dir, ['build', '--format', 'json', '--var', 'now=noon', '--out', 'saved.json'])
    expect(lintIn(dir, 'saved.json').found).toEqual([
      'turn-value-in-system saved.json:4',
      'volatile-before-stable saved.json:4',
    ])
  })
})

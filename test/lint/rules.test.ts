import { describe, expect, test } from 'vitest'
import { section } from '../helpers.js'
import { lint, words } from './helpers.js'

/** Lints one section for each text, and gives the texts that have a finding. */
function flagged(texts, more = {}) {
  const { diagnostics } = lint({
    ...more,
    ...Object.fromEntries(texts.map((text, index) => [`${index}.md`, text])),
  })
  return texts.filter((_, index) => diagnostics.some(({ file }) => file === `prompts/${index}.md`))
}

describe('cache rules', () => {
  const stranded = { 'a.md': section({ cacheable: false }, 'News.'), 'b.md': words(400) }

  test('count the stranded tokens, and call the figure an estimate only when it is one', () => {
    expect(lint(stranded).diagnostics[0].message).toMatch(/: 400 tokens\. /)
    expect(lint(stranded, '--provider', 'anthropic').diagnostics[0].message).toMatch(
      /400 tokens \(an estimate: claude/,
    )
    const settings = { variables: { user: { changes: 'conversation', example: 'Ada' } } }
    const { diagnostics } = lint({ 'dsh-prompt.json': settings, 'a.md': `{{user}} ${words(300)}` })
    expect(diagnostics[0].message).toMatch(/300 tokens \(an estimate: examples/)
  })

  test('let a little stable text follow a changing value', () => {
    expect(lint({ ...stranded, 'b.md': words(200) }).found).toEqual([])
  })

  test('count a condition on a turn value, even while it is off', () => {
    const { diagnostics } = lint({
      'dsh-prompt.json': { variables: { busy: { changes: 'turn' } } },
      'a.md': section({ when: 'busy' }, words(10)),
      'b.md': words(90, 'word'),
    })
    expect(diagnostics).toMatchObject([{ code: 'turn-value-in-system', line: 2 }])
    expect(diagnostics[0].message).toContain('up to 100 tokens')
  })

  test('end the stable prefix at the first change, and name every short scope in one finding', () => {
    const { diagnostics } = lint({
      'dsh-prompt.json': {
        model: 'claude-sonnet-4-5',
        rules: { 'volatile-before-stable': 'off' },
        scopes: { x: {} },
      },
      'a.md': words(20, 'word'),
      'b.md': section({ cacheable: false }, 'News.'),
      'c.md': words(2000),
    })
    expect(diagnostics).toMatchObject([{ code: 'prefix-below-minimum', file: 'prompts/dsh-prompt.json' }])
    expect(diagnostics[0].message).toMatch(/is 25 tokens.*1,024.*"x"/)
  })

  test('tell clocks and ids from settled facts', () => {
    const volatile = {
      today: 'x',
      request_id: 'x',
      stamp: '1767225600',
      key: '123e4567-e89b-12d3-a456-426614174000',
    }
    const settled = {
      release_date: '2024-01-01',
      model_id: 'm',
      timezone: 'UTC',
      response_time: '2 days',
      known: 'x',
    }
    const references = values => Object.keys(values).map(name => `{{${name}}}`)
    const texts = [
      ...references(volatile),
      ...references(settled),
      'Today is 2026-01-01 10:00.',
      section({ kind: 'context' }, '{{today}}'),
    ]
    expect(flagged(texts, { 'vars.json': { ...volatile, ...settled } })).toEqual(references(volatile))
  })
})

test('invisible characters are reported unless an emoji or a script needs them', () => {
  const hidden = [
    'a\u202eb',
    'a\u2066b',
    'hi\u{e0041}',
    'a\u200bb',
    'a\u200db',
    'a\ufeffb',
    'a\u200eb',
    '😀\ufe01\ufe02',
    '{{value}}',
  ]
  const scotland = '🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}'
  const needed = [
    '👩\u200d💻',
    '👩🏽\u200d💻',
    '❤\ufe0f\u200d🔥',
    scotland,
    'می\u200cخواهم',
    'क्\u200dष',
    'שלום\u200f!',
    'ไทย\u200bไทย',
  ]
  expect(flagged([...hidden, ...needed], { 'vars.json': { value: 'a\u200bb' } })).toEqual(hidden)
})

test('braces that are meant to be literal are no unclosed reference', () => {
  const open = ['{{name', '{{name}', '{{ name }', '{{#raw}}x{{/raw}} {{name']
  const meant = ['{{#raw}}{{name{{/raw}}', section({ interpolate: false }, '{{name'), 'Type {{ or {{"a": 1']
  expect(flagged([...open, ...meant])).toEqual(open)
})

test('a passage is a duplicate only in sections that can be sent together', () => {
  const [a, b, c, d] = ['alpha', 'beta', 'gamma', 'delta'].map(word => words(60, word))
  const { found } = lint({
    'vars.json': { flag: false },
    'a1.md': section({ scope: 'x' }, a),
    'a2.md': section({ scope: 'y' }, a),
    'b1.md': section({ when: 'flag' }, b),
    'b2.md': section({ unless: 'flag' }, b),
    'c1.md': c,
    'c2.md': section({ when: 'flag' }, `Also:\n  ${c.replace(/(.{60}) ?/g, '$1\n').replace(/ \n/g, '\n')}`),
    'd.md': d,
    'x/d.md': section({ scope: 'x' }, `${d} more`),
  })
  expect(found).toEqual(['duplicate-content c2.md:5'])
})

test("a scope's variable is unused unless that scope, or one below it, uses it", () => {
  const scopes = { x: { vars: { tone: 'a' } }, y: { vars: { tone: 'b' } } }
  const { diagnostics } = lint({
    'dsh-prompt.json': { scopes, variables: { ghost: {} } },
    'a.md': section({ scope: 'x/below' }, '{{tone}}'),
  })
  expect(diagnostics.map(({ message }) => message)).toEqual([
    expect.stringContaining('scope "y" uses "tone"'),
    expect.stringContaining('"ghost" is declared'),
  ])
})

test('a section is unreachable only if no values could bring it in', () => {
  const never = [
    section({ when: 'flag', unless: 'flag' }, 'A'),
    section({ requires: 'bash', scope: 'x' }, 'B'),
    section({ kind: 'context', scope: 'x' }, 'C'),
    '',
  ]
  const possible = [
    section({ when: 'flag' }, 'D'),
    section({ when: '{flag: [a, b]}', unless: '{flag: a}' }, 'E'),
    section({ requires: 'bash', name: 'shell' }, 'F'),
    section({ name: 'shell', scope: 'x' }, ''),
    section({ complete: true, when: 'flag' }, 'G'),
  ]
  const more = {
    'vars.json': { flag: false },
    'dsh-prompt.json': { scopes: { x: { hideTools: ['bash'], context: false } } },
    'a.tools.json': [{ name: 'bash', parameters: {} }],
  }
  expect(flagged([...never, ...possible], more)).toEqual(never)
})

test("a tool's name is judged by the chosen provider", () => {
  const files = { 'a.tools.json': [{ name: 'files.read', parameters: {} }] }
  expect(lint(files, '--provider', 'openai').found).toEqual(['invalid-tool-name a.tools.json:3'])
  expect(lint(files, '--provider', 'gemini').found).toEqual([])
})

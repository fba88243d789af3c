import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { project, run, write } from '../helpers.js'

const FORMATS = ['anthropic', 'openai', 'openai-chat', 'deepseek', 'gemini', 'bedrock', 'ai-sdk']
const LONG = 'A sentence that fills the stable block. '.repeat(150)
const mark = { cache_control: { type: 'ephemeral' } }
const tool = (name, properties) => ({
  name,
  description: 'A "quoted" tool.',
  input_schema: { type: 'object', properties },
})
const request = (changes = {}) => ({
  model: 'claude-opus-5',
  tools: [tool('read', { path: {}, lines: {} }), tool('write', {})],
  system: [
    { type: 'text', text: LONG, ...mark },
    { type: 'text', text: 'Line "one".\nIt is 10:15.' },
  ],
  messages: [
    { role: 'user', content: 'Hello' },
    { role: 'assistant', content: [{ type: 'tool_use', id: '1', name: 'read', input: { a: 1, b: 2 } }] },
  ],
  ...changes,
})

function diff(after, before = request()) {
  const dir = project({ 'a.json': before, 'b.json': after })
  const [scope] = JSON.parse(run(dir, ['diff', 'a.json', 'b.json', '--format', 'json']).stdout).scopes
  const { file, line, column } = scope.firstChange ?? {}
  const lines = file && readFileSync(join(dir, file), 'utf8').split('\n')
  const source = lines?.[line - 1].slice(column - 1)
  return { ...scope, source, pretty: run(dir, ['diff', 'a.json', 'b.json']).stdout }
}

describe('diff', () => {
  const { tools, system, messages } = request()
  const withText = text => ({ system: [system[0], { type: 'text', text }] })
  const call = input => ({ role: 'assistant', content: [{ ...messages[1].content[0], input }] })

  it.each([
    [{ tools: tools.toReversed() }, { cause: 'tool-order', path: 'tools[0]' }, '{'],
    [
      { tools: [tool('read', { lines: {}, path: {} }), tools[1]] },
      { cause: 'key-order', path: 'tools[0].input_schema.properties.lines' },
      '"lines"',
    ],
    [
      { tools: [{ ...tools[0], description: 'A "quoted" thing.' }, tools[1]] },
      { cause: 'tool', path: 'tools[0].description' },
      'hing.',
    ],
    [withText('Line "one".\n It is 10:15.'), { cause: 'whitespace', path: 'system[1].text' }, ' It is'],
    [
      withText('Line "one".\nIt is 10:16.'),
      { cause: 'text', part: 'system', before: '15', after: '16' },
      '6."',
    ],
    [
      { messages: [{ role: 'user', content: 'Help' }, messages[1]] },
      { part: 'messages', path: 'messages[0].content' },
      'p"',
    ],
    [
      { messages: [{ role: 'assistant', content: 'Hello' }, messages[1]] },
      { part: 'messages', cause: 'text' },
      'Hello',
    ],
    [{ messages: [messages[0], call({ b: 2, a: 1 })] }, { part: 'messages', cause: 'key-order' }, '"b"'],
    [
      { model: 'claude-sonnet-5' },
      { cause: 'model', path: 'model', after: 'claude-sonnet-5' },
      '"claude-sonnet-5"',
    ],
  ])('names the cause and points into the file: %#', (changes, expected, source) => {
    const report = diff(request(changes))
    expect(report.firstChange).toMatchObject({ file: 'b.json', ...expected })
    expect(report.source.slice(0, source.length)).toBe(source)
  })

  it("uses the request's own markers and model", () => {
    const after = request(withText('Other'))
    expect(diff(after).cache).toMatchObject({
      provider: 'anthropic',
      reusable: expect.toSatisfy(tokens => tokens > 1200),
    })
    const unmarked = { ...after, system: [{ type: 'text', text: LONG }, after.system[1]] }
    expect(diff(unmarked).cache).toMatchObject({ reusable: 0, blocked: 'no-marker' })
    const model = 'claude-haiku-4-5'
    expect(diff({ ...after, model }, request({ model })).cache).toMatchObject({
      reusable: 0,
      blocked: 'below-minimum',
    })
  })

  it('takes further turns at the end, with the last marker moved on, as no break', () => {
    const turn = (text, marked) => ({ role: 'user', content: [{ type: 'text', text, ...(marked && mark) }] })
    const report = diff(
      request({ messages: [turn('One'), turn('Two', true)] }),
      request({ messages: [turn('One', true)] }),
    )
    expect(report).toMatchObject({
      changed: false,
      firstChange: null,
      tokens: { shared: report.tokens.before },
    })
    expect(report.cache.reusable).toBeGreaterThan(report.tokens.before)
    expect(report.pretty).toContain('only adds turns')
  })

  const turns = (...texts) =>
    texts.map((content, index) => ({ role: index % 2 ? 'assistant' : 'user', content }))
  const said = more => [...turns('a'), { role: 'assistant', content: 'b', ...more }]
  const blocks = (...texts) => texts.map(text => ({ type: 'text', text }))
  it.each([
    ['sliding-window', turns('a', 'b', 'c', 'd', 'e'), turns('c', 'd', 'e', 'f', 'g'), 'oldest 2 messages'],
    [
      'section-added',
      turns(blocks('a'), 'b'),
      turns(blocks('a', 'x'), 'b'),
      '1 block inserted at messages[0]',
    ],
    ['field-dropped', said({ reasoning: 'r', name: 'n' }), said({ name: 'n' }), 'messages[1].reasoning was'],
    ['field-dropped', said({ name: 'n', reasoning: 'r' }), said({ name: 'n' }), 'messages[1].reasoning was'],
    [
      'field-dropped',
      [...said({ reasoning: 'r' }), ...turns('c')],
      [...said(), ...turns('c')],
      '[1].reasoning',
    ],
  ])('leads with the verdict and the cure for %s', (cause, before, after, words) => {
    const { firstChange, pretty } = diff(request({ messages: after }), request({ messages: before }))
    expect(firstChange.cause).toBe(cause)
    expect(pretty).toMatch(/^.*\n\n {2}Partial hit: .*\n {2}Cure: /)
    expect(pretty).toContain(words)
  })

  it("takes a log's line, and one more deferred tool as no break", () => {
    const line = more => ({
      url: 'https://example.com/v1',
      request: request(more),
      usage: { input_tokens: 1 },
    })
    const deferred = { ...tool('refund', {}), defer_loading: true }
    expect(diff(line({ tools: [deferred, ...tools] }), line())).toMatchObject({
      firstChange: null,
      cache: { verdict: 'hit' },
    })
  })

  it('hides a credential in a request', () => {
    const key = letter => withText(`Key ghp_${`${letter}1B2c3D4e`.repeat(4)}`)
    const { pretty } = diff(request(key('a')), request(key('b')))
    expect(pretty).toContain('hidden credential')
    expect(pretty).not.toContain('1B2c')
  })
})

it.each(FORMATS)('compares and explains what build writes as %s', format => {
  const dir = project({
    'prompts/1.md': 'Rules.',
    'prompts/2.md': 'For {{user}}.',
    'prompts/a.tools.json': [tool('read', {})],
  })
  const model = format.startsWith('openai') ? ['--model', 'gpt-5.6'] : []
  for (const user of ['ann', 'bob'])
    run(dir, ['build', '--format', format, ...model, '--var', `user=${user}`, '--out', `${user}.json`])
  const [{ firstChange }] = JSON.parse(
    run(dir, ['diff', 'ann.json', 'bob.json', '--format', 'json']).stdout,
  ).scopes
  expect(firstChange).toMatchObject({
    part: 'system',
    byte: 'Rules.\n\nFor '.length,
    after: ' bob',
    file: 'bob.json',
  })
  const explained = JSON.parse(run(dir, ['explain', 'bob.json', '--json']).stdout)
  expect(explained).toMatchObject({ tools: [{ name: 'read' }], tokens: { stable: null } })
  expect(run(dir, ['diff', 'bob.json', 'prompts', '--var', 'user=bob', '--exit-code']).status).toBe(0)
})

it('refuses JSON that is no request, without quoting it', () => {
  const dir = project()
  write(dir, { 'a.json': { secret: 'hunter2' } })
  const { status, stderr } = run(dir, ['explain', 'a.json'])
  expect([status, stderr]).toEqual([1, expect.stringContaining('unknown-json')])
  expect(stderr).not.toContain('hunter2')
})

it('asks for a marker on the system text that two conversations share', () => {
  const ask = content => ({
    model: 'gpt-5.6',
    messages: [
      { role: 'system', content: LONG },
      { role: 'user', content },
    ],
  })
  expect(diff(ask('One'), ask('Two')).pretty).toContain(
    'Cure: Put a cache marker on the end of the system text',
  )
})

it('says what stands in for cached content', () => {
  const body = {
    model: 'gemini-2.5-pro',
    cachedContent: 'cachedContents/1',
    contents: [{ parts: [{ text: 'Hi' }] }],
  }
  expect(diff(body, body).pretty).toContain('A request names cached content')
})

it('asks for no marker when OpenAI holds the history', () => {
  const first = { model: 'gpt-5.6', instructions: LONG, input: 'Hello' }
  const { pretty } = diff({ ...first, previous_response_id: 'resp_1' }, first)
  expect(pretty).toContain('openai may reuse')
  expect(pretty).not.toContain('Cure')
})

// What a request holds beside plain text must never pass for "no change".
import { describe, expect, it } from 'vitest'
import { project, run } from '../helpers.js'

const LONG = 'A sentence that fills the stable block. '.repeat(150)
const user = content => ({ role: 'user', content })
const anthropic = (more = {}) => ({
  model: 'claude-opus-5',
  tools: [{ name: 'read', input_schema: { type: 'object' } }],
  system: [{ type: 'text', text: LONG, cache_control: { type: 'ephemeral' } }],
  messages: [user('Hello')],
  ...more,
})

function diff(before, after, extension = 'json') {
  const [a, b] = [`a.${extension}`, `b.${extension}`]
  const text = body => (typeof body === 'string' ? body : JSON.stringify(body))
  const dir = project({ [a]: text(before), [b]: text(after) })
  const [scope] = JSON.parse(run(dir, ['diff', a, b, '--json']).stdout).scopes
  return { ...scope, pretty: run(dir, ['diff', a, b]).stdout }
}

it("finds the break in a tool's other fields", () => {
  const tools = examples => [{ ...anthropic().tools[0], input_examples: examples }]
  expect(
    diff(anthropic({ tools: tools([{ a: 1 }]) }), anthropic({ tools: tools([{ a: 2 }]) })),
  ).toMatchObject({
    firstChange: { part: 'tools', before: '1', after: '2', path: 'tools[0].input_examples[0].a' },
  })
})

it("finds the break in Bedrock's guarded system text", () => {
  const body = text => ({ modelId: 'm', system: [{ guardContent: { text: { text } } }], messages: [] })
  expect(diff(body('It is 09:14'), body('It is 09:15')).firstChange).toMatchObject({
    before: '14',
    after: '15',
  })
})

describe('names what else differs', () => {
  const chat = role => ({ model: 'gpt-5', messages: [{ role, content: 'Be brief.' }, user('Hello')] })
  const gemini = name => ({ contents: [{ parts: [{ text: 'Hello' }] }], config: { cachedContent: name } })
  const withId = id =>
    JSON.stringify(anthropic({ messages: [user([{ type: 'x', id: 7 }])] })).replace(':7', `:${id}`)
  it.each([
    ['mcp_servers', anthropic(), anthropic({ mcp_servers: [{ name: 'a' }] })],
    ['messages[0].role', chat('system'), chat('developer')],
    ['config', gemini('a'), gemini('b')],
    ['messages[0].content[0].id', withId('1234567890123456789'), withId('1234567890123456790')],
  ])('%s', (path, before, after) => {
    const { unassessed, pretty } = diff(before, after)
    expect(unassessed).toEqual([path])
    expect(pretty).toContain(`The requests also differ in ${path},`)
  })

  it('and then calls the reuse an upper bound, but not for turns or markers', () => {
    expect(diff(anthropic(), anthropic({ thinking: { type: 'adaptive' } })).cache.upperBound).toBe(true)
    const longer = anthropic({
      messages: [user('Hello'), { role: 'assistant', content: [] }, user('More')],
      max_tokens: 9,
      cache_control: { type: 'ephemeral' },
    })
    const result = diff(anthropic(), longer)
    expect([result.unassessed, result.cache.upperBound]).toEqual([undefined, false])
  })
})

it('does not call a history rewritten when the provider holds it', () => {
  const input = [{ role: 'developer', content: 'Be kind.' }, user('Hello')]
  const first = { model: 'gpt-5', instructions: 'Be brief.', input }
  const { firstChange, unassessed, pretty } = diff(first, {
    ...first,
    previous_response_id: 'r1',
    input: [user('More')],
  })
  expect([firstChange, unassessed]).toEqual([null, undefined])
  expect(pretty).toContain('a history that the provider holds')
})

it('compares an image without counting or printing its data', () => {
  const image = data =>
    anthropic({ messages: [user([{ type: 'image', source: { data: data.repeat(50_000) } }])] })
  const { firstChange, tokens, pretty } = diff(image('iVBO'), image('R0lG'))
  expect(firstChange.path).toBe('messages[0].content[0].source.data')
  expect(tokens.after - diff(anthropic(), anthropic()).tokens.after).toBeLessThan(50)
  expect(pretty).toContain('Base64 data')
  expect(pretty).not.toContain('R0lG')
})

it('says so when the later request has no marker', () => {
  const { cache, pretty } = diff(anthropic(), anthropic({ system: LONG }))
  expect(cache).toMatchObject({ verdict: 'miss', reusable: 0, atMost: 0, blocked: 'no-marker' })
  expect(pretty).toContain('the later request has no marker')
  const dir = project({ 'a.json': anthropic(), 'b.json': anthropic({ system: LONG }) })
  const gate = after => run(dir, ['diff', 'a.json', after, '--min-reused', '90']).status
  expect([gate('a.json'), gate('b.json')]).toEqual([0, 1])
})

it('shows a role that changed', () => {
  const { pretty } = diff(anthropic(), anthropic({ messages: [{ role: 'assistant', content: 'Hello' }] }))
  expect(pretty).toMatch(/- user: Hello\n +\+ assistant: Hello/)
})

it.each(['jsonl', 'log'])('knows a request in a .%s file', extension => {
  const longer = anthropic({ messages: [user('Hello'), user('More')] })
  expect(diff(anthropic(), longer, extension)).toMatchObject({
    firstChange: null,
    cache: { provider: 'anthropic' },
  })
})

it('takes other JSON in a text file as a prompt, and refuses a log of several requests', () => {
  const line = `${JSON.stringify(anthropic())}\n`
  const dir = project({ 'p.txt': '{"answer": "in JSON"}\n', 'one.txt': line, 'two.jsonl': line + line })
  expect(run(dir, ['build', 'p.txt']).stdout).toBe('{"answer": "in JSON"}\n')
  expect(run(dir, ['build', 'one.txt', '--literal']).stdout).toBe(line)
  expect(run(dir, ['import', 'one.txt', '--out', 'out']).stdout).toContain('and 1 tool')
  expect(run(dir, ['explain', 'two.jsonl']).stderr).toContain('dsh-prompt replay')
})

it('fails --exit-code for a setting that the cache keys on, unless it only spells out the default', () => {
  const dir = project({
    'a.json': anthropic(),
    'any.json': anthropic({ tool_choice: { type: 'any' } }),
    'auto.json': anthropic({ tool_choice: { type: 'auto' } }),
  })
  const gate = after => run(dir, ['diff', 'a.json', after, '--exit-code'])
  expect(gate('any.json')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('No break in the text, but tool_choice changed.'),
  })
  expect(gate('auto.json').status).toBe(0)
})

import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { project, run, section } from '../helpers.js'

/** One token for each printable ASCII character, so that counts can be read off the text. */
const letters = [...Array.from({ length: 94 }, (_, code) => String.fromCharCode(33 + code)), 'Ġ', 'Ċ']
const step = { type: 'ByteLevel', add_prefix_space: false }
const TOKENIZER = {
  added_tokens: ['<s>', '</s>'].map((content, at) => ({ id: 96 + at, content, special: true })),
  normalizer: null,
  pre_tokenizer: step,
  decoder: step,
  model: { type: 'BPE', vocab: Object.fromEntries(letters.map((letter, id) => [letter, id])), merges: [] },
}
const TEMPLATE =
  '{% for tool in tools or [] %}{{ tool.function | tojson }}{% endfor %}' +
  '{% for m in messages %}{{ m.role }}:{{ m.content }}' +
  '{% for call in m.tool_calls or [] %}{{ call.function.arguments.values() | join }}{% endfor %}{{ eos_token }}{% endfor %}'
const MODEL = {
  'model/tokenizer.json': TOKENIZER,
  'model/tokenizer_config.json': {
    add_bos_token: true,
    bos_token: { content: '<s>' },
    eos_token: '</s>',
    chat_template: [{ name: 'default', template: TEMPLATE }],
  },
}
const LOCAL = ['--provider', 'llama.cpp', '--tokenizer', 'model/tokenizer.json']
const user = content => ({ role: 'user', content })
const request = (messages, more = {}) => ({ model: 'local', messages, ...more })

function diff(before, after, files = {}, flags = LOCAL) {
  const dir = project({ ...MODEL, 'a.json': before, 'b.json': after, ...files })
  const result = run(dir, ['diff', 'a.json', 'b.json', ...flags, '--json'])
  return { ...result, dir, cache: result.status === 0 && JSON.parse(result.stdout).scopes[0].cache }
}
const exactly = tokens => ({ verdict: 'hit', reusable: tokens, atLeast: tokens, atMost: tokens })

test("the template beside the tokenizer gives a server's count, with BOS, tools and calls", () => {
  const tools = [{ type: 'function', function: { parameters: {}, strict: true, name: 'f' } }]
  const turn = id => [
    { role: 'developer', content: 'Hi' },
    {
      role: 'assistant',
      content: null,
      tool_calls: [{ function: { name: 'f', arguments: `{"id":"${id}"}` } }],
    },
    user('Go'),
  ]
  const shared = '<{"name": "f", "description": "", "parameters": {}}system:Hi>assistant:ab'
  const { cache } = diff(request(turn('abc'), { tools }), request(turn('abd'), { tools }))
  expect(cache).toMatchObject(exactly(shared.length))
})

test('the last token of a request is evaluated again', () => {
  const same = request([user('Hello')])
  expect(diff(same, same).cache).toMatchObject(exactly('<user:Hello'.length))
})

test('what the rules do not cover gives a range and the reason', () => {
  const continued = request([user('Hello'), { role: 'assistant', content: 'Well' }])
  const { cache, dir } = diff(request([user('Hello')]), continued)
  expect(cache.reusable).toBe('<user:Hello>'.length)
  expect(cache.atLeast).toBeLessThan(cache.atMost)
  expect(run(dir, ['diff', 'a.json', 'b.json', ...LOCAL]).stdout).toMatch(/continues\s+a\s+last\s+message/)
})

test("a folder's settings name a template, which wins and may not leave the project", () => {
  const settings = { tokenizer: '../model/tokenizer.json', chatTemplate: '../chat.jinja' }
  const version = (name, text) => ({
    [`${name}/dsh-prompt.json`]: settings,
    [`${name}/a.md`]: section({ order: 1 }, text),
  })
  const template = '\ufeff{% for m in messages %}\r\n[{{ m.content }}]{% endfor %}'
  const dir = project({
    ...MODEL,
    ...version('a', 'one two'),
    ...version('b', 'one ten'),
    'chat.jinja': template,
  })
  expect(JSON.parse(run(dir, ['diff', 'a', 'b', '--json']).stdout).scopes[0].cache).toMatchObject(
    exactly('<[one t'.length),
  )
  symlinkSync(join(project({ 'chat.jinja': TEMPLATE }), 'chat.jinja'), join(dir, 'model/chat_template.jinja'))
  expect(run(dir, ['diff', 'a', 'b']).stderr).toContain('The chat_template.jinja beside this tokenizer')
})

test.each([
  ['invalid-chat-template', '{% for m in messages %}'],
  ['invalid-chat-template', 'No template at all.'],
  ['limit-exceeded', '{% for i in range(60000) %}{{ messages | tojson }}{% endfor %}'],
])('%s: %s', (code, template) => {
  const same = request([user('Hello')])
  const { status, stdout, stderr } = diff(same, same, { 't.jinja': template }, ['--chat-template', 't.jinja'])
  expect(status).not.toBe(0)
  expect(stdout + stderr).toContain(code)
})

test('a template reaches no JavaScript, and its failure does not repeat the request', () => {
  const template =
    '{% if messages.constructor or range.constructor or process %}{{ messages }}{% endif %}' +
    '{% if not messages.constructor %}{{ raise_exception(messages[0].content) }}{% endif %}'
  const dir = project({ 'a.json': request([user('Private')]), 't.jinja': template })
  const { stdout } = run(dir, ['explain', 'a.json', '--chat-template', 't.jinja'])
  expect(stdout).toMatch(/was\s+not\s+used/)
  expect(stdout).not.toContain('Private')
})

import { expect, test } from 'vitest'
import { project } from '../helpers.js'
import { lint, lintIn } from './helpers.js'

const object = (properties, more = {}) => ({ type: 'object', properties, ...more })
const closed = (properties, more = {}) =>
  object(properties, { required: Object.keys(properties), additionalProperties: false, ...more })
const string = { type: 'string' }
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index))
const text = (value, cache_control) => ({ type: 'text', text: value, cache_control })
const user = content => ({ role: 'user', content })
const [SHORT, LONG] = [{ type: 'ephemeral' }, { type: 'ephemeral', ttl: '1h' }]

const claude = more => ({ model: 'claude-opus-5', system: 'Be brief.', messages: [user('Hi')], ...more })
const tool = (input_schema, more) => ({ name: 'read', input_schema, ...more })
const strictClaude = schema => claude({ tools: [tool(schema, { strict: true })] })
const chat = (model, functions, more) => ({
  model,
  messages: [user('Hi')],
  tools: functions.map(each => ({ type: 'function', function: { name: 'read', ...each } })),
  ...more,
})
const strictGpt = parameters => chat('gpt-4o', [{ parameters, strict: true }])
const gemini = (declaration, more) => ({
  contents: [{ role: 'user', parts: [{ text: 'Hi' }] }],
  tools: [{ functionDeclarations: [{ name: 'read', ...declaration }] }],
  ...more,
})
const called = more => ({ role: 'assistant', tool_calls: [{ id: 'a' }], ...more })
const list = object({ ids: { type: 'array' } })
const twice = claude({ tools: [tool(object({})), tool(object({}))] })
const gptTools = count => many(count, index => ({ name: `t${index}` }))

/** A request, then each finding as its severity and the start of the line that it points at. */
const REQUESTS = {
  twice: [twice, 'error "name": "read"'],
  gateway: [{ url: 'https://gateway.example/v1', request: twice }, 'warning "name"'],
  twiceAtOpenAi: [chat('gpt-4o', [{}, {}])],
  mostTools: [chat('gpt-4o', gptTools(128))],
  tooManyTools: [chat('gpt-4o', gptTools(130)), 'error {'],
  longDescription: [chat('gpt-4o', [{ description: 'a'.repeat(1025) }]), 'warning "description"'],
  longAtAzure: [chat('azure/gpt-4o', [{ description: 'a'.repeat(1025) }]), 'error "description"'],
  fourMarkers: [claude({ system: many(4, () => text('a', SHORT)) })],
  fiveMarkers: [
    claude({ system: many(4, () => text('a', SHORT)), cache_control: SHORT }),
    'error "cache_control"',
  ],
  markerOnRequest: [claude({ cache_control: SHORT })],
  markerOnRequestAtBedrock: [
    claude({ model: undefined, anthropic_version: 'bedrock-2023-05-31', cache_control: SHORT }),
    'error "cache_control"',
  ],
  markersInResult: [
    claude({ messages: [user([{ type: 'tool_result', content: many(6, () => text('a', SHORT)) }])] }),
    'error "cache_control"',
  ],
  cachePoints: [
    { modelId: 'amazon.nova-pro-v1:0', system: many(5, () => [{ text: 'a' }, { cachePoint: {} }]).flat() },
    'error "cachePoint"',
  ],
  longFirst: [claude({ system: [text('a', LONG), text('b', SHORT)] })],
  shortFirst: [claude({ system: [text('a', SHORT), text('b', LONG), text('c', LONG)] }), 'error "ttl"'],
  unlikeLast: [
    claude({ messages: [user([text('a', LONG)])], cache_control: SHORT }),
    'error "cache_control"',
  ],
  onMessage: [claude({ messages: [{ ...user('a'), cache_control: SHORT }] }), 'warning "cache_control"'],
  oldGptMarker: [
    chat('gpt-4o', [], {
      messages: [user([{ ...text('a'), prompt_cache_breakpoint: { mode: 'explicit' } }])],
    }),
    'error "prompt_cache_breakpoint"',
  ],
  allDeferred: [
    claude({ tools: [tool(object({}), { defer_loading: true, cache_control: SHORT })] }),
    'error "defer_loading"',
    'error "cache_control"',
  ],
  blank: [claude({ messages: [user([text(' \n'), text('')])] }), 'error "text"'],
  blankReply: [claude({ system: '', messages: [user('a'), { role: 'assistant', content: [text(' ')] }] })],
  cachedContent: [gemini({}, { cachedContent: 'cachedContents/a' }), 'error "tools"'],
  thinking: [
    chat('deepseek-v4-pro', [{}], { tool_choice: 'required', messages: [user('a'), called(), called()] }),
    'error {',
    'error "tool_choice"',
  ],
  reasoningKept: [
    chat('deepseek-v4-pro', [{}], { messages: [user('a'), called({ reasoning_content: '' })] }),
  ],
  thinkingAtAzure: [
    {
      url: 'https://a.services.ai.azure.com/models',
      request: chat('deepseek-v4-pro', [{}], { tool_choice: 'required' }),
    },
    'warning "tool_choice"',
  ],
  notThinking: [chat('deepseek-v4-pro', [{}], { thinking: { type: 'disabled' }, tool_choice: 'required' })],
  noItems: [gemini({ parameters: list }), 'error "type": "array"'],
  noItemsInJsonSchema: [gemini({ parametersJsonSchema: list }), 'warning "type": "array"'],
  dangling: [
    gemini({ parametersJsonSchema: object({ a: { $ref: '#/$defs/A' }, b: { $ref: '#/$defs/A' } }) }),
    'error "$ref"',
  ],
  resolving: [
    gemini({
      parametersJsonSchema: object(
        { a: { $ref: '#' }, b: { $ref: '#/$defs/a~1b%20c' }, $ref: { default: { $ref: '#/none' } } },
        { $defs: { 'a/b c': string } },
      ),
    }),
  ],
  keys: [claude({ tools: [tool(object({ 'a b': object({ 'c d': string }) }))] }), 'error "a b"'],
  union: [claude({ tools: [tool(object({ anyOf: string }, { oneOf: [] }))] }), 'error "oneOf"'],
  strict: [strictGpt(closed({ a: closed({ not: string }), b: { type: 'integer', minimum: 1 } }))],
  loose: [
    strictGpt(closed({ a: object({ b: string }), c: { not: string } })),
    'error "a"',
    'error "b"',
    'error "not"',
  ],
  deep: [strictGpt(many(11, () => 0).reduce(a => closed({ a }), string)), 'error "properties"'],
  bounds: [
    strictClaude(closed({ a: { minimum: 1 }, b: { minItems: 2 } })),
    'error "minimum"',
    'error "minItems"',
  ],
  recursive: [
    strictClaude(
      closed({ a: { $ref: '#/$defs/A' } }, { $defs: { A: closed({ a: { $ref: '#/$defs/A' } }) } }),
    ),
    'error "$ref"',
  ],
  shared: [
    strictClaude(closed({ a: { $ref: '#/$defs/A' }, b: { $ref: '#/$defs/A' } }, { $defs: { A: string } })),
  ],
  tooManyStrict: [
    claude({ tools: many(23, index => tool(closed({}), { name: `t${index}`, strict: true })) }),
    'error "strict"',
  ],
}

test('each rejection of a request is reported once, at its line, as surely as it is known', () => {
  const files = Object.fromEntries(
    Object.entries(REQUESTS).map(([name, [body]]) => [`${name}.json`, JSON.stringify(body, null, 1)]),
  )
  const { diagnostics } = lintIn(project(files), ...Object.keys(files))
  for (const [name, [, ...expected]] of Object.entries(REQUESTS)) {
    const found = diagnostics
      .filter(({ code, file }) => file === `${name}.json` && code !== 'prefix-below-minimum')
      .map(({ severity, file, line }) => `${severity} ${files[file].split('\n')[line - 1].trim()}`)
    expect(found, name).toEqual(expected.map(start => expect.stringContaining(start)))
  }
})

test("a folder's tools are held to its provider, once for all scopes, in JSON and in Markdown", () => {
  const files = {
    'a.md': '---\norder: 1\nscope: [one, two]\n---\nBe brief.',
    'core.tools.json': JSON.stringify([{ name: 'read', parameters: object({ 'a b': string }) }], null, 1),
    'find.md':
      '---\nkind: tool\nparameters:\n  type: object\n  properties:\n    c d: { type: string }\n---\nFinds.',
    'dsh-prompt.json': { rules: { 'prefix-below-minimum': 'off' } },
  }
  expect(lint(files).found).toEqual([])
  expect(lint(files, '--model', 'claude-opus-5').found).toEqual([
    'rejected-schema core.tools.json:7',
    'rejected-schema find.md:6',
  ])
})

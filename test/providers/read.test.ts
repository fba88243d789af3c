import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { readRequest } from '../../src/providers/captured.js'
import { writeRequest } from '../../src/providers/formats.js'
import { REQUEST_FORMATS } from '../../src/providers/types.js'

const at = (body, path) => path.reduce((value, key) => value[key], body)
const texts = entries => entries.map(entry => entry.text)
const schema = { type: 'object', properties: { path: { type: 'string' } } }
const hello = { role: 'user', content: 'Hello' }

describe.each(REQUEST_FORMATS)('a request written as %s', format => {
  const text = fc.string({ unit: 'grapheme', minLength: 1 })
  const marker = fc.constantFrom(undefined, {})
  const plans = fc.record({
    blocks: fc.array(fc.record({ text, marker }), { minLength: 1, maxLength: 3 }),
    tools: fc.uniqueArray(
      fc.record({
        name: fc.stringMatching(/^[a-z_]{1,9}$/),
        description: text,
        parameters: fc.constant(schema),
      }),
      { selector: tool => tool.name },
    ),
    toolMarker: marker,
    context: fc.oneof(text, fc.constant('')),
  })

  it('reads back as what was written, and every path leads to its value', async () => {
    const check = plan => {
      const model = format === 'deepseek' ? 'deepseek-chat' : undefined
      const body = JSON.parse(JSON.stringify(writeRequest(format, { ...plan, model })))
      const read = readRequest(body)
      expect(read.format).toBe(format)
      expect(texts(read.system).join('')).toBe(texts(plan.blocks).join(''))
      expect(read.tools.map(({ tool }) => tool)).toMatchObject(plan.tools)
      expect(texts(read.messages)).toEqual(plan.context ? [plan.context] : [])
      for (const { text, path } of [...read.system, ...read.messages]) expect(at(body, path)).toBe(text)
      for (const { tool, parametersPath } of read.tools)
        expect(at(body, parametersPath)).toBe(tool.parameters)
      if (format !== 'deepseek' && format !== 'gemini') {
        const marked = blocks => blocks.filter(block => block.marker).map(block => block.text)
        expect(marked(read.system)).toEqual(marked(plan.blocks))
      }
      if (plan.tools.length > 0 && ['anthropic', 'bedrock', 'ai-sdk'].includes(format)) {
        expect(read.tools.at(-1).marker).toEqual(plan.toolMarker)
      }
    }
    await fc.assert(fc.property(plans, check), { seed: 4, numRuns: 60 })
  })
})

describe('a captured request', () => {
  it.each([
    ['anthropic', 'anthropic', { model: 'claude-opus-5', system: 'Be brief.', messages: [hello] }],
    ['anthropic', 'deepseek', { model: 'deepseek-chat', system: 'Be brief.', messages: [hello] }],
    ['openai', 'openai', { model: 'gpt-5', instructions: 'Be brief.', input: 'Hello' }],
    ['openai', 'openai', { input: [{ type: 'message', role: 'system', content: 'Be brief.' }, hello] }],
    [
      'openai-chat',
      'unknown',
      { model: 'qwen3', messages: [{ role: 'system', content: 'Be brief.' }, hello] },
    ],
    [
      'gemini',
      'gemini',
      { system_instruction: { parts: { text: 'Be brief.' } }, contents: [{ parts: [{ text: 'Hello' }] }] },
    ],
    [
      'gemini',
      'gemini',
      { model: 'gemini-3-pro', contents: 'Hello', config: { systemInstruction: 'Be brief.' } },
    ],
    [
      'bedrock',
      'bedrock',
      { system: [{ text: 'Be brief.' }], messages: [{ role: 'user', content: [{ text: 'Hello' }] }] },
    ],
    ['ai-sdk', 'anthropic', { instructions: 'Be brief.', prompt: 'Hello' }],
  ])('is read as %s for %s: %j', (format, provider, body) => {
    const read = readRequest(body)
    expect([read.format, read.provider]).toEqual([format, provider])
    expect(texts(read.system)).toEqual(['Be brief.'])
    expect(read.messages).toMatchObject([{ role: 'user', text: 'Hello', isText: true }])
    for (const { text, path } of [...read.system, ...read.messages]) expect(at(body, path)).toBe(text)
  })

  it("puts the request's own cache_control on its last block", () => {
    const read = readRequest({
      system: 'S',
      cache_control: { type: 'ephemeral', ttl: '1h' },
      messages: [hello, hello],
    })
    expect(read.messages.map(block => block.marker)).toEqual([undefined, { ttl: '1h' }])
  })

  it('reads a tool result the same with and without a marker inside it', () => {
    const body = extra => ({
      messages: [
        {
          role: 'user',
          content: [{ type: 'tool_result', content: [{ type: 'text', text: 'ok', ...extra }] }],
        },
      ],
    })
    const [plain] = readRequest(body({})).messages
    expect(readRequest(body({ cache_control: { type: 'ephemeral' } })).messages).toEqual([
      { ...plain, marker: {} },
    ])
  })

  it('keeps tool calls, their results and later system messages as history', () => {
    const tool_calls = [{ id: 'c1', type: 'function', function: { name: 'read', arguments: '{}' } }]
    const messages = [
      hello,
      { role: 'assistant', content: null, tool_calls },
      { role: 'tool', tool_call_id: 'c1', content: 'ok' },
      { role: 'system', content: 'Late.' },
    ]
    const read = readRequest({ messages })
    expect(read.system).toEqual([])
    expect(read.messages.map(({ index, text }) => [index, text])).toEqual([
      [0, 'Hello'],
      [1, JSON.stringify({ tool_calls })],
      [2, 'ok'],
      [2, '{"tool_call_id":"c1"}'],
      [3, 'Late.'],
    ])
  })

  it('tells built-in tools from function tools', () => {
    const kinds = body => readRequest(body).tools.map(({ tool, builtIn = false }) => [tool.name, builtIn])
    expect(kinds({ input: [], tools: [{ type: 'web_search' }] })).toEqual([['web_search', true]])
    expect(kinds({ system: 'S', messages: [], tools: [{ type: 'bash_20250124', name: 'bash' }] })).toEqual([
      ['bash', true],
    ])
    const tools = [{ function_declarations: [{ name: 'read', parameters: schema }], google_search: {} }]
    expect(kinds({ contents: [], tools })).toEqual([
      ['read', false],
      ['google_search', true],
    ])
  })

  it.each([
    null,
    [],
    'text',
    { formatVersion: 1, system: 'S', tools: [] },
    { name: 'x', input: 'y' },
    { tools: [] },
    { messages: ['a'] },
  ])('is not what %j is', body => {
    expect(readRequest(body)).toBeUndefined()
  })

  it('gives text with a true path, or nothing, for any JSON', async () => {
    const keys =
      'model system messages input instructions contents config systemInstruction tools toolConfig role content parts text type name function parameters cachePoint cache_control providerOptions functionDeclarations'
    const { object } = fc.letrec(tie => ({
      object: fc.dictionary(fc.constantFrom(...keys.split(' ')), tie('value'), { maxKeys: 5 }),
      value: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom(null, 1, true, '', 'system', 'text'),
        tie('object'),
        fc.array(tie('value'), { maxLength: 3 }),
      ),
    }))
    let requests = 0
    const check = body => {
      const read = readRequest(body)
      if (!read) return
      requests++
      for (const { text, path } of [...read.system, ...read.messages.filter(block => block.isText)])
        expect(at(body, path)).toBe(text)
      for (const { path } of read.tools) expect(at(body, path)).toBeDefined()
    }
    await fc.assert(fc.property(object, check), { seed: 4, numRuns: 3000 })
    expect(requests).toBeGreaterThan(300)
  })
})

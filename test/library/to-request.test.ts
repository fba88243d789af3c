import { describe, expect, it } from 'vitest'
import { SystemPrompt, toRequest } from '@dsh-prompt/compiler'

function assemble(settings = {}, parameters = { type: 'object' }) {
  const prompt = new SystemPrompt({ contextHeader: '', ...settings })
  prompt.section({ name: 'a', text: 'Fixed.' })
  prompt.section({ name: 'b', text: 'For {{user}}.' })
  prompt.context({ name: 'now', text: 'Noon.' })
  prompt.tools([{ name: 'read', parameters }])
  return prompt.assemble({ variables: { user: 'ann' } })
}

const marked = (count, ttl) =>
  Array.from({ length: count }, () => ({
    role: 'user',
    content: [{ type: 'text', text: 'Hi', cache_control: { type: 'ephemeral', ttl } }],
  }))
const markers = ({ system, tools }) =>
  [...system, ...tools].map(entry => entry.cache_control && (entry.cache_control.ttl ?? 'default'))

describe('toRequest', () => {
  it("uses the registry's model and cache settings unless the call has its own", async () => {
    const assembly = await assemble({ model: 'claude-opus-5', cache: { ttl: '1h' } })
    expect(toRequest(assembly, 'anthropic').model).toBe('claude-opus-5')
    expect(markers(toRequest(assembly, 'anthropic'))).toEqual(['1h', 'default', '1h'])
    expect(markers(toRequest(assembly, 'anthropic', { cache: { markers: false } }))).toEqual([
      undefined,
      undefined,
      undefined,
    ])
    expect(toRequest(assembly, 'deepseek')).not.toHaveProperty('model')
  })

  it("gives up the tool's marker, then the second block's, to make room for the caller's", async () => {
    const assembly = await assemble()
    const kept = options => markers(toRequest(assembly, 'anthropic', options)).map(Boolean)
    expect(kept({ messages: marked(1) })).toEqual([true, true, true])
    expect(kept({ messages: marked(2) })).toEqual([true, true, false])
    expect(kept({ messages: marked(2), reserveMarkers: 1 })).toEqual([true, false, false])
    const nested = [
      {
        role: 'user',
        content: [{ type: 'tool_result', content: marked(4).flatMap(message => message.content) }],
      },
    ]
    expect(kept({ messages: nested })).toEqual([false, false, false])
    expect(() => kept({ messages: marked(5) })).toThrow(/too-many-markers.*4 cache markers.*5/)
  })

  it("never puts a five-minute marker before the caller's one-hour marker", async () => {
    expect(markers(toRequest(await assemble(), 'anthropic', { messages: marked(1, '1h') }))).toEqual([
      '1h',
      '1h',
      '1h',
    ])
  })

  it('refuses a ttl that the API does not take, but only where it would be written', async () => {
    const assembly = await assemble({ cache: { ttl: '1h' } })
    expect(() => toRequest(assembly, 'openai', { model: 'gpt-6-sol' })).toThrow(/invalid-ttl.*"30m" or "12h"/)
    expect(() => toRequest(assembly, 'openai-chat', { model: 'gpt-6-sol', cache: { ttl: '12h' } })).toThrow(
      /invalid-ttl/,
    )
    expect(JSON.stringify(toRequest(assembly, 'openai', { model: 'gpt-5.5' }))).not.toMatch(/ttl|breakpoint/)
    expect(JSON.stringify(toRequest(assembly, 'deepseek'))).not.toContain('ttl')
  })

  it.each([
    ['openai', '12h', '30m', 'azure/gpt-6-sol', 'gpt-6-sol'],
    ['anthropic', '1h', '5m', 'claude-3-7-sonnet@20250219', 'claude-sonnet-4-5@20250929'],
    ['openai-chat', '1h', '5m', 'vertex_ai/claude-3-7-sonnet', 'vertex_ai/claude-opus-5'],
  ])('in %s, refuses %s where the cloud has only %s: %s', async (format, long, short, model, other) => {
    const assembly = await assemble()
    const write = (model, ttl) => JSON.stringify(toRequest(assembly, format, { model, cache: { ttl } }))
    expect(() => write(model, long)).toThrow(`${model} takes a cache ttl of "${short}"`)
    expect(write(model, short)).toContain(`"ttl":"${short}"`)
    expect(write(other, long)).toContain(`"ttl":"${long}"`)
  })

  it('needs a model for OpenAI, and writes a plain system message for others that speak its format', async () => {
    const assembly = await assemble()
    expect(() => toRequest(assembly, 'openai-chat')).toThrow(/missing-model/)
    for (const options of [{ provider: 'vllm' }, { model: 'deepseek-chat' }]) {
      expect(toRequest(assembly, 'openai-chat', options).messages[0]).toEqual({
        role: 'system',
        content: 'Fixed.\n\nFor ann.',
      })
    }
  })

  it("puts Bedrock's context behind the tool results in the same message, and leaves the history alone", async () => {
    const result = { toolResult: { toolUseId: '1', content: [{ text: 'ok' }] } }
    const messages = [{ role: 'user', content: [result] }]
    expect(toRequest(await assemble(), 'bedrock', { messages }).messages).toEqual([
      { role: 'user', content: [result, { text: 'Noon.' }] },
    ])
    expect(messages).toEqual([{ role: 'user', content: [result] }])
  })

  it('spells out an object schema for Anthropic, and refuses any other', async () => {
    const { tools } = toRequest(await assemble({}, { properties: {} }), 'anthropic')
    expect(JSON.stringify(tools[0].input_schema)).toBe('{"type":"object","properties":{}}')
    const other = await assemble({}, { type: 'string' })
    expect(() => toRequest(other, 'anthropic')).toThrow(/invalid-tool/)
  })

  it('leaves out what is empty, and takes an assembly made by hand', () => {
    expect(toRequest({ sections: [], contexts: [], tools: [], variables: {} }, 'anthropic')).toStrictEqual({
      messages: [],
    })
  })

  it('reports the faults of the system prompt and the context together', () => {
    const assembly = {
      sections: [{ name: 'a', text: '{{one}}' }],
      contexts: [{ name: 'b', text: '{{two}}' }],
      tools: [],
      variables: {},
    }
    expect(() => toRequest(assembly, 'gemini')).toThrow(/one[^]*two/)
  })

  it('lists the formats when asked for another', async () => {
    const assembly = await assemble()
    expect(() => toRequest(assembly, 'claude')).toThrow(/unknown-format.*anthropic, openai/)
  })
})

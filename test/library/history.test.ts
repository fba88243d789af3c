import { createAmazonBedrock } from '@ai-sdk/amazon-bedrock'
import { createAnthropic } from '@ai-sdk/anthropic'
import { createOpenAI } from '@ai-sdk/openai'
import { SystemPrompt, toRequest } from '@dsh-prompt/compiler'
import { generateText } from 'ai'
import { describe, expect, it } from 'vitest'
import { Simulator } from '../../src/cache/simulator.js'
import { readCall } from '../../src/providers/call.js'
import { withPrices } from '../../src/providers/prices.js'
import { cacheRules } from '../../src/providers/rules.js'
import { fakeApi } from './fake-api.js'

const words = count => 'word '.repeat(count)
const CLAUDE_ON_BEDROCK = 'global.anthropic.claude-sonnet-4-5-20250929-v1:0'

function assemble({ context = 'Noon.', clock = '', cache } = {}) {
  const prompt = new SystemPrompt({ cache, variables: { now: { changes: 'turn' } } })
  prompt.section({ name: 'a', text: words(1200) })
  prompt.section({ name: 'b', text: 'For {{user}}.' })
  if (clock) prompt.section({ name: 'c', text: 'It is {{now}}.' })
  if (context) prompt.context({ name: 'now', text: context })
  prompt.tools([{ name: 'read', parameters: { type: 'object' } }])
  return prompt.assemble({ variables: { user: 'ann', now: clock } })
}

const say = (role, content) => ({ role, content })
const chatStep = id => [
  { role: 'assistant', content: null, tool_calls: [{ id, function: { name: 'read', arguments: '{}' } }] },
  { role: 'tool', tool_call_id: id, content: words(3000) },
]
/** For each format: a model, and the messages that one step of a loop adds. */
const LOOPS = [
  [
    'anthropic',
    'claude-sonnet-4-6',
    id => [
      say('assistant', [{ type: 'tool_use', id, name: 'read', input: {} }]),
      say('user', [{ type: 'tool_result', tool_use_id: id, content: words(3000) }]),
    ],
  ],
  [
    'bedrock',
    CLAUDE_ON_BEDROCK,
    toolUseId => [
      say('assistant', [{ toolUse: { toolUseId, name: 'read', input: {} } }]),
      say('user', [{ toolResult: { toolUseId, content: [{ text: words(3000) }] } }]),
    ],
  ],
  [
    'openai',
    'gpt-5.6',
    call_id => [
      { type: 'function_call', call_id, name: 'read', arguments: '{}' },
      { type: 'function_call_output', call_id, output: words(3000) },
    ],
  ],
  ['openai-chat', 'gpt-5.6', chatStep],
  ['openai-chat', 'anthropic/claude-sonnet-4.6', chatStep],
]

describe.each(LOOPS)('a loop in the %s format with %s', (format, model, step) => {
  /** What ten steps cost, as a share of their cost with no cache. */
  async function cost(settings) {
    const simulator = new Simulator({ count: text => text.split(' ').length })
    const rules = withPrices(cacheRules({ model }))
    const messages = [say('user', format === 'bedrock' ? [{ text: 'Go' }] : 'Go')]
    let [paid, total] = [0, 0]
    for (let turn = 0; turn < 10; turn++) {
      const before = JSON.stringify(messages)
      const call = readCall(toRequest(await assemble(settings(turn)), format, { model, messages }))
      expect(JSON.stringify(messages)).toBe(before)
      if (!rules.takesMoreMarkers) expect(call.blocks.filter(({ marker }) => marker).length).toBeLessThan(4)
      const outcome = simulator.send(call, rules)
      paid += outcome.paid
      total += outcome.total
      messages.push(...step(`call${turn}`))
    }
    return paid / total
  }

  it('reads its history back, with or without a context behind it', async () => {
    expect(await cost(() => ({ context: '' }))).toBeLessThan(0.35)
    expect(await cost(turn => ({ context: `Step ${turn}.` }))).toBeLessThan(0.35)
  })

  it('costs less than no cache with a huge context, or a clock in the system prompt', async () => {
    expect(await cost(turn => ({ context: `${turn} ${words(100_000)}` }))).toBeLessThan(0.95)
    expect(await cost(turn => ({ clock: `${turn}:00` }))).toBeLessThan(1)
  })
})

describe('the marker on a history', () => {
  const messages = [say('user', 'Hello'), say('assistant', 'Yes'), say('user', 'More')]
  const cache_control = { type: 'ephemeral' }

  it("takes the place of the tools', and is left to a caller who reserves one", async () => {
    const assembly = await assemble()
    const request = toRequest(assembly, 'anthropic', { messages })
    expect(request.messages[2].content).toEqual([{ type: 'text', text: 'More', cache_control }])
    expect(request.tools[0].cache_control).toBeUndefined()
    expect(toRequest(assembly, 'anthropic', { messages, reserveMarkers: 1 }).messages[2]).toBe(messages[2])
  })

  it('leaves no shorter marker before one that is reserved for an hour', async () => {
    const assembly = await assemble({ cache: { ttl: '1h' } })
    const { system, tools } = toRequest(assembly, 'anthropic', { messages, reserveMarkers: 1 })
    expect([...tools, ...system].map(block => block.cache_control.ttl)).toEqual(['1h', '1h', '1h'])
  })

  it('stays off thinking, and off a document at Bedrock', async () => {
    const assembly = await assemble({ context: '' })
    const thought = [messages[0], say('assistant', [{ type: 'thinking', thinking: 'Hm' }])]
    expect(toRequest(assembly, 'anthropic', { messages: thought }).messages).toEqual([
      say('user', [{ type: 'text', text: 'Hello', cache_control }]),
      thought[1],
    ])
    const filed = [say('assistant', [{ text: 'Yes' }]), say('user', [{ text: 'See' }, { document: {} }])]
    const { content } = toRequest(assembly, 'bedrock', { messages: filed }).messages[1]
    expect(content.flatMap(Object.keys)).toEqual(['text', 'cachePoint', 'document'])
  })

  it.each([
    ['claude-opus-5', createAnthropic],
    ['gpt-5.6', createOpenAI],
    [CLAUDE_ON_BEDROCK, createAmazonBedrock],
  ])('reaches the wire through the AI SDK for %s', async (model, create) => {
    const { url, bodies } = await fakeApi(() => undefined)
    const request = toRequest(await assemble({ context: words(300) }), 'ai-sdk', { model, messages })
    const provider = create({ apiKey: 'test', region: 'us-east-1', baseURL: url })
    await expect(generateText({ model: provider(model), ...request })).rejects.toThrow()
    expect(readCall(bodies[0]).blocks.find(({ value }) => value === 'More').marker).toBeDefined()
    expect(bodies[0].prompt_cache_options?.mode).toBe(model === 'gpt-5.6' ? 'explicit' : undefined)
  })
})

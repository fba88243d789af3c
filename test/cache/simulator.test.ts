import { describe, expect, it } from 'vitest'
import { Simulator } from '../../src/cache/simulator.js'
import { readCall } from '../../src/providers/call.js'
import { withPrices } from '../../src/providers/prices.js'
import { cacheRules } from '../../src/providers/rules.js'

const MINUTE = 60_000
const words = (count, word = 'word') => `${word} `.repeat(count)
const countWords = text => text.split(' ').length
const mark = ttl => ({ cache_control: { type: 'ephemeral', ttl } })
const text = (text, more) => ({ type: 'text', text, ...more })
const user = (...content) => ({ role: 'user', content })
const assistant = (...content) => ({ role: 'assistant', content })
const claude = (messages = [user(text('Hello'))], more = {}) => ({
  model: 'claude-sonnet-4-6',
  system: [text(words(2000), mark())],
  messages,
  ...more,
})

/** A cache, as a function that sends it a body. */
function cache(options = {}) {
  const simulator = new Simulator({ count: countWords, ...options })
  return (body, { url, ...sending } = {}) => {
    const call = readCall(body, { url })
    return simulator.send(call, cacheRules({ provider: call.provider, model: call.model }), sending)
  }
}

function second(before, after, sending) {
  const send = cache()
  send(before, sending)
  return send(after, sending)
}

describe('markers', () => {
  it('bill a write by its lifetime, a read at a tenth, and the rest in full', () => {
    const send = cache()
    const body = claude([user(text(words(1000), mark())), user(text(words(50)))], {
      system: [text(words(2000), mark('1h'))],
    })
    const first = send(body)
    const [system, history, total] = first.ends
    expect(first).toMatchObject({ verdict: 'miss', why: 'cold', read: 0, written: history })
    expect(first.paid).toBeCloseTo(2 * system + 1.25 * (history - system) + total - history)
    const again = send(body)
    expect(again).toMatchObject({ verdict: 'hit', read: history, written: 0 })
    expect(again.paid).toBeCloseTo(0.1 * history + total - history)
  })

  it('last from their last use', () => {
    const send = cache()
    const whys = [0, 4, 8, 14].map(minutes => send(claude(undefined, mark()), { time: minutes * MINUTE }))
    expect(whys.map(({ why }) => why)).toEqual(['cold', undefined, undefined, 'expired'])
    expect(whys[3]).toMatchObject({ verdict: 'miss', idle: 6 * MINUTE })
  })

  it('look back 20 positions, of which a run of tool blocks is one', () => {
    const first = claude([user(text('Go'))], mark())
    const after = (count, block) =>
      second(first, claude([user(text('Go')), assistant(...Array.from({ length: count }, block))], mark()))
    expect(after(19, () => text('a'))).toMatchObject({ why: undefined })
    const far = after(20, () => text('a'))
    expect(far).toMatchObject({ why: 'look-back', read: far.ends[0] })
    expect(after(40, () => ({ type: 'tool_use', id: '1', name: 'a', input: {} })).why).toBeUndefined()
  })

  it('give no sure verdict near the minimum', () => {
    const verdict = count => {
      const body = claude(undefined, { system: [text(words(count), mark())] })
      return second(body, body).verdict
    }
    expect([500, 950, 1000, 1500].map(verdict)).toEqual(['miss', 'possible', 'possible', 'hit'])
  })

  it('lose the level that a setting names, and nothing for its default', () => {
    const first = claude(undefined, mark())
    const after = more => second(first, { ...first, ...more })
    const forced = after({ tool_choice: { type: 'any' } })
    expect(forced).toMatchObject({ verdict: 'hit', read: forced.ends[0], parameter: 'tool_choice' })
    expect(after({ thinking: { type: 'adaptive' } })).toMatchObject({ verdict: 'possible', atLeast: 0 })
    expect(after({ speed: 'fast' })).toMatchObject({ verdict: 'miss', parameter: 'speed' })
    expect(after({ tool_choice: { type: 'auto' } }).why).toBeUndefined()
  })

  it('miss from the first thinking block on a model that strips them', () => {
    const thinking = { type: 'thinking', thinking: 'Hm', signature: 's' }
    const history = [
      user(text('Go')),
      assistant(thinking, { type: 'tool_use' }),
      user({ type: 'tool_result' }),
    ]
    const longer = [...history, assistant(text('Done')), user(text('More'))]
    const why = model =>
      second(claude(history, { model, ...mark() }), claude(longer, { model, ...mark() })).why
    expect(['claude-sonnet-4-5', 'claude-sonnet-4-6'].map(why)).toEqual(['thinking', undefined])
  })

  it('are not read from a message of the Anthropic format', () => {
    const body = claude([{ ...user(text('Hello')), ...mark() }], { system: words(2000) })
    expect(second(body, body)).toMatchObject({ verdict: 'miss', why: 'no-marker' })
  })

  it("include OpenAI's own, unless the mode is explicit", () => {
    const turn = (count, more) => ({
      model: 'gpt-5.6',
      input: [user(text(words(2000))), assistant(text('Yes')), user(text('More'))].slice(0, count),
      ...more,
    })
    const explicit = { prompt_cache_options: { mode: 'explicit' } }
    expect(second(turn(1), turn(3)).verdict).toBe('hit')
    expect(second(turn(1, explicit), turn(3, explicit)).verdict).toBe('miss')
  })
})

describe('an automatic cache', () => {
  const chat = (model, system) => ({
    model,
    messages: [{ role: 'system', content: system }, user(text('Hi'))],
  })
  const edit = (model, count = 3000) =>
    second(chat(model, `${words(count)}a ${words(500)}`), chat(model, `${words(count)}b ${words(500)}`))

  it.each([
    ['gpt-4o', 2944],
    ['gpt-5.5', 2048],
    ['deepseek-chat', 2944],
    ['mistral-large-latest', 2944],
  ])('of %s promises nothing, and reads whole steps', (model, read) => {
    expect(edit(model)).toMatchObject({ verdict: 'possible', read, atLeast: 0, why: 'text' })
  })

  it('is a miss only under a minimum that is published', () => {
    expect(edit('gpt-4o', 500)).toMatchObject({ verdict: 'miss', atMost: 0 })
    expect(edit('my-model', 500)).toMatchObject({ verdict: 'possible', read: 0 })
  })

  it("reads the common ids of a server's own template, less the last", () => {
    const send = cache()
    const ids = (...ids) => send(chat('a.gguf', 'A'), { encoded: { ids, exact: true } })
    ids(1, 2, 3, 4)
    expect(ids(1, 2, 3, 4)).toMatchObject({ verdict: 'hit', read: 3, atLeast: 3, atMost: 3 })
    expect(ids(1, 2, 9, 4).read).toBe(2)
  })
})

it('finds each of many interleaved conversations, and counts a block once', () => {
  let counted = 0
  const send = cache({ count: text => (counted++, countWords(text)) })
  const turn = (who, count) =>
    claude([user(text(`I am ${who}`)), assistant(text('Yes')), user(text('More'))].slice(0, count), mark())
  const users = Array.from({ length: 30 }, (_, who) => who)
  for (const who of users) send(turn(who, 1), { tag: who })
  expect(users.map(who => send(turn(who, 3)).previous)).toEqual(users)
  expect(counted).toBe(1 + 3 * users.length)
})

it('forgets the prefixes that were used longest ago', () => {
  const send = cache({ maxSize: 100_000 })
  const body = who => claude([user(text(`${who} ${words(2000)}`))], mark())
  for (let who = 0; who < 30; who++) send(body(who))
  expect([29, 0].map(who => send(body(who)).sharedBlocks)).toEqual([2, 1])
})

it.each([
  [
    'https://bedrock-runtime.us-east-1.amazonaws.com/model/us.amazon.nova-lite-v1%3A0/converse',
    'bedrock',
    'us.amazon.nova-lite-v1:0',
  ],
  [
    'https://x-aiplatform.googleapis.com/v1/publishers/anthropic/models/claude-opus-4-5@20251101:rawPredict?key=k',
    'anthropic',
    'claude-opus-4-5@20251101',
  ],
])('takes the provider and the model from %s', (url, provider, model) => {
  expect(readCall({ system: 'A', messages: [] }, { url })).toMatchObject({ provider, model })
})

it('has dated prices in dollars, which settings override', () => {
  const priced = (model, cache) => withPrices(cacheRules({ model, cache }))
  expect(priced('openrouter/anthropic/claude-sonnet-4.5')).toMatchObject({
    inputPrice: 3,
    pricesAsOf: expect.stringMatching(/^\d{4}-/),
  })
  expect(priced('bedrock/global.anthropic.claude-sonnet-4-5-20250929-v1:0')).toMatchObject({
    readPrice: 0.1,
    writePrice: 1.25,
  })
  expect(priced('gpt-4o', { inputPrice: 1 })).toMatchObject({ inputPrice: 1, pricesAsOf: undefined })
  expect(priced('my-model').inputPrice).toBeUndefined()
})

it("loses all of DeepSeek's cache to the effort max, and to no other", () => {
  const body = reasoning_effort => ({
    model: 'deepseek-v4-pro',
    reasoning_effort,
    messages: [user(text(words(2000)))],
  })
  expect(second(body('high'), body('max'))).toMatchObject({ read: 0, parameter: 'reasoning_effort' })
  expect(second(body('high'), body()).read).toBeGreaterThan(0)
})

it("reads DeepSeek's earlier reasoning only in a request with tools", () => {
  const body = (reasoning_content, tools) => ({
    model: 'deepseek-v4-pro',
    tools,
    messages: [
      user(text(words(2000))),
      { role: 'assistant', content: 'Yes.', reasoning_content },
      user(text(words(2000, 'more'))),
    ],
  })
  const tools = [{ type: 'function', function: { name: 'read', parameters: {} } }]
  expect(second(body('Hm.'), body()).read).toBeGreaterThan(3800)
  expect(second(body('Hm.', tools), body(undefined, tools)).read).toBeLessThan(2200)
})

it('expects the instructions to be read when OpenAI holds the history', () => {
  const first = { model: 'gpt-5.6', instructions: words(2000), input: 'Hello' }
  const next = second(first, { ...first, previous_response_id: 'resp_1', input: 'More' })
  expect(next.verdict).toBe('possible')
  expect(next.read).toBeGreaterThanOrEqual(2000)
})

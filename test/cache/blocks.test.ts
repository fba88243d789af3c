import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { renderPrompt, SystemPrompt, toRequest } from '@dsh-prompt/compiler'
import { readRequest } from '../../src/providers/captured.js'

const RUNS = { seed: 4, numRuns: 400 }
const variables = {
  team: { changes: 'never' },
  user: { changes: 'conversation' },
  clock: { changes: 'turn' },
}
const piece = fc.constantFrom('Text.', '日本', ' ', '\n', '{{team}}', '{{user}}', '{{clock}}')
const sections = fc.array(
  fc.record({
    text: fc.array(piece, { maxLength: 3 }).map(pieces => pieces.join('')),
    when: fc.constantFrom(undefined, undefined, 'user', 'clock'),
    cacheable: fc.constantFrom(true, true, true, false),
  }),
  { maxLength: 7 },
)
const valuesFrom = (...choices) =>
  fc.record({ user: fc.constantFrom(...choices), clock: fc.constantFrom(...choices) })
const anyValues = valuesFrom('', ' ', 'no', 'ann', '12:00')

function assemble(list, values) {
  const prompt = new SystemPrompt({ variables })
  list.forEach((section, order) => prompt.section({ name: `s${order}`, order, ...section }))
  prompt.tools([{ name: 'read', parameters: { type: 'object' } }])
  return prompt.assemble({ variables: { team: 'core', ...values } })
}

const blocksOf = assembly => toRequest(assembly, 'anthropic').system ?? []

it('cuts at the first conversation value and the first turn value, without reordering', async () => {
  const list = ['A', '{{team}}', '{{user}}', 'B', '{{clock}}', 'C'].map(text => ({ text }))
  const blocks = blocksOf(await assemble(list, { user: 'ann', clock: 'noon' }))
  expect(blocks.map(block => [block.text, 'cache_control' in block])).toEqual([
    ['A\n\ncore', true],
    ['\n\nann\n\nB', true],
    ['\n\nnoon\n\nC', false],
  ])
})

it('gives at most three blocks, none blank, that concatenate to the text', async () => {
  const check = async (list, values) => {
    const assembly = await assemble(list, values)
    const texts = blocksOf(assembly).map(block => block.text)
    const text = renderPrompt(assembly)
    // A prompt of white space alone cannot be sent at all.
    expect(texts.join('')).toBe(text.trim() ? text : '')
    expect(texts.filter(each => !each.trim())).toEqual([])
    expect(texts.length).toBeLessThanOrEqual(3)
  }
  await fc.assert(fc.property(sections, anyValues, check), RUNS)
})

it('keeps every byte of the first block whatever the conversation and turn values are', async () => {
  const check = async (list, one, other) => {
    // White space alone can be no block, so the prompt ends in text that it can join.
    const all = [{ text: 'Identity.' }, ...list, { text: 'End.' }]
    expect(blocksOf(await assemble(all, one))[0]).toEqual(blocksOf(await assemble(all, other))[0])
  }
  await fc.assert(fc.property(sections, anyValues, anyValues, check), RUNS)
})

it('keeps every marked block whatever the turn values are', async () => {
  const check = async (list, values, clock) => {
    const all = [...list, { text: 'End.' }]
    const marked = async values => blocksOf(await assemble(all, values)).filter(block => block.cache_control)
    expect(await marked({ ...values, clock })).toEqual(await marked(values))
  }
  await fc.assert(fc.property(sections, anyValues, fc.constantFrom('', ' ', '13:00'), check), RUNS)
})

const marked = fields => ({ role: 'user', content: [{ type: 'text', text: 'Hi', ...fields }] })

it.each([
  ['anthropic', 'claude-opus-5', 4, marked({ cache_control: { type: 'ephemeral' } })],
  ['openai', 'gpt-6-sol', 3, marked({ type: 'input_text', prompt_cache_breakpoint: { mode: 'explicit' } })],
  ['openai-chat', 'gpt-6-sol', 3, marked({ prompt_cache_breakpoint: { mode: 'explicit' } })],
  [
    'bedrock',
    'anthropic.claude-opus-5',
    4,
    { role: 'user', content: [{ text: 'Hi' }, { cachePoint: { type: 'default' } }] },
  ],
  [
    'ai-sdk',
    'claude-opus-5',
    4,
    marked({ providerOptions: { anthropic: { cacheControl: { type: 'ephemeral' } } } }),
  ],
])(
  "keeps %s's markers within the limit, the caller's included, and leaves the caller one",
  async (format, model, limit, message) => {
    const check = async (list, values, theirs) => {
      const messages = Array(theirs).fill(message)
      const request = toRequest(await assemble(list, values), format, { model, messages })
      const count = JSON.stringify(request).match(/cache_?control|cache_breakpoint|cachePoint/gi)?.length ?? 0
      expect(count).toBeLessThanOrEqual(theirs > 0 ? limit : limit - 1)
      expect(readRequest(request).messages.filter(block => block.marker)).toHaveLength(theirs)
    }
    await fc.assert(fc.property(sections, anyValues, fc.nat(limit), check), { ...RUNS, numRuns: 100 })
  },
)

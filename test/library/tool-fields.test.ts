import { createAnthropic } from '@ai-sdk/anthropic'
import { createOpenAI } from '@ai-sdk/openai'
import { generateText } from 'ai'
import { expect, it } from 'vitest'
import { SystemPrompt, toRequest } from '@dsh-prompt/compiler'
import { project, run } from '../helpers.js'
import { fakeApi } from './fake-api.js'

const parameters = { properties: { id: { type: 'string' } } }
const tools = [
  { name: 'read', description: 'Read.', parameters, input_examples: [{ id: 'a' }] },
  { name: 'refund', parameters, defer_loading: true },
]
const prompt = new SystemPrompt()
prompt.tools(tools)
const assembly = await prompt.assemble()
const messages = [{ role: 'user', content: 'Hello' }]
const input_schema = { type: 'object', ...parameters }
const described = 'Read.\n\nExample inputs:\n{"id":"a"}'

async function sentByAiSdk(create, model) {
  const { url, bodies } = await fakeApi(() => undefined)
  const request = toRequest(assembly, 'ai-sdk', { model, messages })
  await expect(
    generateText({ model: create({ apiKey: 'test', baseURL: url })(model), ...request }),
  ).rejects.toThrow()
  return bodies[0].tools
}

it('gives Claude both fields and the search tool, and marks the last tool that is loaded', async () => {
  const expected = [
    { type: 'tool_search_tool_bm25_20251119', name: 'tool_search_tool_bm25' },
    {
      name: 'read',
      description: 'Read.',
      input_schema,
      input_examples: [{ id: 'a' }],
      cache_control: { type: 'ephemeral' },
    },
    { name: 'refund', input_schema, defer_loading: true },
  ]
  expect(toRequest(assembly, 'anthropic').tools).toEqual(expected)
  expect(await sentByAiSdk(createAnthropic, 'claude-opus-5')).toEqual(expected)
})

it('defers a tool at OpenAI only for a model that can search', async () => {
  const expected = [{ type: 'tool_search' }, { description: described }, { defer_loading: true }]
  expect(toRequest(assembly, 'openai', { model: 'gpt-5.6' }).tools).toMatchObject(expected)
  expect(await sentByAiSdk(createOpenAI, 'gpt-5.6')).toMatchObject(expected)
  expect(JSON.stringify(toRequest(assembly, 'openai', { model: 'gpt-4o' }))).not.toMatch(/defer|search/)
})

it('saves both fields, and says what becomes of them in a format that has neither', () => {
  const dir = project({ 'prompts/a.md': 'A', 'prompts/a.tools.json': tools })
  expect(run(dir, ['build', '--format', 'json', '--out', 'saved.json']).stderr).not.toContain('left-out')
  const { stdout, stderr } = run(dir, ['build', 'saved.json', '--format', 'deepseek'])
  expect(JSON.parse(stdout).tools.map(tool => tool.function)).toEqual([
    { name: 'read', description: described, parameters: input_schema },
    { name: 'refund', parameters: input_schema },
  ])
  expect(stderr).toMatch(/"input_examples".*end its description[^]*"defer_loading".*loaded like any other/)
})

import { spawnSync } from 'node:child_process'
import { createAmazonBedrock } from '@ai-sdk/amazon-bedrock'
import { createAnthropic } from '@ai-sdk/anthropic'
import { createOpenAI } from '@ai-sdk/openai'
import Anthropic from '@anthropic-ai/sdk'
import { BedrockRuntimeClient, ConverseCommand } from '@aws-sdk/client-bedrock-runtime'
import { GoogleGenAI } from '@google/genai'
import { generateText } from 'ai'
import OpenAI from 'openai'
import { describe, expect, it } from 'vitest'
import { SystemPrompt, toRequest } from '@dsh-prompt/compiler'
import { readRequest } from '../../src/providers/captured.js'
import { ROOT } from '../helpers.js'
import { fakeApi } from './fake-api.js'

const parameters = {
  type: 'object',
  properties: { path: { type: 'string' }, from: { type: 'integer' } },
  required: ['path'],
}
const about = { name: 'read', description: 'Read a file.' }
const prompt = new SystemPrompt({ contextHeader: 'Now:' })
prompt.section({ name: 'identity', order: 1, text: 'You write code.' })
prompt.section({ name: 'place', order: 2, text: 'You are in {{cwd}}.' })
prompt.context({ name: 'git', text: 'On main.' })
prompt.tools([{ ...about, parameters }])
const assembly = await prompt.assemble({ variables: { cwd: '/repo' } })

const BLOCKS = ['You write code.', '\n\nYou are in /repo.']
const CONTEXT = 'Now:\n\nOn main.'
const hello = { role: 'user', content: 'Hello' }
const turns = [hello, { role: 'user', content: CONTEXT }]
const cache_control = { type: 'ephemeral' }
const prompt_cache_breakpoint = { mode: 'explicit' }
const cachePoint = { cachePoint: { type: 'default' } }
const chatTools = [{ type: 'function', function: { ...about, parameters } }]

/** The body that `call` sends to a local server, which must also read back as the same prompt. */
async function sent(call) {
  const { url, bodies } = await fakeApi(() => undefined)
  await expect(call(url)).rejects.toThrow()
  expect(bodies).toHaveLength(1)
  const read = readRequest(bodies[0])
  expect(read.system.map(block => block.text).join('')).toBe(BLOCKS.join(''))
  expect(JSON.stringify(read.tools.map(({ tool }) => tool.parameters))).toBe(JSON.stringify([parameters]))
  expect(read.messages.map(block => block.text)).toEqual(['Hello', CONTEXT])
  return bodies[0]
}

it("gives each format a type that its official SDK's call accepts", () => {
  const args = ['node_modules/typescript/bin/tsc', '--project', 'fixtures/sdk-types']
  expect(spawnSync(process.execPath, args, { cwd: ROOT, encoding: 'utf8' })).toMatchObject({
    stdout: '',
    status: 0,
  })
})

describe('a request reaches the wire whole through', () => {
  const apiKey = 'test'
  const openai = baseURL => new OpenAI({ apiKey, baseURL })

  it("Anthropic's client", async () => {
    const request = toRequest(assembly, 'anthropic', {
      model: 'claude-opus-5',
      messages: [hello],
      cache: { ttl: '1h' },
    })
    const hour = { ...cache_control, ttl: '1h' }
    expect(
      await sent(baseURL =>
        new Anthropic({ apiKey, baseURL }).messages.create({ ...request, max_tokens: 9 }),
      ),
    ).toEqual({
      model: 'claude-opus-5',
      max_tokens: 9,
      system: [
        { type: 'text', text: BLOCKS[0], cache_control: hour },
        { type: 'text', text: BLOCKS[1], cache_control },
      ],
      tools: [{ ...about, input_schema: parameters, cache_control: hour }],
      messages: turns,
    })
  })

  it("OpenAI's client, for Responses", async () => {
    const request = toRequest(assembly, 'openai', { model: 'gpt-6-sol', messages: [hello] })
    expect(await sent(url => openai(url).responses.create(request))).toEqual({
      model: 'gpt-6-sol',
      input: [
        {
          role: 'developer',
          content: BLOCKS.map(text => ({ type: 'input_text', text, prompt_cache_breakpoint })),
        },
        ...turns,
      ],
      tools: [{ type: 'function', ...about, parameters, strict: false }],
    })
  })

  it("OpenAI's client, for Chat Completions", async () => {
    const request = toRequest(assembly, 'openai-chat', { model: 'gpt-6-sol', messages: [hello] })
    expect(await sent(url => openai(url).chat.completions.create(request))).toEqual({
      model: 'gpt-6-sol',
      messages: [
        { role: 'developer', content: BLOCKS.map(text => ({ type: 'text', text, prompt_cache_breakpoint })) },
        ...turns,
      ],
      tools: chatTools,
    })
  })

  it("OpenAI's client, for DeepSeek", async () => {
    const request = toRequest(assembly, 'deepseek', { model: 'deepseek-chat', messages: [hello] })
    expect(await sent(url => openai(url).chat.completions.create(request))).toEqual({
      model: 'deepseek-chat',
      messages: [{ role: 'system', content: BLOCKS.join('') }, ...turns],
      tools: chatTools,
    })
  })

  it("Google's client", async () => {
    const contents = turns.map(({ role, content }) => ({ role, parts: [{ text: content }] }))
    const request = toRequest(assembly, 'gemini', { model: 'gemini-3-pro', messages: contents.slice(0, 1) })
    const client = baseUrl => new GoogleGenAI({ apiKey, vertexai: false, httpOptions: { baseUrl } })
    expect(await sent(url => client(url).models.generateContent(request))).toMatchObject({
      systemInstruction: { parts: [{ text: BLOCKS.join('') }] },
      tools: [{ functionDeclarations: [{ ...about, parametersJsonSchema: parameters }] }],
      contents,
    })
  })

  const converse = {
    system: BLOCKS.flatMap(text => [{ text }, cachePoint]),
    messages: [{ role: 'user', content: [{ text: 'Hello' }, { text: CONTEXT }] }],
  }
  const toolSpec = { ...about, inputSchema: { json: parameters } }
  const hosted = 'us.anthropic.claude-opus-5'

  it("Bedrock's client", async () => {
    const request = toRequest(assembly, 'bedrock', {
      model: hosted,
      messages: [{ role: 'user', content: [{ text: 'Hello' }] }],
    })
    // This client speaks HTTP/2 by default, so its transport is replaced by fetch.
    const client = endpoint =>
      new BedrockRuntimeClient({
        endpoint,
        region: 'us-east-1',
        defaultsMode: 'standard',
        maxAttempts: 1,
        credentials: { accessKeyId: 'test', secretAccessKey: 'test' },
        requestHandler: {
          async handle({ method, path, body }) {
            const { status } = await fetch(endpoint + path, { method, body })
            throw new Error(`Status ${status}`)
          },
        },
      })
    expect(await sent(url => client(url).send(new ConverseCommand(request)))).toEqual({
      ...converse,
      toolConfig: { tools: [{ toolSpec }, cachePoint] },
    })
  })

  const viaAiSdk = (create, model, options = {}) =>
    sent(baseURL =>
      generateText({
        model: create({ apiKey, baseURL, ...options })(model),
        ...toRequest(assembly, 'ai-sdk', { model, messages: [hello] }),
      }),
    )

  it('the AI SDK, to Anthropic', async () => {
    expect(await viaAiSdk(createAnthropic, 'claude-opus-5')).toMatchObject({
      system: BLOCKS.map(text => ({ text, cache_control })),
      tools: [{ ...about, cache_control }],
    })
  })

  it('the AI SDK, to OpenAI', async () => {
    const { input } = await viaAiSdk(createOpenAI, 'gpt-5.6-sol')
    expect(input.slice(0, 2)).toMatchObject(
      BLOCKS.map(text => ({ content: [{ text, prompt_cache_breakpoint }] })),
    )
  })

  it('the AI SDK, to Bedrock', async () => {
    expect(await viaAiSdk(createAmazonBedrock, hosted, { region: 'us-east-1' })).toMatchObject(converse)
  })
})

import { describe, expect, it } from 'vitest'
import { behaviourOf } from '../../src/providers/behaviour.js'
import { formatOptions, writeRequest } from '../../src/providers/formats.js'
import { cacheRules, overrideProvider } from '../../src/providers/rules.js'
import { toolNameProblem } from '../../src/providers/tool-names.js'

describe('cache rules', () => {
  it("are DeepSeek's when nothing is named", () => {
    expect(cacheRules({})).toMatchObject({
      provider: 'deepseek',
      order: ['system', 'tools'],
      markers: false,
      minTokens: undefined,
      tokenizer: 'deepseek',
      tokenizerExact: true,
    })
  })

  it.each([
    ['claude-opus-5-5', 'anthropic', 512, true],
    ['claude-sonnet-5', 'anthropic', 1024, true],
    ['claude-sonnet-4-20250514', 'anthropic', 1024, true],
    ['claude-opus-4-1-20250805', 'anthropic', 1024, true],
    ['claude-opus-4-7', 'anthropic', 2048, true],
    ['claude-3-5-haiku-latest', 'anthropic', 2048, true],
    ['claude-haiku-4-5@20251001', 'anthropic', 4096, true],
    ['anthropic/claude-opus-4.6', 'anthropic', 4096, true],
    ['us.anthropic.claude-opus-4-5-20251101-v1:0', 'bedrock', 4096, true],
    ['amazon.nova-pro-v1:0', 'bedrock', 1000, true],
    ['meta.llama3-70b-instruct-v1:0', 'bedrock', undefined, false],
    ['gpt-6.2-sol', 'openai', 1024, true],
    ['gpt-5.6-luna', 'openai', 1024, true],
    ['gpt-5.5-2026-04-23', 'openai', 1024, false],
    ['gpt-5-mini', 'openai', 1024, false],
    ['ft:gpt-4o-mini:acme::1', 'openai', 1024, false],
    ['o3', 'openai', 1024, false],
    ['computer-use-preview', 'openai', 1024, false],
    ['gpt-audio-mini', 'openai', 1024, false],
    ['gemini-2.5-pro', 'gemini', 2048, false],
    ['models/gemini-3.1-flash', 'gemini', 4096, false],
    ['deepseek-chat', 'deepseek', undefined, false],
    ['deepseek-flash', 'deepseek', undefined, false],
    ['claude-3-7-sonnet-20250219', 'anthropic', 1024, true],
    ['vertex_ai/claude-sonnet-4-5@20250929', 'anthropic', 1024, true],
    ['openrouter/anthropic/claude-opus-4.7', 'anthropic', 2048, true],
    ['bedrock/converse/us.anthropic.claude-opus-4-7', 'bedrock', 4096, true],
    ['vertex_ai/gemini-2.5-pro', 'gemini', 2048, false],
    ['azure/gpt-4o', 'openai', 1024, false],
    ['openrouter/x-ai/grok-4', 'xai', undefined, false],
    ['z-ai/glm-4.7', 'zai', undefined, false],
    ['mistral-large-latest', 'mistral', undefined, false],
  ])('follow from the model %s alone', (model, provider, minTokens, markers) => {
    expect(cacheRules({ model })).toMatchObject({ provider, minTokens, markers, modelKnown: true })
  })

  it.each(['claude-opus-4-9', 'claude-sonnet-5-6', 'gpt-5.10', 'gpt-7'])(
    'are the current ones for %s, which is marked unknown',
    model => {
      const rules = cacheRules({ model })
      const { minTokens } = cacheRules({ provider: rules.provider })
      expect(rules).toMatchObject({ modelKnown: false, markers: true, minTokens, tokenizerExact: false })
    },
  )

  it('leave a figure that is not published undefined', () => {
    expect(cacheRules({ provider: 'gemini' }).readPrice).toBeUndefined()
    expect(cacheRules({ provider: 'bedrock', cache: { ttl: '1h' } }).writePrice).toBeUndefined()
  })

  it.each([
    ['gpt-6.1-sol', 0.05],
    ['gpt-5-mini', 0.1],
    ['gpt-5.5-pro', 1],
    ['claude-fable-5-1', 0.025],
    ['gpt-4.1-nano', 0.25],
    ['o3-2025-04-16', 0.25],
    ['gpt-4o-mini', 0.5],
    ['o1', 0.5],
    ['gpt-4o-2024-05-13', undefined],
    ['o3-pro', undefined],
    ['deepseek-flash', 0.02],
    ['deepseek-v4-pro', 0.033],
    ['deepseek-r1', undefined],
  ])('price a read on %s at %s', (model, readPrice) => {
    expect(cacheRules({ model }).readPrice).toBe(readPrice)
  })

  it('price a write by its ttl, and let settings override every figure', () => {
    expect(cacheRules({ provider: 'anthropic', cache: { ttl: '1h' } }).writePrice).toBe(2)
    const cache = { markers: false, minTokens: 0, readPrice: 0, writePrice: 3 }
    expect(cacheRules({ provider: 'anthropic', cache })).toMatchObject({ ...cache, toolMarker: false })
  })

  it('give no markers or ttl to a provider that has none', () => {
    const rules = cacheRules({ provider: 'vllm', cache: { markers: true, ttl: '1h' } })
    expect(rules).toMatchObject({ markers: false, ttl: undefined })
  })

  it.each([
    [{ model: 'gpt-5.6-sol', tokenizer: 'o200k' }, true],
    [{ model: 'gpt-4-turbo', tokenizer: 'cl100k' }, true],
    [{ provider: 'vllm', tokenizer: './tokenizer.json' }, true],
    [{ model: 'deepseek-v3.2' }, true],
    [{ model: 'deepseek-chat' }, false],
    [{ model: 'deepseek-flash' }, false],
    [{ model: 'gpt-6-sol' }, false],
    [{ provider: 'anthropic', tokenizer: 'o200k' }, false],
    [{ provider: 'deepseek', tokenizer: 'o200k' }, false],
  ])("call a tokenizer exact only when it is the model's own: %j", (options, exact) => {
    expect(cacheRules(options).tokenizerExact).toBe(exact)
  })

  it('list the providers when asked for another', () => {
    expect(() => cacheRules({ provider: 'constructor' })).toThrow(/unknown-provider.*deepseek, anthropic/)
  })
})

describe('markers on Bedrock', () => {
  const arn = 'arn:aws:bedrock:us-east-1:123456789012'
  it.each([
    ['global.anthropic.claude-opus-9', true, true, 'markers'],
    ['anthropic.claude-3-5-haiku-20241022-v1:0', true, true, 'markers'],
    [`${arn}:application-inference-profile/abc123`, true, true, 'markers'],
    ['us.amazon.nova-2-lite-v1:0', true, false, 'markers'],
    ['anthropic.claude-3-haiku-20240307-v1:0', false, false, 'nothing'],
    ['anthropic.claude-3-5-sonnet-20240620-v1:0', false, false, 'nothing'],
    ['us.deepseek.r1-v1:0', false, false, 'nothing'],
    ['mistral.mistral-large-2407-v1:0', false, false, 'prefix'],
    ['nvidia.nemotron-super-3-120b', false, false, 'prefix'],
    [`${arn}:inference-profile/us.openai.gpt-oss-120b-1:0`, false, false, 'prefix'],
  ])('follow the maker of %s', (model, markers, toolMarker, stores) => {
    const rules = cacheRules({ provider: 'bedrock', model })
    expect(rules).toMatchObject({ markers, toolMarker })
    expect(behaviourOf(rules).stores).toBe(stores)
  })

  it.each(['bedrock', 'ai-sdk'])('carry no ttl for Nova in the %s format', format => {
    const plan = { provider: 'bedrock', model: 'amazon.nova-pro-v1:0', tools: [], context: '' }
    const write = (ttl: string) => writeRequest(format, { ...plan, blocks: [{ text: 'A', marker: { ttl } }] })
    expect(JSON.stringify(write('5m'))).toContain('"cachePoint":{"type":"default"}')
    expect(() => write('1h')).toThrow(/invalid-ttl.*nova/)
  })
})

describe('one folder built for several providers', () => {
  const settings = { model: 'claude-opus-5', cache: { ttl: '1h', minTokens: 99 } }

  it("keeps all its settings for the folder's own provider", () => {
    expect(formatOptions('anthropic', settings)).toEqual({ provider: 'anthropic', ...settings })
  })

  it("writes a gateway's model in the Chat format under its maker's rules, and an unknown one under none", () => {
    expect(formatOptions('openai-chat', settings)).toEqual({ provider: 'anthropic', ...settings })
    expect(formatOptions('openai-chat', settings, { model: 'my-model' }).provider).toBe('unknown')
  })

  it('takes along only a ttl that the other provider accepts', () => {
    expect(formatOptions('bedrock', settings)).toEqual({ provider: 'bedrock', cache: { ttl: '1h' } })
    expect(formatOptions('bedrock', settings, { model: 'amazon.nova-pro-v1:0' }).cache).toEqual({})
    expect(formatOptions('openai', settings, { model: 'gpt-6-sol' })).toEqual({
      provider: 'openai',
      model: 'gpt-6-sol',
      cache: {},
    })
  })

  it('lets a chosen model pick its own provider, unless a local server hosts it', () => {
    expect(overrideProvider({ provider: 'anthropic' }, { model: 'gpt-6-sol' }).provider).toBe('openai')
    expect(overrideProvider({ provider: 'vllm' }, { model: 'deepseek-v3' }).provider).toBe('vllm')
  })
})

it.each([
  ['openai', 'a'.repeat(64), 'a'.repeat(65)],
  ['anthropic', 'a'.repeat(128), 'files.read'],
  ['gemini', 'mcp:files.read', '2fa'],
  ['bedrock', '2fa-code', 'read\n'],
  ['bedrock', 'a'.repeat(64), 'a'.repeat(65)],
  ['deepseek', 'read_file', 'lire_é'],
  ['deepseek', 'a'.repeat(128), 'a'.repeat(129)],
])("checks a tool's name by the rule of %s", (provider, good, bad) => {
  expect(toolNameProblem(provider, good)).toBeUndefined()
  expect(toolNameProblem(provider, bad)).toContain(JSON.stringify(bad))
})

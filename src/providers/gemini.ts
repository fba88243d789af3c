import { isRecord, type JsonPath } from '../syntax/json.js'
import { field, items, readMessages, readSystem, readTools, type Body, type Captured } from './read.js'
import type { ProviderData, RequestPlan } from './types.js'
import { defined, objectSchema, systemText } from './write.js'

export const gemini: ProviderData = {
  asOf: '2027-01',
  owns: /^(models\/|google\/)?gemini-/,
  current: {
    order: ['system', 'tools'],
    orderAssumed: true,
    markers: false,
    toolMarker: false,
    maxMarkers: 0,
    reuse: { by: 'unpublished' },
    minTokens: 4096,
    writePrice: 1,
    tokenizer: 'o200k',
    tokenizerExact: false,
  },
  models: [
    [/gemini-2\.5\b/, { minTokens: 2048 }],
    [/gemini-[34]\b/, {}],
  ],
  ttls: {},
  toolName: {
    pattern: /^[A-Za-z_][\w.:-]{0,127}$/,
    rule: 'at most 128 ASCII letters, digits, "_", ".", ":" and "-", starting with a letter or "_"',
  },
}

interface GeminiConfig {
  systemInstruction?: { parts: { text: string }[] }
  tools?: { functionDeclarations: { name: string; description?: string; parametersJsonSchema: unknown }[] }[]
}

/** The REST API's body, whose model is in the URL. */
export interface GeminiBody<Message = never> extends GeminiConfig {
  contents: (Message | { role: 'user'; parts: { text: string }[] })[]
}

/** The argument of `generateContent` in `@google/genai`, which ignores system text and tools outside `config`. */
export interface GeminiRequest<Message = never> extends Pick<GeminiBody<Message>, 'contents'> {
  model?: string
  config: GeminiConfig
}

export function writeGemini(plan: RequestPlan): GeminiBody<unknown> {
  const { blocks, tools, context, messages = [] } = plan
  const functionDeclarations = tools.map(tool =>
    defined({ name: tool.name, description: tool.description, parametersJsonSchema: objectSchema(tool) }),
  )
  return defined<GeminiBody<unknown>>({
    systemInstruction: blocks.length > 0 ? { parts: [{ text: systemText(plan) }] } : undefined,
    tools: tools.length > 0 ? [{ functionDeclarations }] : undefined,
    contents: context ? [...messages, { role: 'user', parts: [{ text: context }] }] : [...messages],
  })
}

export function writeGeminiCall(plan: RequestPlan): GeminiRequest<unknown> {
  const { contents, ...config } = writeGemini(plan)
  return defined({ model: plan.model, contents, config })
}

/** The API takes each field in camel case or snake case, and the SDKs hold some in `config`. */
function find(holder: unknown, path: JsonPath, name: string): [unknown, JsonPath] {
  const key = [name, name.replace(/[A-Z]/g, letter => `_${letter.toLowerCase()}`)].find(
    key => field(holder, key) != null,
  )
  if (key) return [field(holder, key), [...path, key]]
  return path.length === 0 ? find(field(holder, 'config'), ['config'], name) : [undefined, path]
}

export function isGemini(body: Body): boolean {
  return (
    find(body, [], 'systemInstruction')[0] !== undefined ||
    (Array.isArray(body.contents) && body.contents.every(isRecord)) ||
    (body.contents != null && typeof body.model === 'string')
  )
}

export function readGemini(body: Body): Captured {
  const entries = items(...find(body, [], 'tools')).flatMap(([tool, path]): [unknown, JsonPath][] => {
    const [declarations, at] = find(tool, path, 'functionDeclarations')
    const others = Object.entries(isRecord(tool) ? tool : {}).filter(
      ([, value]) => value != null && value !== declarations,
    )
    return [
      ...items(declarations, at),
      ...others.map(([key, value]): [unknown, JsonPath] => [{ [key]: value }, [...path, key]]),
    ]
  })
  const system = readSystem(...find(body, [], 'systemInstruction'))
  return { ...readMessages(body.contents, ['contents'], system), tools: readTools(entries) }
}

// How each format's body is told from the others, and where it keeps its tools, system text and messages.
import { isRecord, type JsonPath } from '../syntax/json.js'
import type { ProviderName } from './options.js'
import { field, items, list, type Fields } from './fields.js'
import { BlockReader, isSystemMessage, someBlock } from './block-reader.js'
import type { CallBlock, RequestFormat } from './types.js'

/** Gemini takes each field in camel case or snake case, and its SDKs hold some in `config`. */
function find(holder: unknown, path: JsonPath, name: string): [unknown, JsonPath] {
  const key = [name, name.replace(/[A-Z]/g, letter => `_${letter.toLowerCase()}`)].find(
    key => field(holder, key) != null,
  )
  if (key) return [field(holder, key), [...path, key]]
  return path.length === 0 ? find(field(holder, 'config'), ['config'], name) : [undefined, path]
}

function isGemini(body: Fields): boolean {
  return (
    find(body, [], 'systemInstruction')[0] !== undefined ||
    (Array.isArray(body.contents) && body.contents.every(isRecord)) ||
    (body.contents != null && typeof body.model === 'string')
  )
}

function isAiSdk(body: Fields): boolean {
  if (list(body.instructions).some(message => field(message, 'role') === 'system')) return !('input' in body)
  const hasTurns = Array.isArray(body.messages) || typeof body.prompt === 'string'
  return hasTurns && (body.instructions != null || isRecord(body.tools))
}

function isResponses(body: Fields): boolean {
  if (Array.isArray(body.input)) return true
  const texts = [body.model, body.input, body.instructions].filter(value => typeof value === 'string')
  return texts.length > 1 && !('messages' in body)
}

function isConverse(body: Fields): boolean {
  if (!Array.isArray(body.messages) && !Array.isArray(body.system)) return false
  const isUntyped = (block: unknown): boolean => isRecord(block) && !('type' in block)
  return (
    ['modelId', 'toolConfig', 'inferenceConfig'].some(key => key in body) ||
    list(body.system).some(isUntyped) ||
    someBlock(body, isUntyped)
  )
}

function isAnthropic(body: Fields): boolean {
  if (!Array.isArray(body.messages) && !Array.isArray(body.system)) {
    return typeof body.system === 'string' && typeof body.model === 'string'
  }
  return (
    ['system', 'anthropic_version'].some(key => body[key] != null) ||
    list(body.tools).some(tool => field(tool, 'input_schema')) ||
    someBlock(body, block => ['tool_use', 'tool_result'].includes(field(block, 'type') as string))
  )
}

/** `owner` is the provider that the model's name gives away. */
export function formatOf(body: Fields, owner: ProviderName | undefined): RequestFormat | undefined {
  if (isGemini(body)) return 'gemini'
  if (isAiSdk(body)) return 'ai-sdk'
  if (isResponses(body)) return 'openai'
  if (isConverse(body)) return 'bedrock'
  if (isAnthropic(body)) return 'anthropic'
  if (!Array.isArray(body.messages) || !body.messages.every(isRecord)) return undefined
  if ((owner === 'anthropic' || body.cache_control) && !isSystemMessage(body.messages[0])) {
    if (!list(body.tools).some(tool => field(tool, 'function'))) return 'anthropic'
  }
  return owner === 'deepseek' ? 'deepseek' : 'openai-chat'
}

function geminiTools(body: Fields): [unknown, JsonPath][] {
  return items(...find(body, [], 'tools')).flatMap(([tool, path]): [unknown, JsonPath][] => {
    const [declarations, at] = find(tool, path, 'functionDeclarations')
    const others = Object.entries(isRecord(tool) ? tool : {}).filter(
      ([, value]) => value != null && value !== declarations,
    )
    return [
      ...items(declarations, at),
      ...others.map(([key, value]): [unknown, JsonPath] => [{ [key]: value }, [...path, key]]),
    ]
  })
}

export function blocksOf(body: Fields, format: RequestFormat): CallBlock[] {
  const reader = new BlockReader(format !== 'anthropic')
  const read = (tools: [unknown, JsonPath][], system: string, messages: string): CallBlock[] =>
    reader.tools(tools).system(body[system], [system]).messages(body[messages], messages).blocks
  if (format === 'gemini') {
    reader.tools(geminiTools(body)).system(...find(body, [], 'systemInstruction'))
    return reader.messages(body.contents, 'contents').blocks
  }
  if (format === 'ai-sdk') {
    return read(
      Object.entries(isRecord(body.tools) ? body.tools : {}).map(([name, tool]) => [
        isRecord(tool) && { ...tool, name },
        ['tools', name],
      ]),
      'instructions' in body ? 'instructions' : 'system',
      'messages' in body ? 'messages' : 'prompt',
    )
  }
  if (format === 'bedrock')
    return read(items(field(body.toolConfig, 'tools'), ['toolConfig', 'tools']), 'system', 'messages')
  const key = body.tools == null ? 'functions' : 'tools'
  const tools = items(body[key], [key])
  return format === 'openai' ? read(tools, 'instructions', 'input') : read(tools, 'system', 'messages')
}

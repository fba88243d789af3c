// What llama.cpp's server gives a chat template for a Chat Completions body, as of its build 9222.
import { isRecord } from '../syntax/json.js'
import type { ProviderName } from './options.js'
import { field, fieldAt, list, type Fields } from './fields.js'
import type { CacheRules, Call } from './types.js'
import { defined, unlessEmpty } from './write.js'

/** Renders the model's template. Undefined if the template fails on these variables. */
export type Render = (variables: Fields) => string | undefined

/** A prompt's text, and why the server's might differ from it. */
interface ServerPrompt {
  text?: string
  doubts: string[]
}

/** Fields with which the server changes the prompt in ways of its own. */
const REWRITING_FIELDS = ['reasoning_effort', 'add_generation_prompt', 'continue_final_message', 'functions']

const toolCall = (name: unknown, values: unknown, id: unknown): Fields =>
  defined({ type: 'function', function: { name, arguments: values }, id })

function toolOf(entry: unknown): Fields {
  const definition = field(entry, 'function')
  const { name, description = '', parameters = {} } = isRecord(definition) ? definition : {}
  return { type: 'function', function: { name, description, parameters } }
}

/** The server hands over a call's arguments as an object if the template then prints their values. */
function takesObjects(render: Render): boolean {
  const parameters = {
    type: 'object',
    properties: { key: { type: 'string', description: 'Key' } },
    required: ['key'],
  }
  const id = 'call00001'
  const messages = [
    { role: 'user', content: 'Question' },
    { role: 'assistant', content: '', tool_calls: [toolCall('tool', { key: 'TRIAL' }, id)] },
    { role: 'tool', name: 'tool', content: 'Result', tool_call_id: id },
    { role: 'assistant', content: 'Answer' },
    { role: 'user', content: 'Question' },
  ]
  const tools = [toolOf({ function: { name: 'tool', description: 'Tool', parameters } })]
  return !!render({ messages, tools })?.includes('TRIAL')
}

function parsed(text: unknown): unknown {
  try {
    return typeof text === 'string' ? JSON.parse(text) : text
  } catch {
    return text
  }
}

/** Whether JSON holds what JavaScript and the server print differently: a fraction, or a key such as "404". */
function printsDifferently(value: unknown): boolean {
  if (typeof value === 'number') return !Number.isSafeInteger(value)
  if (typeof value !== 'object' || !value) return false
  const hasIndexKey = !Array.isArray(value) && Object.keys(value).some(key => /^\d+$/.test(key))
  return hasIndexKey || Object.values(value).some(printsDifferently)
}

/** The server knows gpt-oss by this, and writes its messages in a way of their own. */
const HARMONY = '<|channel|>'

function messageOf(message: Fields, source: string, asObjects: boolean): Fields {
  const { role, content, reasoning_content, name, tool_call_id } = message
  const calls = list(message.tool_calls).map(call => {
    const values = fieldAt(call, 'function', 'arguments')
    const callee = fieldAt(call, 'function', 'name')
    return toolCall(callee, asObjects ? parsed(values) : values, field(call, 'id'))
  })
  const isHarmony = source.includes(HARMONY)
  const thinking = (isHarmony && reasoning_content) || undefined
  const text = Array.isArray(content) ? content.map(part => field(part, 'text')).join('\n') : (content ?? '')
  return defined({
    role: role === 'developer' && !isHarmony ? 'system' : role,
    content: thinking && calls.length > 0 ? undefined : text,
    thinking,
    reasoning_content: reasoning_content || undefined,
    name: name || undefined,
    tool_call_id: tool_call_id || undefined,
    tool_calls: unlessEmpty(calls),
  })
}

/** For a template with no system role, the server puts that text before the next message. */
function withoutSystem([first, next, ...rest]: readonly Fields[]): Fields[] | undefined {
  if (first?.role !== 'system' || !next) return undefined
  return [{ ...next, content: `${first.content}\n${next.content}` }, ...rest]
}

/** Where the server was seen to differ from the rules here, for at least one template. */
function doubtsOf(body: Fields, source: string, variables: Fields): string[] {
  const messages = list(body.messages)
  const some = (key: string): boolean => messages.some(message => field(message, key))
  const doubts = {
    'the server continues a last message from the assistant': field(messages.at(-1), 'role') === 'assistant',
    'a message is a list of parts': messages.some(message => Array.isArray(field(message, 'content'))),
    'a tool or a call holds a fraction or a numeric key': printsDifferently(variables),
    'the request has a field that the server acts on':
      REWRITING_FIELDS.some(key => body[key] != null) || body.tool_choice === 'none',
    'the server may turn thinking off':
      source.includes('enable_thinking') &&
      !/reasoning_content|think>|channel/.test(source) &&
      field(body.chat_template_kwargs, 'enable_thinking') === undefined,
    'the server rewrites reasoning for this template':
      some('reasoning_content') && source.includes('[SYSTEM_PROMPT]') && source.includes('[ARGS]'),
    'the server rewrites tool results for this template':
      some('tool_calls') &&
      source.includes('<|tool_call>call:') &&
      !source.includes('OpenAI Chat Completions:'),
  }
  return Object.entries(doubts).flatMap(([doubt, applies]) => (applies ? doubt : []))
}

/** `source` is the template's text, and `renderWith` adds the model's special tokens. */
export function serverPrompt(body: Fields, source: string, renderWith: Render): ServerPrompt {
  const now = new Date()
  const [, month, day, year] = now.toDateString().split(' ')
  const kwargs = isRecord(body.chat_template_kwargs) ? body.chat_template_kwargs : {}
  const standard = {
    add_generation_prompt: true,
    enable_thinking: true,
    date_string: `${day} ${month} ${year}`,
  }
  const render: Render = variables => renderWith({ ...standard, ...variables, ...kwargs })

  const given = list(body.messages).filter(isRecord)
  const asObjects = given.some(message => list(message.tool_calls).length > 0) && takesObjects(render)
  const messages = given.map(message => messageOf(message, source, asObjects))
  const tools = unlessEmpty(list(body.tools).map(toolOf))
  const doubts = doubtsOf(body, source, { messages, tools })
  const text = render({ messages, tools })
  if (text !== undefined) return { text, doubts }
  // The server's Jinja loops over a missing list, where ours throws.
  const merged = withoutSystem(messages)
  const second =
    (tools ? undefined : render({ messages, tools: [] })) ?? (merged && render({ messages: merged, tools }))
  return {
    text: second,
    doubts: [...doubts, 'it fails on the request as it is, and was given a simpler one'],
  }
}

/** Which of the tools and the system text a template prints first. Undefined unless it prints both. */
export function orderUnder(source: string, render: Render): CacheRules['order'] | undefined {
  const messages = [
    { role: 'system', content: 'TRIAL_SYSTEM' },
    { role: 'user', content: 'Question' },
  ]
  const tools = [{ function: { name: 'TRIAL_TOOL', parameters: { type: 'object', properties: {} } } }]
  const { text = '' } = serverPrompt({ messages, tools }, source, render)
  const [system, tool] = [text.indexOf('TRIAL_SYSTEM'), text.indexOf('TRIAL_TOOL')]
  if (system < 0 || tool < 0) return undefined
  return tool < system ? ['tools', 'system'] : ['system', 'tools']
}

/** A call's body, if it is in the one format that `serverPrompt` reads. */
export function chatBodyOf({ format, body }: Call): Fields | undefined {
  return format === 'openai-chat' || format === 'deepseek' ? body : undefined
}

/** Whether these rules were checked against the provider's server. */
export function isShownFor(provider: ProviderName): boolean {
  return provider === 'llama.cpp'
}

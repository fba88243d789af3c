// What llama.cpp's server gives a chat template for a Chat Completions body, as of its build 9222.
import { isRecord } from '../syntax/json.js'
import type { ProviderName } from './options.js'
import { field, list, type Body } from './read.js'
import type { Call } from './types.js'
import { defined, unlessEmpty } from './write.js'

/** Renders the model's template. Undefined if the template fails on these variables. */
export type Render = (variables: Body) => string | undefined

/** A prompt's text, and why the server's might differ from it. */
export interface ServerPrompt {
  text?: string
  doubts: string[]
}

/** Fields with which the server changes the prompt in ways of its own. */
const REWRITING_FIELDS = ['reasoning_effort', 'add_generation_prompt', 'continue_final_message', 'functions']

const toolCall = (name: unknown, values: unknown, id: unknown): Body =>
  defined({ type: 'function', function: { name, arguments: values }, id })

function toolOf(entry: unknown): Body {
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

function messageOf(message: Body, source: string, render: Render): Body {
  const { role, content, reasoning_content, name, tool_call_id } = message
  const calls = list(message.tool_calls).map(call => {
    const values = field(field(call, 'function'), 'arguments')
    const callee = field(field(call, 'function'), 'name')
    return toolCall(callee, takesObjects(render) ? parsed(values) : values, field(call, 'id'))
  })
  return defined({
    role: role === 'developer' && !source.includes('<|channel|>') ? 'system' : role,
    content: Array.isArray(content) ? content.map(part => field(part, 'text')).join('\n') : (content ?? ''),
    reasoning_content: reasoning_content || undefined,
    name: name || undefined,
    tool_call_id: tool_call_id || undefined,
    tool_calls: unlessEmpty(calls),
  })
}

/** `source` is the template's text, and `renderWith` adds the model's special tokens. */
export function serverPrompt(body: Body, source: string, renderWith: Render): ServerPrompt {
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
  const messages = given.map(message => messageOf(message, source, render))
  const tools = unlessEmpty(list(body.tools).map(toolOf))
  const text = render({ messages, tools })
  const parts = given.flatMap(({ content }) => list(content))
  const doubts = {
    'the server continues a last message from the assistant': given.at(-1)?.role === 'assistant',
    'a message holds more than text': parts.some(part => field(part, 'type') !== 'text'),
    'a tool or a call holds a fraction or a numeric key': printsDifferently([tools, messages]),
    'the request has a field that the server acts on': REWRITING_FIELDS.some(key => body[key] != null),
  }
  return { text, doubts: Object.entries(doubts).flatMap(([doubt, applies]) => (applies ? doubt : [])) }
}

/** A call's body, if it is in the one format that `serverPrompt` reads. */
export function chatBodyOf({ format, body }: Call): Body | undefined {
  return format === 'openai-chat' || format === 'deepseek' ? body : undefined
}

/** Whether these rules were checked against the provider's server. */
export function isShownFor(provider: ProviderName): boolean {
  return provider === 'llama.cpp'
}

// What a Hugging Face model keeps beside its tokenizer.json: the chat template, and the BOS and EOS tokens.
import { dirname, resolve } from 'node:path'
import { disk, displayPath } from '../host/reader.js'
import { BUILT_IN_TOKENIZERS, type ProviderOptions } from '../providers/options.js'
import { fail } from '../syntax/diagnostic.js'
import { JsonFile } from '../syntax/json-file.js'
import { isRecord } from '../syntax/json.js'
import type { Source } from '../syntax/source.js'
import { toSource } from '../syntax/text.js'

export interface ChatTemplate {
  /** As reports show it. */
  file: string
  /** A model may have a second template, for requests with tools. */
  plain: string
  withTools: string
  bos?: string
  eos?: string
  /** Undefined leaves it to the tokenizer. */
  addsBos?: boolean
}

/** The paths of the tokenizer's configuration and of the default template, whether or not they exist. */
function filesBeside(tokenizer: string | undefined): string[] {
  if (tokenizer === undefined || BUILT_IN_TOKENIZERS.includes(tokenizer)) return []
  return ['tokenizer_config.json', 'chat_template.jinja'].map(name => resolve(dirname(tokenizer), name))
}

/** Every file that measuring under these options may read. */
export function modelFiles({ tokenizer, chatTemplate }: ProviderOptions): string[] {
  const beside = filesBeside(tokenizer)
  return [...(beside.length > 0 ? [tokenizer!, ...beside] : []), ...(chatTemplate ? [chatTemplate] : [])]
}

/** No diagnostic quotes it, since a path may name any file at all. */
const read = (path: string): Source => toSource(disk.read(resolve(path)), displayPath(resolve(path)), true)

function readConfig(path: string): Record<string, unknown> {
  const { value } = new JsonFile(read(path))
  return isRecord(value) ? value : {}
}

/** `chat_template` is one template, or a list of named ones. */
function templateIn({ chat_template: value }: Record<string, unknown>, name: string): string | undefined {
  const found: unknown = Array.isArray(value) ? value.find(each => each?.name === name)?.template : value
  return typeof found === 'string' ? found : undefined
}

function spelling(token: unknown): string | undefined {
  const text = isRecord(token) ? token.content : token
  return typeof text === 'string' ? text : undefined
}

/** The template that is named, or else the one beside the tokenizer, if there is one. */
export function readChatTemplate(named: string | undefined, tokenizer: string): ChatTemplate | undefined {
  const [configPath, beside] = filesBeside(tokenizer).map(path => disk.resolve(path) && path)
  const path = named ?? beside ?? configPath
  if (path === undefined) return undefined
  const file = displayPath(resolve(path))
  const config = configPath ? readConfig(configPath) : {}
  const isJson = /\.json$/i.test(path)
  // Jinja reads every kind of line break as "\n", and so does `toSource`.
  const holder = path === configPath ? config : isJson ? readConfig(path) : { chat_template: read(path).text }
  const plain = templateIn(holder, 'default')
  if (!plain?.includes('messages')) {
    const advice =
      'Give a Jinja file that prints "messages", or a tokenizer_config.json with "chat_template".'
    return named
      ? fail('invalid-chat-template', `This file holds no chat template. ${advice}`, file)
      : undefined
  }
  const { bos_token, eos_token, add_bos_token } = configPath ? config : holder
  return {
    file,
    plain,
    withTools: templateIn(holder, 'tool_use') ?? plain,
    bos: spelling(bos_token),
    eos: spelling(eos_token),
    addsBos: typeof add_bos_token === 'boolean' ? add_bos_token : undefined,
  }
}

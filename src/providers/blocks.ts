// What a block of a message is, in any format's spelling, and how much of it a model reads.
import { isRecord } from '../syntax/json.js'
import { memoByText } from '../syntax/memo.js'
import { field, textField } from './fields.js'
import type { CallBlock } from './types.js'

type BlockKind = 'text' | 'call' | 'result' | 'reasoning' | 'image' | 'file' | 'other'

/** By a block's `type`, or where it has none, by its keys. */
const KINDS: readonly (readonly [RegExp, BlockKind])[] = [
  [/tool.?result|_output$|^function_?response$/i, 'result'],
  [/tool.?(use|calls?)$|_call$|^functionCall$/i, 'call'],
  [/thinking$|^reasoning(Content)?$/, 'reasoning'],
  [/image/, 'image'],
  [/document|file|audio|video|^inline_?data$/i, 'file'],
]
const kindOfName = memoByText(name => KINDS.find(([names]) => names.test(name))?.[1] ?? 'other')

function kindOfValue(value: unknown): BlockKind {
  if (!isRecord(value)) return typeof value === 'string' ? 'text' : 'other'
  if (typeof value.type === 'string') return kindOfName(value.type)
  for (const key in value) if (kindOfName(key) !== 'other') return kindOfName(key)
  return 'other'
}

export function kindOf({ role, value }: CallBlock): BlockKind {
  return role === 'tool' ? 'result' : kindOfValue(value)
}

/** What a model reads of a block. */
interface Contents {
  texts: string[]
  calls: number
  images: number
  /** The characters of what is encrypted, and the number of files, whose tokens the body does not show. */
  sealed: number
  files: number
}

const UNREAD_KEY =
  /^(type|status|format|signature|cache_control|prompt_cache_breakpoint|providerOptions|citations|caller)$|(^|_)id$|Id$/i
const ARGUMENT_KEYS = ['input', 'args', 'json', 'response']

function gather(value: unknown, found: Contents): void {
  if (typeof value === 'string') found.texts.push(value)
  else if (Array.isArray(value)) for (const item of value) gather(item, found)
  else if (isRecord(value)) {
    const kind = kindOfValue(value)
    const { source } = value
    if (kind === 'image') return void found.images++
    if (kind === 'file' && !(isRecord(source) && source.type === 'text')) return void found.files++
    if (kind === 'call') found.calls += Array.isArray(value.tool_calls) ? value.tool_calls.length : 1
    for (const key in value) {
      const item = value[key]
      if (/^(encrypted_|thought_?signature)/i.test(key) || value.type === 'redacted_thinking')
        found.sealed += textField(value, key).length
      else if (ARGUMENT_KEYS.includes(key) && isRecord(item)) found.texts.push(JSON.stringify(item))
      else if (!UNREAD_KEY.test(key)) gather(item, found)
    }
  }
}

export function contentsOf({ value }: CallBlock): Contents {
  const found: Contents = { texts: [], calls: 0, images: 0, sealed: 0, files: 0 }
  gather(value, found)
  return found
}

/** A tool that stays out of the prefix until the model searches for it. */
export function isDeferred({ part, value }: CallBlock): boolean {
  return part === 'tools' && field(value, 'defer_loading') === true
}

/** The result of a tool that the provider ran while it answered. */
export function isServerResult({ value }: CallBlock): boolean {
  return /._tool_result$/.test(textField(value, 'type'))
}

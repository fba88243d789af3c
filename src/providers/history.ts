// Puts cache markers on a copy of the caller's history.
import { isRecord } from '../syntax/json.js'
import type { Fields } from './fields.js'
import type { Marker, RequestPlan } from './types.js'

/** How one format marks a part of a message. */
export interface Marking {
  /** The `type` of a text part, which a string must become to take a marker. */
  text?: string
  takes(part: Fields, message: Fields): boolean
  /** What takes the part's place. */
  mark(part: Fields, marker: Marker): unknown[]
}

/** Whether the model wrote the message, or the Responses item. */
export function isReply(message: unknown): boolean {
  return (
    isRecord(message) && /^(assistant|model|reasoning|\w+_call)$/.test(String(message.role ?? message.type))
  )
}

function marked(message: unknown, marking: Marking, marker: Marker): Fields | undefined {
  if (!isRecord(message)) return undefined
  const key = message.type === 'function_call_output' ? 'output' : 'content'
  const content = message[key]
  const parts: unknown =
    typeof content === 'string' ? [{ type: marking.text ?? 'text', text: content }] : content
  if (!Array.isArray(parts)) return undefined
  const at = parts.findLastIndex(part => isRecord(part) && part.text !== '' && marking.takes(part, message))
  return at < 0
    ? undefined
    : { ...message, [key]: parts.toSpliced(at, 1, ...marking.mark(parts[at], marker)) }
}

/** A copy of the history, marked at its end and, for each further marker, where the request before that ended. */
export function markedHistory(
  { messages = [], historyMarkers = [] }: RequestPlan,
  marking: Marking,
): unknown[] {
  const history = [...messages]
  let at = history.length - 1
  for (const marker of historyMarkers) {
    let copy: Fields | undefined
    while (at >= 0 && !(copy = marked(history[at], marking, marker))) at--
    if (copy) history[at] = copy
    while (at >= 0 && !isReply(history[at])) at--
  }
  return history
}

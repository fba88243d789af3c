import { isRecord, type JsonPath } from '../syntax/json.js'
import { field, items, list, type Fields } from './fields.js'
import { markerOn, markersIn } from './markers.js'
import { MARKER_KEYS } from './tool-entry.js'
import type { CallBlock, Marker } from './types.js'

const TEXT_TYPES: readonly unknown[] = [undefined, 'text', 'input_text', 'output_text']
/** Where Bedrock has text that a guardrail checks before the model reads it. */
const GUARDED_TEXT = ['guardContent', 'text', 'text']
/** Fields of a message that are read on their own, or that no model sees. */
const ENVELOPE_KEYS = new Set(['role', 'content', 'parts', 'type', 'id', 'status', ...MARKER_KEYS])

export function isSystemMessage(message: unknown): boolean {
  const role = field(message, 'role')
  return role === 'system' || role === 'developer'
}

function isMessage(value: unknown): value is Fields {
  return isRecord(value) && ('role' in value || 'parts' in value)
}

/** Cuts a body into blocks. It runs over every call of a log, so it copies nothing. */
export class BlockReader {
  readonly blocks: CallBlock[] = []
  #part: CallBlock['part'] = 'tools'
  #role = ''
  #index = -1

  /** Anthropic's own API has no marker on a message, though gateways and the AI SDK do. */
  constructor(private readonly messagesTakeMarkers: boolean) {}

  /** An entry that is no function tool is kept too, so that a change to it still shows. */
  tools(entries: readonly (readonly [unknown, JsonPath])[]): this {
    for (const [entry, path] of entries) {
      if (!isRecord(entry)) continue
      if (!entry.cachePoint) this.#add(entry, path)
      this.#mark(markerOn(entry))
    }
    return this
  }

  /** Reads system text, given as content or as messages. */
  system(system: unknown, path: JsonPath): this {
    this.#part = 'system'
    if (list(system).some(isMessage)) for (const [each, at] of items(system, path)) this.#message(each, at)
    else this.#message(system, path)
    return this
  }

  /** Reads a list of messages. Leading system messages continue the system text; later ones are history. */
  messages(value: unknown, key: string): this {
    const isList = Array.isArray(value)
    const messages: unknown[] = isList ? value : value == null ? [] : [value]
    for (let index = 0; index < messages.length; index++) {
      const message = messages[index]
      const path = isList ? [key, index] : [key]
      if (this.#part !== 'messages' && isSystemMessage(message)) {
        this.system(message, path)
        continue
      }
      const role = field(message, 'role') ?? field(message, 'type')
      this.#part = 'messages'
      this.#role = typeof role === 'string' ? role : 'user'
      this.#index = index
      const count = this.blocks.length
      this.#message(message, path)
      if (this.blocks.length === count) this.#add([], path)
    }
    return this
  }

  #add(value: unknown, path: JsonPath): void {
    if (this.#part === 'system' && typeof value !== 'string') return
    this.blocks.push({
      part: this.#part,
      role: this.#role,
      index: this.#index,
      value,
      path,
      marker: undefined,
    })
  }

  #mark(marker: Marker | undefined): void {
    if (marker && this.blocks.length > 0) this.blocks.at(-1)!.marker = marker
  }

  #message(message: unknown, path: JsonPath): void {
    if (!isMessage(message)) return this.#content(message, path)
    const key = 'parts' in message ? 'parts' : 'content'
    this.#content(message[key], [...path, key])
    let rest: Fields | undefined
    for (const name in message) {
      if (message[name] != null && !ENVELOPE_KEYS.has(name)) rest = { ...rest, [name]: message[name] }
    }
    if (rest) {
      // The id of a tool's result comes before its text, so a marker on that text ends the message.
      const text = this.#role === 'tool' ? this.blocks.at(-1) : undefined
      this.#add(rest, path)
      if (text?.marker && text.index === this.#index)
        [this.blocks.at(-1)!.marker, text.marker] = [text.marker, undefined]
    }
    if (this.messagesTakeMarkers) this.#mark(markerOn(message))
  }

  /** Reads a string, a block or a list of either. */
  #content(content: unknown, path: JsonPath): void {
    if (!Array.isArray(content)) return content == null ? undefined : this.#block(content, path)
    for (let index = 0; index < content.length; index++) this.#block(content[index], [...path, index])
  }

  #block(block: unknown, path: JsonPath): void {
    if (!isRecord(block)) return this.#add(block, path)
    const guarded = block.guardContent && GUARDED_TEXT.reduce(field, block)
    if (typeof block.text === 'string' && TEXT_TYPES.includes(block.type))
      this.#add(block.text, [...path, 'text'])
    else if (typeof guarded === 'string') this.#add(guarded, [...path, ...GUARDED_TEXT])
    // Bedrock's marker is a block of its own, and so falls to the block before it.
    else if (!block.cachePoint) this.#add(block, path)
    this.#mark(markersIn(block)[0])
  }
}

/** Whether any content block of a body's `messages` passes a test. */
export function someBlock(body: Fields, test: (block: unknown) => boolean): boolean {
  return list(body.messages).some(message => list(field(message, 'content')).some(test))
}

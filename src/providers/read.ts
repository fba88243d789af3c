import { isRecord, orderedObject, type JsonPath } from '../syntax/json.js'
import { MARKER_KEYS, readToolEntry } from './tool-entry.js'
import type { CapturedRequest, Marker, Ttl } from './types.js'

export type Body = Record<string, unknown>
export type Captured = Pick<CapturedRequest, 'system' | 'tools' | 'messages'>
type Block = Omit<CapturedRequest['messages'][number], 'index' | 'role'>

const TTLS: readonly unknown[] = ['5m', '30m', '1h', '12h'] satisfies Ttl[]
const TEXT_TYPES: readonly unknown[] = [undefined, 'text', 'input_text', 'output_text']
/** Where Bedrock has text that a guardrail checks before the model reads it. */
const GUARDED_TEXT = ['guardContent', 'text', 'text']
/** Fields of a message that are read on their own, or that no model sees. */
const ENVELOPE_KEYS = ['role', 'content', 'parts', 'type', 'id', 'status']

/** A field of something that may not be an object. */
export function field(value: unknown, key: string): unknown {
  return isRecord(value) ? value[key] : undefined
}

export function list(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : []
}

/** Each item with its path. A lone value counts as a list of one. */
export function items(value: unknown, path: JsonPath): [unknown, JsonPath][] {
  if (Array.isArray(value)) return value.map((item, index) => [item, [...path, index]])
  return value == null ? [] : [[value, path]]
}

/** The marker on a block, message or tool, in any format's spelling. */
export function markerOn(value: unknown): Marker | undefined {
  if (!isRecord(value)) return undefined
  let found = value.cache_control ?? value.prompt_cache_breakpoint ?? value.cachePoint
  for (const options of isRecord(value.providerOptions) ? Object.values(value.providerOptions) : []) {
    found ??= field(options, 'cacheControl') ?? field(options, 'promptCacheBreakpoint') ?? markerOn(options)
  }
  if (!isRecord(found)) return undefined
  return TTLS.includes(found.ttl) ? { ttl: found.ttl as Ttl } : {}
}

/** Every marker in a history, including those inside tool results. */
export function markersIn(value: unknown, found: Marker[] = []): Marker[] {
  if (Array.isArray(value)) {
    for (const item of value) markersIn(item, found)
  } else if (isRecord(value)) {
    const marker = markerOn(value)
    if (marker) found.push(marker)
    markersIn(value.content ?? value.output, found)
  }
  return found
}

export function markLast(entries: { marker?: Marker }[], marker: Marker | undefined): void {
  const last = entries.at(-1)
  if (last && marker) last.marker = marker
}

function without(value: Body, keys: readonly string[]): Body {
  return orderedObject(Object.entries(value).filter(([key, item]) => item != null && !keys.includes(key)))
}

/** Markers move from request to request without changing what the model reads. */
function unmarked(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(unmarked)
  if (!isRecord(value)) return value
  const copy = without(value, MARKER_KEYS)
  for (const key of ['content', 'output']) if (Array.isArray(copy[key])) copy[key] = unmarked(copy[key])
  return copy
}

function opaque(value: unknown, path: JsonPath): Block {
  return { text: JSON.stringify(unmarked(value)) ?? 'null', isText: false, path }
}

/** Reads a string, a block or a list of either. */
function readContent(content: unknown, path: JsonPath): Block[] {
  const blocks: Block[] = []
  for (const [block, at] of items(content, path)) {
    const text = field(block, 'text')
    const guarded = GUARDED_TEXT.reduce(field, block)
    if (typeof block === 'string') blocks.push({ text: block, isText: true, path: at })
    else if (typeof text === 'string' && TEXT_TYPES.includes(field(block, 'type'))) {
      blocks.push({ text, isText: true, path: [...at, 'text'] })
    } else if (typeof guarded === 'string') {
      blocks.push({ text: guarded, isText: true, path: [...at, ...GUARDED_TEXT] })
    } else if (!field(block, 'cachePoint')) blocks.push(opaque(block, at))
    // Bedrock's marker is a block of its own, and so falls to the block before it.
    markLast(blocks, markersIn(block)[0])
  }
  return blocks
}

function isMessage(value: unknown): value is Body {
  return isRecord(value) && ('role' in value || 'parts' in value)
}

function readMessage(message: unknown, path: JsonPath): Block[] {
  if (!isMessage(message)) return readContent(message, path)
  const key = 'parts' in message ? 'parts' : 'content'
  const blocks = readContent(message[key], [...path, key])
  const rest = without(message, [...ENVELOPE_KEYS, ...MARKER_KEYS])
  if (Object.keys(rest).length > 0) blocks.push(opaque(rest, path))
  markLast(blocks, markerOn(message))
  return blocks
}

/** Reads system text, given as content or as messages. */
export function readSystem(system: unknown, path: JsonPath): Captured['system'] {
  const blocks = list(system).some(isMessage)
    ? items(system, path).flatMap(([message, at]) => readMessage(message, at))
    : readMessage(system, path)
  const texts: Captured['system'] = []
  for (const { isText, ...block } of blocks) {
    if (isText) texts.push(block)
    else markLast(texts, block.marker)
  }
  return texts
}

export function isSystemMessage(message: unknown): boolean {
  return ['system', 'developer'].includes(field(message, 'role') as string)
}

/** Reads a list of messages. Leading system messages continue `system`; later ones are history. */
export function readMessages(
  value: unknown,
  path: JsonPath,
  system: Captured['system'],
): Omit<Captured, 'tools'> {
  const read: Omit<Captured, 'tools'> = { system, messages: [] }
  items(value, path).forEach(([message, at], index) => {
    if (read.messages.length === 0 && isSystemMessage(message)) {
      for (const block of readSystem(message, at)) system.push(block)
      return
    }
    const role =
      [field(message, 'role'), field(message, 'type')].find(name => typeof name === 'string') ?? 'user'
    const blocks = readMessage(message, at)
    if (blocks.length === 0) blocks.push(opaque([], at))
    for (const block of blocks) read.messages.push({ index, role, ...block })
  })
  return read
}

/** An entry that is no function tool is kept whole as a built-in one, so that a change to it still shows. */
export function readTools(entries: readonly [unknown, JsonPath][]): Captured['tools'] {
  const tools: Captured['tools'] = []
  for (const [entry, path] of entries) {
    if (!isRecord(entry)) continue
    const read = readToolEntry(entry)
    if (typeof read !== 'string') {
      const { parametersPath } = read
      tools.push({ ...read, path, ...(parametersPath && { parametersPath: [...path, ...parametersPath] }) })
    } else if (!entry.cachePoint) {
      const name =
        [entry.name, entry.type, ...Object.keys(entry)].find(name => typeof name === 'string') ?? ''
      tools.push({ tool: { name, parameters: without(entry, MARKER_KEYS) }, path, builtIn: true })
    }
    markLast(tools, markerOn(entry))
  }
  return tools
}

/** The content blocks of all of a body's `messages`. */
export function messageBlocks(body: Body): unknown[] {
  return list(body.messages).flatMap(message => list(field(message, 'content')))
}

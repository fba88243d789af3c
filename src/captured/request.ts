import type { Node } from 'jsonc-parser'
import type { BlockEnd, Rendered } from '../evaluate/rendered.js'
import type { PartName, Segment } from '../evaluate/segment.js'
import { GLOBAL } from '../program/scope.js'
import type { ProviderOptions } from '../providers/options.js'
import { overrideProvider } from '../providers/rules.js'
import type { CapturedRequest, Marker } from '../providers/types.js'
import type { JsonFile } from '../syntax/json-file.js'
import { formatPath, type JsonPath } from '../syntax/json.js'
import { placedToolSegments, stringSegment } from './json-segments.js'
import { sha256 } from './sha256.js'

/** A JSON string of encoded data, such as an image, which no model reads as text. */
const BASE64 = /"(?:data:[^",]{0,100},)?[A-Za-z0-9+/=]{1024}[A-Za-z0-9+/=]*"/g

/** A digest still shows a change, and does not count as a hundred thousand tokens. */
function digest(data: string): string {
  return `"<base64 ${sha256(data).slice(0, 16)}>"`
}

function messageSegments(json: JsonFile, messages: CapturedRequest['messages']): Segment[] {
  let block = 0
  return messages.map(({ index, role, text: whole, isText, path }, position) => {
    block = messages[position - 1]?.index === index ? block + 1 : 0
    const name = `message ${index}${block > 0 ? `, block ${block}` : ''}`
    // The role stands for the provider's own framing, so that a message that changed hands counts as changed.
    const lead = `${position > 0 ? '\n' : ''}${block === 0 ? `${role}: ` : ''}`
    const text = isText ? whole : whole.replace(BASE64, digest)
    const segment = {
      ...stringSegment(json, path, text, name),
      lead,
      changes: 'turn',
      prefix: 'turn',
    } as const
    if (isText) return segment
    const trace: Segment['trace'] = offset => {
      const found = json.trace(text, offset, inner => [...path, ...inner])
      return { at: found.at, path: formatPath(found.path) }
    }
    return { ...segment, trace }
  })
}

/** Numbers too large for a double, such as ids, as they were typed. Two that differ may read as one. */
function largeNumbers(json: JsonFile, node: Node, path: JsonPath, found: Map<string, string>): void {
  if (node.type === 'number' && Math.abs(node.value) > Number.MAX_SAFE_INTEGER)
    found.set(formatPath(path), json.text(node))
  node.children?.forEach((child, index) => {
    const [key, value] =
      node.type === 'object' ? [child.children![0]!.value, child.children![1]!] : [index, child]
    if (value.type !== 'string') largeNumbers(json, value, [...path, key], found)
  })
}

/** A request body as a rendered prompt, with its own blocks, markers and model. `chosen` wins over the last. */
export function compileRequest(json: JsonFile, request: CapturedRequest, chosen: ProviderOptions): Rendered {
  const { format, call, model, system, tools, messages, rest, continues } = request
  const ends = (part: PartName, items: readonly { marker?: Marker }[]): BlockEnd[] =>
    items.map(({ marker }, index) => ({ part, end: index + 1, marker }))
  const turns = messageSegments(json, messages)
  const numbers = new Map<string, string>()
  if (/\d{16}/.test(json.source.text)) largeNumbers(json, json.node(request.root), request.root, numbers)
  return {
    scope: GLOBAL,
    parts: {
      tools: placedToolSegments(json, tools),
      system: system.map(({ text, path }, index) => stringSegment(json, path, text, `system block ${index}`)),
      context: [],
      messages: turns,
    },
    tools: tools.filter(({ builtIn }) => !builtIn).map(({ tool }) => tool),
    options: overrideProvider({ provider: request.provider, model: model?.name }, chosen),
    standIns: [],
    request: {
      format,
      call,
      locate: path => json.keySpan([...request.root, ...path]),
      model: model && { name: model.name, at: json.span(model.path), path: formatPath(model.path) },
      blocks: [...ends('tools', tools), ...ends('system', system), ...ends('messages', messages)],
      rest: new Map(rest.map(({ path, value }) => [formatPath(path), JSON.stringify(value)])),
      numbers,
      continues,
      hasData: turns.some(({ text }, index) => text !== messages[index]!.text),
    },
  }
}

import type { BlockEnd, Compiled } from '../cache/compiled.js'
import type { PartName, Segment } from '../cache/segment.js'
import { formatPath } from '../core/json.js'
import type { ProviderOptions } from '../core/options.js'
import { GLOBAL } from '../core/scope.js'
import { formatProvider } from '../providers/formats.js'
import { overrideProvider } from '../providers/rules.js'
import type { CapturedRequest, Marker } from '../providers/types.js'
import type { JsonFile } from './json-file.js'
import { placedToolSegments, stringSegment } from './json-segments.js'

function messageSegments(json: JsonFile, messages: CapturedRequest['messages']): Segment[] {
  let block = 0
  return messages.map(({ index, role, text, isText, path }, position) => {
    block = messages[position - 1]?.index === index ? block + 1 : 0
    const name = `message ${index}${block > 0 ? `, block ${block}` : ''}`
    // The role stands for the provider's own framing, so that a message that changed hands counts as changed.
    const lead = `${position > 0 ? '\n' : ''}${block === 0 ? `${role}: ` : ''}`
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

/** A request body as a compiled prompt, with its own blocks, markers and model. `chosen` wins over the last. */
export function compileRequest(json: JsonFile, request: CapturedRequest, chosen: ProviderOptions): Compiled {
  const { format, model, system, tools, messages } = request
  const ends = (part: PartName, items: readonly { marker?: Marker }[]): BlockEnd[] =>
    items.map(({ marker }, index) => ({ part, end: index + 1, marker }))
  return {
    scope: GLOBAL,
    parts: {
      tools: placedToolSegments(json, tools),
      system: system.map(({ text, path }, index) => stringSegment(json, path, text, `system block ${index}`)),
      context: [],
      messages: messageSegments(json, messages),
    },
    tools: tools.filter(({ builtIn }) => !builtIn).map(({ tool }) => tool),
    options: overrideProvider(
      { provider: request.provider ?? formatProvider(format), model: model?.name },
      chosen,
    ),
    standIns: [],
    request: {
      format,
      model: model && { name: model.name, at: json.span(model.path), path: formatPath(model.path) },
      blocks: [...ends('tools', tools), ...ends('system', system), ...ends('messages', messages)],
    },
  }
}

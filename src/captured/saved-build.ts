import { toBlocks } from '../evaluate/blocks.js'
import { SEPARATOR } from '../evaluate/render.js'
import type { Rendered } from '../evaluate/rendered.js'
import { textOf, type Segment } from '../evaluate/segment.js'
import { faster, LIFETIMES, type Lifetime } from '../program/lifetime.js'
import { scopeName } from '../program/scope.js'
import type { ProviderOptions } from '../providers/options.js'
import { readToolEntry } from '../providers/tool-entry.js'
import type { ToolSchema } from '../providers/tool.js'
import { fail, warning, type Diagnostic } from '../syntax/diagnostic.js'
import type { JsonFile } from '../syntax/json-file.js'
import { isRecord, type JsonPath } from '../syntax/json.js'
import { placedToolSegments, stringSegment } from './json-segments.js'
import { secretPlaces, withSecrets, type SecretPlace } from './secret-places.js'
import { sha256 } from './sha256.js'

const FORMAT_VERSION = 1

interface SavedSection {
  name: string
  order: number
  file: string | null
  changes: Lifetime
  /** Only where something before it, which is off or empty just now, changes faster than the sections show. */
  prefixChanges?: Lifetime
  /** In UTF-8 bytes of `system`. */
  start: number
  end: number
}

/** `build --format json`. It holds no clock, version or absolute path. */
interface SavedBuild {
  formatVersion: typeof FORMAT_VERSION
  scope: string
  system: string
  context: string
  tools: readonly ToolSchema[]
  hash: string
  cacheKey: string
  sections: SavedSection[]
  secrets?: SecretPlace[]
}

export function toSavedBuild({ scope, parts, tools }: Rendered): SavedBuild {
  const system = textOf(parts.system)
  const [first] = toBlocks(parts.system, { markers: false })
  let end = 0
  let prefix: Lifetime = 'never'
  const sections = parts.system.map((segment): SavedSection => {
    const { name, lead, text, changes } = segment
    const start = end + lead.length
    end = start + Buffer.byteLength(text)
    const prefixChanges = segment.prefix === faster(prefix, changes) ? undefined : segment.prefix
    prefix = segment.prefix
    return { name, order: segment.order ?? 0, file: segment.file ?? null, changes, prefixChanges, start, end }
  })
  // No tool line holds a NUL, so the two parts cannot run into each other.
  const cacheKey = sha256(`${textOf(parts.tools)}\0${first?.changes === 'never' ? first.text : ''}`)
  const context = textOf(parts.context)
  return {
    formatVersion: FORMAT_VERSION,
    scope,
    system,
    context,
    tools,
    hash: sha256(system),
    cacheKey,
    sections,
    secrets: secretPlaces(parts),
  }
}

/** The saved sections as segments, or undefined if they do not fit the text, as after an edit by hand. */
function savedSegments(json: JsonFile, system: string, sections: unknown[]): Segment[] | undefined {
  const bytes = Buffer.from(system)
  const segments: Segment[] = []
  let offset = 0
  let prefix: Lifetime = 'never'
  for (const section of sections as SavedSection[]) {
    if (!isRecord(section) || typeof section.name !== 'string' || !LIFETIMES.includes(section.changes))
      return undefined
    const { name, changes, order, file, prefixChanges = changes, start, end } = section
    if (!Number.isInteger(start) || !Number.isInteger(end) || !LIFETIMES.includes(prefixChanges))
      return undefined
    const lead = segments.length > 0 ? SEPARATOR : ''
    const text = bytes.subarray(start, end).toString()
    if (!system.startsWith(lead + text, offset)) return undefined
    const base = offset + lead.length
    offset = base + text.length
    prefix = faster(prefix, prefixChanges)
    const trace: Segment['trace'] = within => ({ at: json.spanInString(['system'], base + within) })
    segments.push({ name, lead, text, changes, prefix, order, file: file ?? undefined, trace })
  }
  return offset === system.length ? segments : undefined
}

export function readSavedBuild(json: JsonFile, options: ProviderOptions, problems: Diagnostic[]): Rendered {
  const saved = json.value as Record<string, unknown>
  const reject = (path: JsonPath, message: string): never => fail('invalid-build', message, json.span(path))
  if (saved.formatVersion !== FORMAT_VERSION) {
    reject(
      ['formatVersion'],
      `This version of dsh-prompt reads saved builds of format ${FORMAT_VERSION}. Upgrade it.`,
    )
  }
  const again = 'Build it again with --format json.'
  const text = (key: string): string =>
    typeof saved[key] === 'string'
      ? saved[key]
      : reject([key], `This saved build has no "${key}" text. ${again}`)
  const list = (key: string): unknown[] =>
    Array.isArray(saved[key]) ? saved[key] : reject([key], `This saved build has no "${key}" list. ${again}`)
  const whole = (key: string): Segment[] => (text(key) ? [stringSegment(json, [key], text(key), key)] : [])

  const tools = list('tools').map((entry, index) => {
    const path = ['tools', index]
    const read = readToolEntry(entry)
    return typeof read === 'string'
      ? reject(path, read)
      : { tool: read.tool, path, parametersPath: [...path, 'parameters'] }
  })
  const sections = savedSegments(json, text('system'), list('sections'))
  if (!sections) {
    const message = `These do not fit the "system" text, which is taken as one section that never changes. ${again}`
    problems.push(warning('invalid-build', message, json.keySpan(['sections'])))
  }
  // After an edit by hand, no offset can be trusted.
  const secrets = sha256(text('system')) === saved.hash ? saved.secrets : undefined
  const system = withSecrets(sections ?? whole('system'), 'system', secrets)
  const context = withSecrets(whole('context'), 'context', secrets)
  return {
    scope: scopeName(text('scope'), undefined, json.span(['scope'])),
    parts: { tools: placedToolSegments(json, tools), system, context, messages: [] },
    tools: tools.map(({ tool }) => tool),
    options,
    standIns: [],
  }
}

import type { Node } from 'jsonc-parser'
import { MCP_METADATA, readToolEntry, TOOL_WRAPPERS } from '../providers/tool-entry.js'
import { toolLine, type ToolSchema } from '../providers/tool.js'
import type { ReadTool } from '../providers/types.js'
import { attempt, fail, warning, type Diagnostic } from '../syntax/diagnostic.js'
import { JsonFile, placeInCompact } from '../syntax/json-file.js'
import { formatPath, isRecord, type JsonPath } from '../syntax/json.js'
import { LIMITS, MOST_FAULTS } from '../syntax/limits.js'
import { memo, memoByText } from '../syntax/memo.js'
import type { Source, Span } from '../syntax/source.js'
import { nearest } from '../syntax/suggest.js'
import { GLOBAL, scopeName } from './scope.js'
import type { Tool, ToolOrigin } from './tool.js'

interface ToolsFile {
  /** Undefined when the file does not say. */
  scope?: string[]
  scopeAt: Span
  tools: { tool: ToolSchema; origin: ToolOrigin }[]
}

/** A tool entry in a JSON file. `parametersPath` leads from the file's root. */
export interface PlacedTool extends ReadTool {
  path: JsonPath
}

/** The path of the object that holds the fields of the entry at `path`. */
function fieldsAt(json: JsonFile, path: JsonPath): JsonPath {
  const wrapper = TOOL_WRAPPERS.find(key => json.node([...path, key]) !== json.node(path))
  return wrapper ? [...path, wrapper] : path
}

/** The place in the file of an offset in the tool's line of compact JSON, whatever the entry's spelling. */
export function traceTool(
  json: JsonFile,
  { tool, extra, path, parametersPath }: PlacedTool,
  offset: number,
): { at: Span; path: JsonPath } {
  return json.trace(toolLine(tool, extra), offset, inner =>
    inner[0] === 'parameters' && parametersPath
      ? [...parametersPath, ...inner.slice(1)]
      : [...fieldsAt(json, path), ...inner],
  )
}

const jsonOf = memo((source: Source) => new JsonFile(source))

/** The place in its file of an offset in a tool's line of compact JSON. A tools file is parsed again, once, if asked. */
export function spanInTool({ schema, origin }: Tool, offset: number): Span | undefined {
  if (!origin || offset === 0) return origin?.at
  const { at, path, places } = origin
  if (path) return traceTool(jsonOf(at.source), { tool: schema, ...origin, path }, offset).at
  return places![formatPath(placeInCompact(toolLine(schema), offset).path)] ?? at
}

/** JavaScript, and so every SDK in it, holds numbers as doubles. */
function noteRounding(json: JsonFile, node: Node, problems: Diagnostic[]): void {
  for (const child of node.children ?? []) noteRounding(json, child, problems)
  if (
    node.type !== 'number' ||
    problems.length >= MOST_FAULTS ||
    Math.abs(node.value) <= Number.MAX_SAFE_INTEGER
  )
    return
  const [typed, sent] = [json.text(node), JSON.stringify(node.value)]
  if (typed === sent || (/[.e]/i.test(typed) && Number.isFinite(node.value))) return
  const message = `This number is too large to keep exactly, and goes out as ${sent}. Write that, or a smaller one.`
  problems.push(warning('number-rounded', message, json.spanOf(node)))
}

/** Keys that would hold a tool back, were they read. */
const RESTRICTIONS = 'scope when unless requires if condition enabled disabled onlyTools hideTools'.split(' ')
const nearRestriction = memoByText(key => nearest(key, RESTRICTIONS, 1))

/** Throws for a key of the object at `path` that is, or is one slip from, a restriction. */
function refuseRestrictions(json: JsonFile, path: JsonPath, keys: readonly string[]): void {
  for (const key of keys) {
    const likely = key === 'id' ? undefined : nearRestriction(key)
    if (!likely) continue
    const message =
      likely !== 'scope'
        ? `A tools file takes no "${key}", so every agent in its scope would get the tool. Use "scope", or "hideTools" in the settings.`
        : `"${key}" is not read here. Put these tools in a file of the form {"scope": …, "tools": […]}.`
    fail('invalid-tool', message, json.keySpan([...path, key]))
  }
}

/** The file's list of tools, and the path to it. An MCP listing may still be in its JSON-RPC reply. */
function findList(json: JsonFile): { entries: unknown[]; base: JsonPath } {
  let { value } = json
  const base: string[] = []
  while (isRecord(value) && base.at(-1) !== 'tools') {
    const holder = value
    refuseRestrictions(
      json,
      base,
      Object.keys(holder).filter(key => key !== 'scope' || base.length > 0),
    )
    const cursor = ['nextCursor', 'next_cursor'].find(key => holder[key])
    if (cursor) {
      const message = `This is one page of a longer MCP listing. Add the tools of the other pages, then remove "${cursor}".`
      fail('invalid-tool', message, json.keySpan([...base, cursor]))
    }
    if (holder.jsonrpc && holder.error)
      fail(
        'invalid-tool',
        'This reply holds an error, not tools. Ask the server again.',
        json.keySpan(['error']),
      )
    base.push(!('tools' in holder) && 'result' in holder ? 'result' : 'tools')
    value = holder[base.at(-1)!]
  }
  if (Array.isArray(value)) return { entries: value, base }
  return fail(
    'invalid-tool',
    'A tools file holds an array of tools, or {"scope": …, "tools": […]}.',
    json.span(base),
  )
}

function readScope(json: JsonFile, file: Record<string, unknown>): string[] | undefined {
  if (file.scope === undefined) return undefined
  const at = json.span(['scope'])
  const words = [file.scope ?? []].flat()
  if (!words.every(word => typeof word === 'string'))
    fail('invalid-tool', '"scope" is a name or a list of names.', at)
  const names = words.flatMap(word => word.split(',')).map(name => name.trim().normalize())
  return [...new Set(names.filter(name => name !== '').map(name => scopeName(name, GLOBAL, at)))]
}

export function readToolsFile(json: JsonFile, problems: Diagnostic[]): ToolsFile {
  const { value } = json
  const { entries, base } = findList(json)
  noteRounding(json, json.root, problems)
  const tools: ToolsFile['tools'] = []
  const unsent = new Set<string>()
  const most = problems.length + MOST_FAULTS
  entries.forEach((entry, index) =>
    attempt(problems, () => {
      if (problems.length - unsent.size >= most) return
      const path = [...base, index]
      const read = readToolEntry(entry)
      if (typeof read === 'string') fail('invalid-tool', read, json.span(path))
      refuseRestrictions(json, path, Object.keys({ ...(entry as object), ...read.extra }))
      for (const key of Object.keys(read.extra ?? {})) {
        if (MCP_METADATA.includes(key) || unsent.has(key) || unsent.size >= MOST_FAULTS / 2) continue
        unsent.add(key)
        const message = `A tool's "${key}" is not sent. Add it to the request in your code, or remove it here.`
        problems.push(warning('tool-field-left-out', message, json.keySpan([...path, key])))
      }
      const parametersPath = read.parametersPath && [...path, ...read.parametersPath]
      const origin = { at: json.span([...fieldsAt(json, path), 'name']), path, parametersPath }
      tools.push({ tool: read.tool, origin })
    }),
  )
  const scope = isRecord(value) ? readScope(json, value) : undefined
  const scopeAt = json.span(['scope'])
  if (Math.max(tools.length, 1) * (scope?.length ?? 1) > LIMITS.files) {
    fail(
      'limit-exceeded',
      'This file defines over 100,000 tools, counting each once for each scope.',
      scopeAt,
    )
  }
  return { scope, scopeAt, tools }
}

import { formatPath, isRecord, type JsonPath } from '../../syntax/json.js'
import { formatNumber } from '../../syntax/numbers.js'
import { isDeferred } from '../blocks.js'
import { markerOn, takesMarker } from '../markers.js'
import { field, items, list } from '../fields.js'
import type { Call, CallBlock } from '../types.js'
import type { Policy, Rejection } from './policy.js'
import type { CheckedTool } from './schemas.js'

export function* toolRejections(tools: readonly CheckedTool[], policy: Policy): Generator<Rejection> {
  const { duplicateTool, maxDescription, maxTools, maxDeferredTools } = policy
  const names = new Set<string>()
  const [loaded, deferred]: [number[], number[]] = [[], []]
  for (const [index, entry] of tools.entries()) {
    if (!entry) continue
    const { name, description = '', defer_loading } = entry.tool
    const shown = JSON.stringify(name)
    ;(defer_loading ? deferred : loaded).push(index)
    if (duplicateTool && names.has(name)) {
      const say: Rejection['say'] = rejects =>
        `This is a second tool named ${shown}, which ${rejects}. Rename or remove one.`
      yield { say, certainty: duplicateTool, tool: index, path: ['name'], cause: `two ${name}` }
    }
    names.add(name)
    const [most = Infinity, certainty] = maxDescription ?? []
    const length = description.length > most ? [...description].length : 0
    if (length > most) {
      const say: Rejection['say'] = rejects =>
        `The description of ${shown} has ${formatNumber(length)} characters, and ${rejects} over ${formatNumber(most)}. Move the rest to the system prompt.`
      yield { say, certainty: certainty!, tool: index, path: ['description'] }
    }
  }
  for (const [limit, places, what] of [
    [maxTools, loaded, 'tools'],
    [maxDeferredTools, deferred, 'deferred tools'],
  ] as const) {
    if (!limit || places.length <= limit[0]) continue
    const say: Rejection['say'] = rejects =>
      `There are ${formatNumber(places.length)} ${what}, and ${rejects} over ${formatNumber(limit[0])}${policy.maxToolsWhere ?? ''}. This is the first too many. Offer fewer at a time.`
    yield { say, certainty: limit[1], tool: places[limit[0]], path: [], cause: what }
  }
}

interface PlacedMarker {
  path: JsonPath
  ttl: string
  holder: unknown
}

const MARKER_FIELDS = ['cache_control', 'cachePoint', 'prompt_cache_breakpoint']

/** Every marker as it is written, in prefix order. A call's blocks keep only one each. */
function markersOf({ body, format }: Call): PlacedMarker[] {
  const found: PlacedMarker[] = []
  const note = (holder: unknown, path: JsonPath): void => {
    const key = MARKER_FIELDS.find(name => isRecord(field(holder, name)))
    if (key) found.push({ path: [...path, key], ttl: markerOn(holder)?.ttl ?? '5m', holder })
  }
  const visit = (value: unknown, path: JsonPath): void => {
    for (const [item, at] of items(value, path)) {
      if (!isRecord(item)) continue
      for (const key of ['content', 'output']) visit(item[key], [...at, key])
      if (format !== 'anthropic' || !('role' in item)) note(item, at)
    }
  }
  visit(field(body.toolConfig, 'tools'), ['toolConfig', 'tools'])
  for (const key of ['tools', 'system', 'messages', 'input']) visit(body[key], [key])
  note(body, [])
  return found
}

function* markerRejections(
  call: Call,
  { maxMarkers, anyMarker, markerOnMessage, markerOnRequest }: Policy,
): Generator<Rejection> {
  const markers = markersOf(call)
  const breakpoints = markers.filter(({ path }) => path.at(-1) === 'prompt_cache_breakpoint')
  const cure = 'Remove it: this model caches on its own.'
  if (anyMarker)
    for (const { path } of breakpoints)
      yield {
        say: rejects => `With this model, ${rejects} a cache marker. ${cure}`,
        certainty: anyMarker,
        path,
        cause: 'marker',
      }
  if (markerOnMessage && call.format === 'anthropic') {
    for (const [message, at] of items(call.body.messages, ['messages'])) {
      if (!markerOn(message)) continue
      const path = [...at, 'cache_control']
      const say: Rejection['say'] = rejects =>
        `${formatPath(path)} is on a message, where it is no marker, and ${rejects} it. Move it to the message's last content block.`
      yield { say, certainty: markerOnMessage, path, cause: 'on a message' }
    }
  }
  if (markerOnRequest && call.body.cache_control != null) {
    const say: Rejection['say'] = rejects =>
      `This marker is on the request itself, which ${rejects}. Move it to the last content block.`
    yield { say, certainty: markerOnRequest, path: ['cache_control'] }
  }
  if (!maxMarkers) return
  const [most, certainty] = maxMarkers
  if (markers.length > most) {
    const paths = markers.map(({ path }) => path)
    const places = paths.slice(0, 8).map(formatPath).join(', ') + (paths.length > 8 ? ' and more' : '')
    const say: Rejection['say'] = rejects =>
      `The request has ${paths.length} cache markers, and ${rejects} over ${most}: ${places}. Remove those of earlier messages.`
    yield { say, certainty, path: paths[most]!, related: paths.toSpliced(most, 1) }
  }
  const short = markers.findIndex(({ ttl }) => ttl === '5m')
  const long = short < 0 ? undefined : markers.slice(short).find(({ ttl }) => ttl === '1h')
  if (long) {
    const { path } = markers[short]!
    const say: Rejection['say'] = rejects =>
      `The 1h marker at ${formatPath(long.path)} follows the 5m one at ${formatPath(path)}, an order that ${rejects}. Give the earlier one "ttl": "1h" too.`
    yield { say, certainty, path: [...long.path, 'ttl'], related: [path] }
    return
  }
  const [last, whole] = [markers.at(-2), markers.at(-1)]
  const end = call.blocks.findLast(({ value }) => takesMarker(value))?.path.filter(step => step !== 'text')
  if (
    whole?.holder === call.body &&
    last &&
    last.ttl !== whole.ttl &&
    String(last.path.slice(0, -1)) === String(end)
  ) {
    const say: Rejection['say'] = rejects =>
      `The request's own marker lasts ${whole.ttl} and the last block's ${last.ttl}, which ${rejects}. Remove one of them.`
    yield { say, certainty, path: whole.path, related: [last.path] }
  }
}

function* deferredRejections({ blocks }: Call, { deferredTools: certainty }: Policy): Generator<Rejection> {
  const tools = blocks.filter(({ part }) => part === 'tools')
  if (!certainty || !tools.some(isDeferred)) return
  const named = (tool: CallBlock): string => JSON.stringify(field(tool.value, 'name'))
  const lastLoaded = tools.findLast(tool => !isDeferred(tool))
  if (!lastLoaded) {
    const say: Rejection['say'] = rejects =>
      `Every tool is deferred, which ${rejects}. Load the search tool at least.`
    yield { say, certainty, path: [...tools[0]!.path, 'defer_loading'] }
  }
  for (const tool of tools.filter(each => isDeferred(each) && markerOn(each.value))) {
    const cure =
      lastLoaded && field(lastLoaded.value, 'name')
        ? `Mark ${named(lastLoaded)} instead.`
        : 'Remove the marker.'
    const say: Rejection['say'] = rejects =>
      `The tool ${named(tool)} is deferred and has a cache marker, which ${rejects}. ${cure}`
    yield { say, certainty, path: [...tool.path, 'cache_control'] }
  }
}

function* blankRejections({ blocks }: Call, { blankText: certainty }: Policy): Generator<Rejection> {
  if (!certainty) return
  for (const { part, role, value, path } of blocks) {
    // A blank `system` string is no block.
    const applies = part === 'system' ? path.at(-1) === 'text' : role === 'user'
    if (!applies || typeof value !== 'string' || value.trim() !== '') continue
    const say: Rejection['say'] = rejects =>
      `The text at ${formatPath(path)} is blank, which ${rejects}. Leave it out.`
    yield { say, certainty, path, cause: 'blank' }
  }
}

function* cachedContentRejections(
  { body }: Call,
  { besideCachedContent: certainty }: Policy,
): Generator<Rejection> {
  const [holder, root] = isRecord(body.config) ? [body.config, ['config']] : [body, []]
  const keys = Object.keys(holder).filter(key => Object.keys(holder[key] ?? {}).length > 0)
  if (!certainty || !keys.some(key => /^cached_?content$/i.test(key))) return
  for (const key of keys.filter(each => /^(system_?instruction|tools|tool_?config)$/i.test(each))) {
    const say: Rejection['say'] = rejects =>
      `Beside "cachedContent", ${rejects} "${key}". Move it into the cached content.`
    yield { say, certainty, path: [...root, key], cause: 'cached content' }
  }
}

function* thinkingRejections(
  { body, model = '' }: Call,
  { lostReasoning, forcedTool }: Policy,
): Generator<Rejection> {
  const mode = field(body.thinking, 'type') ?? (body.reasoning_effort === 'none' ? 'disabled' : undefined)
  const thinks = mode ? mode === 'enabled' : /^deepseek-(v4|flash|pro|reasoner)/.test(model)
  if (!thinks || list(body.tools).length === 0) return
  if (forcedTool && (body.tool_choice === 'required' || field(body.tool_choice, 'function'))) {
    const say: Rejection['say'] = rejects =>
      `In thinking mode, ${rejects} a forced "tool_choice". Use "auto", or disable thinking.`
    yield { say, certainty: forcedTool, path: ['tool_choice'] }
  }
  if (!lostReasoning) return
  for (const [message, path] of items(body.messages, ['messages'])) {
    if (list(field(message, 'tool_calls')).length === 0 || field(message, 'reasoning_content') != null)
      continue
    const say: Rejection['say'] = rejects =>
      `${formatPath(path)} calls a tool without its "reasoning_content", which ${rejects} in thinking mode. Send it back as it came.`
    yield { say, certainty: lostReasoning, path, cause: 'reasoning' }
  }
}

/** The faults that only a whole request can have. */
export function* callRejections(call: Call, policy: Policy): Generator<Rejection> {
  for (const check of [
    markerRejections,
    deferredRejections,
    blankRejections,
    cachedContentRejections,
    thinkingRejections,
  ])
    yield* check(call, policy)
}

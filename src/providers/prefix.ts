// What a provider makes of a call before it looks in its cache: the blocks, their markers and the settings.
import { isRecord } from '../syntax/json.js'
import { TTL_MINUTES, type Behaviour } from './behaviour.js'
import { isDeferred, kindOf } from './blocks.js'
import { continuesHistory, sameJson } from './call.js'
import { field, fieldAt, list, textField } from './fields.js'
import type { CacheRules, Call, CallBlock, Ttl } from './types.js'

/** The place of a block at whose end a prefix is stored. */
export interface Write {
  at: number
  ttl?: Ttl
  minutes: number
}

export interface Prefix {
  /** In the order in which the provider reads them. */
  blocks: CallBlock[]
  /** Where among them the first reasoning stood that the provider took out. */
  stripped?: number
  settings: unknown[]
  writes: Write[]
  /** The places at which a stored prefix would be found. */
  looksAt: Set<number>
  /** It makes the model call a tool, which takes longer instructions. */
  forcesTool: boolean
  /** How long an automatic cache keeps it. */
  minutes: number
  /** The provider puts text into it that the body only names: earlier turns, a stored prefix, or a server's tools. */
  hidden?: 'history' | 'stored' | 'tools'
}

function ordered(call: Call, rules: CacheRules, behaviour: Behaviour): Pick<Prefix, 'blocks' | 'stripped'> {
  const parts: Record<'tools' | 'system', CallBlock[]> = { tools: [], system: [] }
  const all = call.blocks
  let at = 0
  for (; at < all.length && all[at]!.part !== 'messages'; at++) {
    const block = all[at]!
    if (isDeferred(block)) continue
    const isSystem = block.part === 'tools' && behaviour.systemTools?.test(textField(block.value, 'type'))
    if (isSystem) parts.system.push({ ...block, part: 'system' })
    else parts[block.part as 'tools' | 'system'].push(block)
  }
  const blocks = [...parts[rules.order[0]], ...parts[rules.order[1]]]
  const strips = behaviour.stripsThinking && field(call.body.reasoning, 'context') !== 'all_turns'
  // Text beside a tool's result, in the same message, starts a new turn too.
  const turn = strips ? all.findLastIndex(block => block.role === 'user' && kindOf(block) !== 'result') : -1
  const ignored = parts.tools.length === 0 && behaviour.readWithTools
  let stripped: number | undefined
  for (; at < all.length; at++) {
    if (ignored && field(all[at]!.value, ignored) !== undefined) continue
    if (at < turn && kindOf(all[at]!) === 'reasoning') stripped ??= blocks.length
    else blocks.push(all[at]!)
  }
  return { blocks, stripped }
}

function hasBlock(blocks: readonly CallBlock[], test: (value: unknown) => boolean): boolean {
  return blocks.some(({ value }) => isRecord(value) && (test(value) || list(value.content).some(test)))
}

function settingOf({ body, blocks }: Call, path: string): unknown {
  if (path === 'images')
    return hasBlock(blocks, value => /^image/.test(textField(value, 'type')) || !!field(value, 'image'))
  if (path === 'citations') return hasBlock(blocks, value => !!fieldAt(value, 'citations', 'enabled'))
  return fieldAt(body, ...path.split('.'))
}

/** The values of the behaviour's settings, in its order. One at its default is undefined. */
export function settingsOf(call: Call, { settings }: Behaviour): unknown[] {
  return Object.entries(settings).map(([path, rule]) => {
    const value = settingOf(call, path) ?? undefined
    const isIdle = value === 'auto' || sameJson(value, rule.default) || value !== (rule.only ?? value)
    return isIdle ? undefined : value
  })
}

/** A marker looks back over the positions before it. */
function lookBehind(
  blocks: readonly CallBlock[],
  behaviour: Behaviour,
  from: number,
  found: Set<number>,
): void {
  for (let at = from, left = behaviour.lookBack; at >= 0 && left > 0; at--) {
    found.add(at)
    const kind = kindOf(blocks[at]!)
    const isRun = (kind === 'call' || kind === 'result') && at > 0 && kindOf(blocks[at - 1]!) === kind
    if (!(isRun && behaviour.joinsToolRuns)) left--
  }
}

/** Where OpenAI may put a marker of its own, latest first: after a user message, a run of results, or the developer's. */
function messageEnds(blocks: readonly CallBlock[], most: number): number[] {
  const ends: number[] = []
  for (let at = blocks.length - 1; at >= 0 && blocks[at]!.part === 'messages' && ends.length < most; at--) {
    const [block, next] = [blocks[at]!, blocks[at + 1]]
    if (next?.index === block.index) continue
    if (kindOf(block) === 'result' ? !next || kindOf(next) !== 'result' : block.role === 'user') ends.push(at)
  }
  const developer = blocks.findLastIndex(({ part, path }) => part === 'system' && path[0] !== 'instructions')
  return developer < 0 ? ends : [...ends, developer]
}

function markersOf(
  call: Call,
  blocks: readonly CallBlock[],
  rules: CacheRules,
  behaviour: Behaviour,
): Pick<Prefix, 'writes' | 'looksAt'> {
  const options =
    call.body.prompt_cache_options ?? fieldAt(call.body, 'providerOptions', 'openai', 'promptCacheOptions')
  const usual = field(options, 'ttl') as Ttl | undefined
  const write = (at: number): Write => {
    const ttl = blocks[at]!.marker?.ttl ?? usual
    return { at, ttl, minutes: (ttl && TTL_MINUTES[ttl]) ?? behaviour.minutes! }
  }
  const marked: number[] = []
  for (let at = 0; at < blocks.length; at++) if (blocks[at]!.marker) marked.push(at)
  if (!rules.implicitMarker) {
    const looksAt = new Set<number>()
    for (const at of marked) lookBehind(blocks, behaviour, at, looksAt)
    return { writes: marked.map(write), looksAt }
  }
  const isExplicit = field(options, 'mode') === 'explicit'
  const ends = isExplicit ? [] : messageEnds(blocks, behaviour.lookBack)
  const own = call.open ? [] : ends.slice(0, 1)
  const written = new Set([...marked.slice(-rules.maxMarkers - Number(isExplicit)), ...own])
  return {
    writes: [...written].sort((a, b) => a - b).map(write),
    looksAt: new Set([...marked.slice(0, 2), ...marked.slice(-50), ...ends]),
  }
}

export function prefixOf(call: Call, rules: CacheRules, behaviour: Behaviour): Prefix {
  const { blocks, stripped } = ordered(call, rules, behaviour)
  const { body } = call
  const settings = settingsOf(call, behaviour)
  const { writes, looksAt } =
    behaviour.stores === 'markers'
      ? markersOf(call, blocks, rules, behaviour)
      : { writes: [], looksAt: new Set<number>() }
  const minutes = body.prompt_cache_retention === 'in_memory' ? 10 : (behaviour.minutes ?? Infinity)
  const hidden = body.cachedContent
    ? 'stored'
    : continuesHistory(call)
      ? 'history'
      : body.mcp_servers && writes.length > 0
        ? 'tools'
        : undefined
  const choice = body.tool_choice ?? field(body.toolConfig, 'toolChoice')
  const forcesTool =
    choice != null && !/^[^,]*"(auto|none)"|"type":"(auto|none)"/.test(JSON.stringify(choice))
  return { blocks, stripped, forcesTool, settings, writes, looksAt, minutes, hidden }
}

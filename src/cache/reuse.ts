// Asks the simulator about rendered prompts, which is how diff, watch, explain and lint reach it.
import { blockEnds, type BlockEnd, type Rendered } from '../evaluate/rendered.js'
import { piecesOf, textOf, type Segment } from '../evaluate/segment.js'
import { behaviourOf } from '../providers/behaviour.js'
import { framingOf } from '../providers/framing.js'
import { cacheRules, namedProvider } from '../providers/rules.js'
import type { CacheRules, Call, CallBlock } from '../providers/types.js'
import { memo } from '../syntax/memo.js'
import type { TokenCounter } from '../tokens/token-counter.js'
import { Simulator, type Encoded, type Limit, type Outcome, type Verdict } from './simulator.js'

/** What the provider reads of a prompt from its cache. Counts include its framing. */
export interface Reuse {
  verdict: Verdict
  /** The best estimate, and its range. */
  reusable: number
  atLeast: number
  atMost: number
  /** The tokens of the earlier prompt, of which `reusable` is a share. */
  earlier: number
  /** How many blocks follow those that the two share. */
  added: number
  /** Why no more is read, and for `parameter`, which. */
  why?: Limit
  parameter?: string
}

/** How prompts are measured. */
export interface Gauge {
  rules: CacheRules
  counter: TokenCounter
  /** A prompt's ids under the server's chat template, where there is one. */
  encode?: (rendered: Rendered) => Encoded | undefined
}

/** A folder for this provider is marked as its own settings say, which may be the very thing that changed. */
function ownBlocks(rendered: Rendered, rules: CacheRules): BlockEnd[] {
  const hasOwn = rendered.selection && namedProvider(rendered.options) === rules.provider
  return blockEnds(rendered, hasOwn ? cacheRules(rendered.options) : rules)
}

/** The names of the tools that stay out of the prefix until the model searches for them. */
export function deferredTools({ tools }: Rendered, { toolSearch }: CacheRules): Set<string> {
  return new Set(toolSearch ? tools.filter(tool => tool.defer_loading).map(tool => tool.name) : [])
}

/** A block's text, and the sections and separators that it was joined from. */
interface Joined {
  text: string
  pieces: readonly string[]
}

const joinsOf = memo<readonly Segment[], Map<string, Joined>>(() => new Map())

/** A version is compared several times in a watch, and is copied into one text only once. */
function join(segments: readonly Segment[], start: number, end: number): Joined {
  const [joins, key] = [joinsOf(segments), `${start} ${end}`]
  if (!joins.has(key)) {
    const pieces = piecesOf(segments.slice(start, end))
    joins.set(key, { text: pieces.join(''), pieces })
  }
  return joins.get(key)!
}

/** A block's text, or the start of one, in the pieces that the counter has already seen. */
function knownPieces(text: string, joined: readonly Joined[]): string[] {
  const pieces: string[] = []
  let left = text.length
  for (const piece of joined.findLast(block => block.text.slice(0, left) === text)?.pieces ?? [text]) {
    if (left <= 0) break
    pieces.push(piece.slice(0, left))
    left -= piece.length
  }
  return pieces
}

/** A prompt's tools, system text and context, as a request would carry them. Each path is a part and an end in it. */
function promptCall(rendered: Rendered, rules: CacheRules, joined: Joined[]): Call {
  const { parts } = rendered
  const ends = ownBlocks(rendered, rules)
  const blocks: CallBlock[] = []
  const add = (part: CallBlock['part'], end: number, value: string, marker?: BlockEnd['marker']): void => {
    const isMessage = part === 'messages'
    blocks.push({
      part,
      role: isMessage ? 'user' : '',
      index: isMessage ? 0 : -1,
      value,
      path: [part, end],
      marker,
    })
  }
  const deferred = deferredTools(rendered, rules)
  const toolMarkers = new Map(
    ends.flatMap(({ part, end, marker }) => (part === 'tools' ? [[end, marker]] : [])),
  )
  parts.tools.forEach(({ name, text }, index) => {
    const marker = toolMarkers.get(index + 1)
    if (!deferred.has(name)) add('tools', index + 1, text, marker)
    else if (marker && blocks.length > 0)
      Object.assign(blocks.at(-1)!, { marker, path: ['tools', index + 1] })
  })
  // Without markers, the system prompt goes out as one text.
  const cuts: readonly Pick<BlockEnd, 'end' | 'marker'>[] =
    behaviourOf(rules).stores === 'markers'
      ? ends.filter(({ part }) => part === 'system')
      : [{ end: parts.system.length }]
  cuts.forEach(({ end, marker }, index) => {
    joined.push(join(parts.system, cuts[index - 1]?.end ?? 0, end))
    if (end > 0) add('system', end, joined.at(-1)!.text, marker)
  })
  if (parts.context.length > 0) add('messages', parts.context.length, textOf(parts.context))
  return { format: 'ai-sdk', provider: rules.provider, body: {}, blocks, open: true }
}

/** Sends prompts to a cold cache, one after the other. Requests go as they are only if all are requests. */
export function simulate(prompts: readonly Rendered[], { rules, counter, encode }: Gauge): Outcome[] {
  const joined: Joined[] = []
  const simulator = new Simulator({
    count: text => counter.count(knownPieces(text, joined)),
    maxSize: Infinity,
  })
  const areRequests = prompts.every(({ request }) => request)
  return prompts.map(rendered => {
    const call = areRequests ? rendered.request!.call : promptCall(rendered, rules, joined)
    return simulator.send(call, rules, { encoded: encode?.(rendered) })
  })
}

/** The tokens that the provider counts up to each of a prompt's markers. */
export function markerCover(rendered: Rendered, { blocks, ends }: Outcome): (end: BlockEnd) => number {
  const tokens = new Map(blocks.flatMap(({ path, marker }, at) => (marker ? [[path.join(), ends[at]!]] : [])))
  const { request } = rendered
  const own = new Map(request?.blocks.map((end, at) => [end, request.call.blocks[at]!.path]))
  return end => tokens.get((own.get(end) ?? [end.part, end.end]).join()) ?? 0
}

/** A prompt's tools and system text, up to the first segment that changes. */
export function cutBefore(
  rendered: Rendered,
  rules: CacheRules,
  changes: (segment: Segment) => boolean,
): Rendered {
  const parts = { ...rendered.parts, context: [] }
  let isCut = false
  for (const part of rules.order) {
    const end: number = isCut ? 0 : parts[part].findIndex(changes)
    if ((isCut = end >= 0)) parts[part] = parts[part].slice(0, end)
  }
  return { ...rendered, parts }
}

/** The tokens that the provider counts up to a request's last marker or, without one, before its messages. */
export function prefixTokens(rendered: Rendered, gauge: Gauge): number {
  const [{ blocks, ends }] = simulate([rendered], gauge) as [Outcome]
  const marked = rendered.request ? blocks.findLastIndex(({ marker }) => marker) : -1
  return ends[marked >= 0 ? marked : blocks.findLastIndex(({ part }) => part !== 'messages')] ?? 0
}

export function toReuse([first, second]: readonly Outcome[], rules: CacheRules): Reuse {
  const { verdict, read, atLeast, atMost, why, parameter } = second!
  // Instructions that the provider puts before the first message are no part of a system prompt that was kept.
  const message = first!.blocks.findIndex(({ part }) => part === 'messages')
  const isBehind = read < first!.ends[message]! && first!.blocks.some(({ part }) => part === 'tools')
  const earlier = first!.total - (isBehind ? framingOf(rules).afterTools : 0)
  return {
    verdict,
    reusable: read,
    atLeast,
    atMost,
    earlier,
    added: second!.blocks.length - second!.sharedBlocks,
    why,
    parameter,
  }
}

/** Whether a request would carry the same markers, at the same places, for the two versions. */
export function sameMarkers(before: Rendered, after: Rendered, rules: CacheRules): boolean {
  const markers = (rendered: Rendered): string =>
    JSON.stringify(
      ownBlocks(rendered, rules).flatMap(({ part, end, marker }) =>
        marker ? [part, textOf(rendered.parts[part].slice(0, end)).length, marker] : [],
      ),
    )
  return markers(before) === markers(after)
}

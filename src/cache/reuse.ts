import { blockEnds, partOrder, type BlockEnd, type Rendered } from '../evaluate/rendered.js'
import { piecesOf, type PartName } from '../evaluate/segment.js'
import { cacheRules, namedProvider } from '../providers/rules.js'
import type { CacheRules } from '../providers/types.js'
import type { TokenCounter } from '../tokens/token-counter.js'

/** Where two versions stop being the same, in UTF-16 units of a part. */
export interface Divergence {
  part: PartName
  offset: number
}

export interface Reuse {
  /** The tokens that the provider's rule keeps. */
  reusable: number
  /** The rule is not public, so this is only the most that it could be. */
  upperBound: boolean
  /** Why nothing is reused although something is shared. */
  blocked?: 'below-minimum' | 'no-marker'
  /** A longer prefix that the earlier request cached, at a marker that the later one lacks. */
  alsoCached?: number
}

interface Boundary extends BlockEnd {
  offset: number
}

/** Each block's end as an offset in its part. Every tool is a block, as in a request. */
function boundaries(rendered: Rendered, rules: CacheRules): Boundary[] {
  const reached = { part: '', end: 0, offset: 0 }
  // A folder for this provider is marked as its own settings say, which may be the very thing that changed.
  const hasOwn = rendered.selection && namedProvider(rendered.options) === rules.provider
  return blockEnds(rendered, hasOwn ? cacheRules(rendered.options) : rules).flatMap(block => {
    if (reached.part !== block.part) Object.assign(reached, { part: block.part, end: 0, offset: 0 })
    const ends: Boundary[] = []
    while (reached.end < block.end) {
      const { lead, text } = rendered.parts[block.part][reached.end++]!
      reached.offset += lead.length + text.length
      const isLast = reached.end === block.end
      if (isLast) ends.push({ ...block, offset: reached.offset })
      else if (block.part === 'tools') ends.push({ part: 'tools', end: reached.end, offset: reached.offset })
    }
    return ends
  })
}

/** Whether a request would carry the same markers, at the same places, for the two versions. */
export function sameMarkers(before: Rendered, after: Rendered, rules: CacheRules): boolean {
  const markers = (rendered: Rendered): string =>
    JSON.stringify(
      boundaries(rendered, rules).flatMap(({ part, offset, marker }) =>
        marker ? [part, offset, marker] : [],
      ),
    )
  return markers(before) === markers(after)
}

/** The tokens of the parts before `part`, and of its first `end` segments. */
export function tokensUpTo(
  rendered: Rendered,
  { part, end }: BlockEnd,
  rules: CacheRules,
  counter: TokenCounter,
): number {
  const order = partOrder(rules)
  const earlier = order.slice(0, order.indexOf(part)).map(name => rendered.parts[name])
  return [...earlier, rendered.parts[part].slice(0, end)].reduce(
    (sum, each) => sum + counter.count(piecesOf(each)),
    0,
  )
}

export interface ReuseInput {
  before: Rendered
  after: Rendered
  /** Undefined when `after` starts with all of `before`. */
  divergence: Divergence | undefined
  shared: number
  rules: CacheRules
  counter: TokenCounter
}

/** Decided in bytes: a marker survives when both versions have it and every block up to it is identical. */
function markerReuse({ before, after, divergence, shared, rules, counter }: ReuseInput): Reuse {
  const order = partOrder(rules)
  const isShared = ({ part, offset }: Boundary): boolean =>
    !divergence ||
    (part === divergence.part
      ? offset <= divergence.offset
      : order.indexOf(part) < order.indexOf(divergence.part))
  const [old, now] = [boundaries(before, rules), boundaries(after, rules)]
  let inBoth: Boundary | undefined
  let inBefore: Boundary | undefined
  for (const [index, block] of old.entries()) {
    const other = now[index]
    if (other?.part !== block.part || other.offset !== block.offset || !isShared(block)) break
    // OpenAI also caches each request whole, at a marker of its own.
    const isImplicit = before.request && rules.implicitMarker && index === old.length - 1
    if (block.marker || isImplicit) inBefore = block
    if (block.marker && other.marker) inBoth = block
  }
  const covered = (block: Boundary | undefined): number => {
    const tokens = block ? Math.min(shared, tokensUpTo(before, block, rules, counter)) : 0
    return tokens < (rules.minTokens ?? 0) ? 0 : tokens
  }
  const reusable = covered(inBoth)
  const blocked = reusable > 0 || shared === 0 ? undefined : inBoth ? 'below-minimum' : 'no-marker'
  // A request looks for earlier entries only from its markers: its own, or one that the provider adds.
  const looks = rules.implicitMarker || now.some(({ marker }) => marker)
  const alsoCached = (before.request && looks && inBefore !== inBoth && covered(inBefore)) || undefined
  return { reusable, upperBound: false, blocked, alsoCached }
}

/** What the provider reuses of `after`, supposing that `before` is in its cache. */
export function reuseOf(input: ReuseInput): Reuse {
  const { shared, rules } = input
  if (rules.reuse.by === 'markers') return markerReuse(input)
  if (shared > 0 && shared < (rules.minTokens ?? 0))
    return { reusable: 0, upperBound: false, blocked: 'below-minimum' }
  if (rules.reuse.by === 'step') return { reusable: shared - (shared % rules.reuse.step), upperBound: false }
  return { reusable: shared, upperBound: true }
}

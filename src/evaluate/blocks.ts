import { isStable, type Lifetime } from '../program/lifetime.js'
import type { CacheRules, Marker } from '../providers/types.js'
import { textOf, type Segment } from './segment.js'

/** A run of system sections that change at one rate. */
export interface Block {
  readonly changes: Lifetime
  /** It opens with the separator, so that the blocks concatenate to the system prompt. */
  readonly text: string
  /** The index just past its last segment. */
  readonly end: number
  readonly marker?: Marker
}

function isBlank(segments: readonly Segment[]): boolean {
  return segments.every(segment => !/\S/.test(segment.text))
}

/**
 * Cuts the system prompt where it starts to change faster, and marks the blocks that outlast a turn.
 * Providers reject a blank block, so white space alone joins the next block or, at the end, the last one.
 */
export function toBlocks(segments: readonly Segment[], rules: Pick<CacheRules, 'markers' | 'ttl'>): Block[] {
  const runs: { changes: Lifetime; start: number; end: number }[] = []
  let start = 0
  // The first block holds all that many conversations share.
  const prefixes = segments.map(({ prefix }) => (isStable(prefix) ? 'never' : prefix))
  prefixes.forEach((prefix, index) => {
    const end = index + 1
    if (prefixes[end] === prefix) return
    const last = runs.at(-1)
    if (!isBlank(segments.slice(start, end))) {
      runs.push({ changes: prefix, start, end })
      start = end
    } else if (end === segments.length && last) last.end = end
  })
  return runs.map(({ changes, start, end }) => ({
    changes,
    text: textOf(segments.slice(start, end)),
    end,
    marker:
      !rules.markers || changes === 'turn' ? undefined : changes === 'never' ? lastingMarker(rules) : {},
  }))
}

function lastingMarker({ ttl }: Pick<CacheRules, 'ttl'>): Marker {
  return ttl ? { ttl } : {}
}

/** The marker for the last tool, where the provider takes one. */
export function toolMarker(rules: Pick<CacheRules, 'markers' | 'toolMarker' | 'ttl'>): Marker | undefined {
  return rules.markers && rules.toolMarker ? lastingMarker(rules) : undefined
}

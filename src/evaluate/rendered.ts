import type { Locate } from '../program/options.js'
import type { ProviderOptions } from '../providers/options.js'
import type { ToolSchema } from '../providers/tool.js'
import type { CacheRules, Call, Marker, RequestFormat } from '../providers/types.js'
import type { JsonPath } from '../syntax/json.js'
import type { Span } from '../syntax/source.js'
import { toBlocks, toolMarker } from './blocks.js'
import type { Draft } from './draft.js'
import type { PartName, Segment } from './segment.js'
import type { Selection } from './select.js'

/** Where a block of a request ends, and the marker on it. */
export interface BlockEnd {
  readonly part: PartName
  /** The index just past the block's last segment. */
  readonly end: number
  readonly marker?: Marker
}

/** One scope's finished prompt, whether from a folder, a saved build or a captured request. */
export interface Rendered {
  readonly scope: string
  readonly parts: Readonly<Record<PartName, readonly Segment[]>>
  readonly tools: readonly ToolSchema[]
  readonly options: ProviderOptions & { locate?: Locate }
  /** Present when it came from a program: what was chosen, and what of that went out. */
  readonly selection?: Selection & { draft: Required<Draft> }
  /** The variables in it for which an example, or else a placeholder, stands in. */
  readonly standIns: readonly { name: string; by: 'example' | 'placeholder' }[]
  /** Present for a captured request. */
  readonly request?: {
    format: RequestFormat
    call: Call
    /** The place of a field of the body. */
    locate(path: JsonPath): Span
    model?: { name: string; at: Span; path: string }
    blocks: readonly BlockEnd[]
    /** The JSON of all that is in none of the parts, and the digits of each number that they round, by path. */
    rest: ReadonlyMap<string, string>
    numbers: ReadonlyMap<string, string>
    /** The provider holds its earlier messages. */
    continues: boolean
    /** Digests stand for base64 data in its messages. */
    hasData: boolean
  }
}

/** The parts in the order in which the provider reads them. */
export function partOrder(rules: Pick<CacheRules, 'order'>): PartName[] {
  return [...rules.order, 'context', 'messages']
}

/** A captured request's own blocks, or else those that a request format would write, in prefix order. */
export function blockEnds({ parts, request }: Rendered, rules: CacheRules): BlockEnd[] {
  const ends: readonly BlockEnd[] = request?.blocks ?? [
    ...(parts.tools.length > 0
      ? [{ part: 'tools', end: parts.tools.length, marker: toolMarker(rules) } as const]
      : []),
    ...toBlocks(parts.system, rules).map(({ end, marker }) => ({ part: 'system', end, marker }) as const),
  ]
  return partOrder(rules).flatMap(part => ends.filter(each => each.part === part))
}

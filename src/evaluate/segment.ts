import type { Lifetime } from '../program/lifetime.js'
import type { Section } from '../program/section.js'
import { toolLine, type ToolSchema } from '../providers/tool.js'
import type { Span } from '../syntax/source.js'
import type { Dependence } from './filling.js'
import type { Stretch } from './writer.js'

export type { Stretch }
export type PartName = 'tools' | 'system' | 'context' | 'messages'

/** Where one character of output came from. */
export interface Trace {
  at?: Span
  variable?: string
  field?: string
  /** In a captured request, the JSON path. */
  path?: string
}

/** A section, a tool or a message block, as it goes to the provider. A part is its segments' leads and texts. */
export interface Segment {
  readonly name: string
  /** The separator that comes before the text. */
  readonly lead: string
  readonly text: string
  readonly changes: Lifetime
  /** How often anything in the part, up to this segment's end, changes. */
  readonly prefix: Lifetime
  /** A section's order, and its file relative to the folder. */
  readonly order?: number
  readonly file?: string
  /** For a section or context of a program. */
  readonly definition?: Section
  /** What the branches of it that were taken depend on. */
  readonly dependence?: Dependence
  /** Where values stand in the text; absent when that is not known. */
  stretches?(): Stretch[]
  /** `offset` may be the text's length, for a change just past its end. */
  trace(offset: number): Trace
}

export function piecesOf(segments: readonly Segment[]): string[] {
  const pieces: string[] = []
  for (const { lead, text } of segments) pieces.push(lead, text)
  return pieces
}

export function textOf(segments: readonly Segment[]): string {
  let whole = ''
  for (const { lead, text } of segments) whole += lead + text
  return whole
}

/** The segment that holds `offset` of a part's text, and the offset within it. A separator ends the one before. */
export function segmentAt(segments: readonly Segment[], offset: number): { index: number; within: number } {
  let start = 0
  for (const [index, { lead, text }] of segments.entries()) {
    start += lead.length
    const reach = text.length + (segments[index + 1]?.lead.length ?? Infinity)
    if (offset < start + reach) return { index, within: Math.min(offset - start, text.length) }
    start += text.length
  }
  return { index: 0, within: 0 }
}

export function toolSegment(
  { tool, extra }: { tool: ToolSchema; extra?: object },
  index: number,
  changes: Lifetime,
  trace: Segment['trace'],
): Segment {
  return {
    name: tool.name,
    lead: index > 0 ? '\n' : '',
    text: toolLine(tool, extra),
    changes,
    prefix: changes,
    trace,
  }
}

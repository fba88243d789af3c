import type { Diagnostic } from '../syntax/diagnostic.js'
import { spanIn, type Kind } from '../program/entry.js'
import type { Lifetime } from '../program/options.js'
import { provenanceOf } from './provenance.js'
import { contextHeaderOf, renderEach, SEPARATOR, type Filled } from './render.js'
import type { Span } from '../syntax/source.js'
import { toolLine, type ToolSchema } from '../providers/tool.js'
import type { PromptAssembly } from './types.js'
import type { Values } from '../program/variable.js'
import { sectionLifetimes } from './lifetime.js'

export type PartName = 'tools' | 'system' | 'context' | 'messages'

/** One stretch of a segment's text and where it came from: together they are the source map. */
export interface Stretch {
  /** Offsets in the segment's text. */
  readonly start: number
  readonly end: number
  /** Where literal text starts, or the reference that a value fills. */
  readonly at?: Span
  readonly variable?: string
}

/** Where one character of output came from. */
export interface Trace {
  at?: Span
  variable?: string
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
  /** For a section or context of a registry. */
  readonly section?: Filled
  /** Where values stand in the text; absent when that is not known. */
  stretches?(): Stretch[]
  /** `offset` may be the text's length, for a change just past its end. */
  trace(offset: number): Trace
}

const CONTEXT_HEADER = '(header)'

export function piecesOf(segments: readonly Segment[]): string[] {
  const pieces: string[] = []
  for (const { lead, text } of segments) pieces.push(lead, text)
  return pieces
}

export function textOf(segments: readonly Segment[]): string {
  return piecesOf(segments).join('')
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

class SectionSegment implements Segment {
  readonly name: string
  readonly text: string

  constructor(
    readonly section: Filled,
    readonly lead: string,
    readonly changes: Lifetime,
    readonly prefix: Lifetime,
    private readonly values: Values,
  ) {
    this.name = section.name
    this.text = section.text
  }

  get order(): number | undefined {
    return this.section.place?.order
  }

  get file(): string | undefined {
    return this.section.place?.entry.origin?.path
  }

  stretches(): Stretch[] {
    const { template, place } = this.section
    let end = 0
    return template.pieces.map(({ offset, text, variable }) => {
      const start = end
      end += (variable === undefined ? text : this.values[variable]!).length
      return { start, end, variable, at: spanIn(place?.entry, template, offset, text.length) }
    })
  }

  trace(offset: number): Trace {
    const stretches = this.stretches()
    const { start, end, at, variable } = stretches.find(stretch => offset < stretch.end) ?? stretches.at(-1)!
    if (variable !== undefined && offset < end) return { at, variable }
    return { at: at && { source: at.source, offset: at.offset + (variable ? at.length! : offset - start) } }
  }
}

/** An assembly's system prompt, or its context snapshot, with the empty sections left out. */
export function sectionSegments(assembly: PromptAssembly, kind: Kind, problems: Diagnostic[]): Segment[] {
  const rendered = renderEach(assembly, kind, problems)
  const lifetimes = sectionLifetimes(assembly, kind, rendered)
  const values = { ...assembly.variables }
  const segments: Segment[] = []
  const header = kind === 'context' && rendered.some(each => each.text) ? contextHeaderOf(assembly) : ''
  if (header) {
    const trace = (): Trace => ({ at: provenanceOf(assembly)?.plan.options.locate?.('contextHeader') })
    segments.push({ name: CONTEXT_HEADER, lead: '', text: header, changes: 'never', prefix: 'never', trace })
  }
  rendered.forEach((section, index) => {
    const { changes, prefix } = lifetimes[index]!
    if (section.text)
      segments.push(new SectionSegment(section, segments.length ? SEPARATOR : '', changes, prefix, values))
  })
  return segments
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

/** An assembly's tools, one line of compact JSON each. */
export function toolSegments(assembly: PromptAssembly): Segment[] {
  const provenance = provenanceOf(assembly)
  const origins = new Map(provenance?.tools.visible.map(entry => [entry.tool.name, entry.origin]))
  const changes = provenance && !provenance.plan.toolsVary ? 'never' : 'conversation'
  return assembly.tools.map((tool, index) =>
    toolSegment({ tool }, index, changes, offset => {
      const origin = origins.get(tool.name)
      return { at: offset === 0 ? origin?.at : origin?.trace(offset) }
    }),
  )
}

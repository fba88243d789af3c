import type { Lifetime } from '../program/options.js'
import type { Kind, Section } from '../program/section.js'
import type { ToolSchema } from '../providers/tool.js'
import type { Diagnostic } from '../syntax/diagnostic.js'
import type { Span } from '../syntax/source.js'
import type { Draft } from './draft.js'
import { fill, type Filling, type Stretch } from './fill.js'
import { sectionLifetimes, variableLifetime, type SectionLifetime } from './lifetime.js'
import { TOOL_SET } from './lineup.js'
import { contextHeaderOf, fillingOf, renderEach, SEPARATOR, type Filled } from './render.js'
import { toolSegment, type Segment, type Trace } from './segment.js'

/** Its source map is worked out only when asked for, by filling the template again. */
class SectionSegment implements Segment {
  readonly name: string
  readonly text: string
  readonly changes: Lifetime
  readonly prefix: Lifetime
  readonly definition?: Section
  readonly order?: number
  readonly file?: string

  constructor(
    private readonly filled: Filled,
    readonly lead: string,
    { changes, prefix }: SectionLifetime,
    private readonly filling: Filling,
  ) {
    this.name = filled.body.name
    this.text = filled.text
    this.changes = changes
    this.prefix = prefix
    this.definition = filled.place?.section
    this.order = filled.place?.order
    this.file = this.definition?.origin?.path
  }

  stretches(): Stretch[] {
    const map: Stretch[] = []
    fill(this.filled.body, this.filling, map)
    return map
  }

  trace(offset: number): Trace {
    const stretches = this.stretches()
    const { start, end, at, variable } = stretches.find(stretch => offset < stretch.end) ?? stretches.at(-1)!
    if (variable !== undefined && offset < end) return { at, variable }
    return { at: at && { source: at.source, offset: at.offset + (variable ? at.length! : offset - start) } }
  }
}

/** A draft's system prompt, or its context snapshot, with the empty sections left out. */
export function sectionSegments(
  draft: Draft,
  kind: Kind,
  problems: Diagnostic[],
  headerAt?: Span,
): Segment[] {
  const filled = renderEach(draft, kind, problems)
  const lifetimes = sectionLifetimes(draft, kind, filled)
  const filling = { ...fillingOf(draft, []), values: { ...draft.variables } }
  const segments: Segment[] = []
  const header = kind === 'context' && filled.some(each => each.text) ? contextHeaderOf(draft) : ''
  if (header) {
    const trace = (): Trace => ({ at: headerAt })
    segments.push({ name: '(header)', lead: '', text: header, changes: 'never', prefix: 'never', trace })
  }
  filled.forEach((each, index) => {
    if (each.text)
      segments.push(new SectionSegment(each, segments.length ? SEPARATOR : '', lifetimes[index]!, filling))
  })
  return segments
}

/** Tools as one line of compact JSON each. `locate` finds an offset of the tool at some index in its file. */
export function toolSegments(
  draft: Draft,
  tools: readonly ToolSchema[],
  locate?: (index: number, offset: number) => Span | undefined,
): Segment[] {
  const changes = variableLifetime(draft, TOOL_SET)
  return tools.map((tool, index) =>
    toolSegment({ tool }, index, changes, offset => ({ at: locate?.(index, offset) })),
  )
}

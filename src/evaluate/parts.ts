import type { Lifetime } from '../program/lifetime.js'
import type { Kind, Section } from '../program/section.js'
import type { ToolSchema } from '../providers/tool.js'
import type { Diagnostic } from '../syntax/diagnostic.js'
import type { Span } from '../syntax/source.js'
import type { Draft } from './draft.js'
import { writeBody } from './fill.js'
import { TOOL_SET, type Dependence, type Filling } from './filling.js'
import { sectionLifetimes, variableLifetime, type SectionLifetime } from './lifetime.js'
import { contextHeaderOf, fillingOf, renderEach, SEPARATOR, type Filled } from './render.js'
import { toolSegment, type Segment, type Trace } from './segment.js'
import type { Stretch } from './writer.js'

/** Where the character at `offset` came from. It may be just past the end. */
export function traceIn(stretches: readonly Stretch[], offset: number): Trace {
  const {
    start = 0,
    end = 0,
    at,
    variable,
    field,
  } = stretches.find(stretch => offset < stretch.end) ?? stretches.at(-1) ?? {}
  if (variable !== undefined && offset < end) return { at, variable, field }
  return { at: at && { source: at.source, offset: at.offset + (variable ? at.length! : offset - start) } }
}

/** Its source map is worked out only when asked for, by filling the template again. */
class SectionSegment implements Segment {
  readonly name: string
  readonly text: string
  readonly changes: Lifetime
  readonly prefix: Lifetime
  readonly definition?: Section
  readonly dependence?: Dependence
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
    this.dependence = filled.dependence
    this.order = filled.place?.order
    this.file = this.definition?.origin?.path
  }

  stretches(): Stretch[] {
    return writeBody(this.filled.body, { ...this.filling }, true).map!
  }

  trace(offset: number): Trace {
    return traceIn(this.stretches(), offset)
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
  const filling = Object.assign(fillingOf(draft, []), { values: { ...draft.variables } })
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

/** Tools as one line of compact JSON each. `trace` finds an offset of the tool at some index in its file. */
export function toolSegments(
  draft: Draft,
  tools: readonly ToolSchema[],
  trace: (index: number, offset: number) => Trace = () => ({}),
): Segment[] {
  const changes = variableLifetime(draft, TOOL_SET)
  return tools.map((tool, index) => toolSegment({ tool }, index, changes, offset => trace(index, offset)))
}

import type { Diagnostic } from '../syntax/diagnostic.js'
import type { Span } from '../syntax/source.js'
import { partialName } from '../syntax/tag.js'
import { parseTemplate } from '../syntax/template.js'
import type { Template } from '../syntax/tree.js'

/** Where a file's parts stand. */
export interface Origin {
  /** Relative to the folder. */
  readonly path: string
  readonly body: Span
  /** Where each character of the body stands after its start, if the file does not hold it as it is. */
  readonly offsets?: readonly number[]
  /** The value of each frontmatter key that is set. */
  readonly keys: Readonly<Partial<Record<string, Span>>>
}

/** A template with a name, and a place if it is from a file. */
export interface Body {
  readonly name: string
  readonly template: Template
  readonly origin?: Origin
}

export interface PartialBody extends Body {
  readonly kind: 'partial'
  readonly scope: string
  readonly interpolate: boolean
  /** Why its file cannot be used, which is reported only if something includes it. */
  readonly unreadable?: readonly Diagnostic[]
}

export type Partials = Readonly<Record<string, PartialBody>>

export function toPartial(
  path: string,
  text: string,
  scope: string,
  interpolate: boolean = true,
): PartialBody {
  return {
    kind: 'partial',
    name: partialName(path),
    scope,
    interpolate,
    template: parseTemplate(text, interpolate),
  }
}

export function partialNamed(partials: Partials, name: string): PartialBody | undefined {
  return Object.hasOwn(partials, name) ? partials[name] : undefined
}

/** Where a key of a file is set, or else the file's start. */
export function keySpan({ origin }: { origin?: Origin }, key: string): Span | undefined {
  return origin && (origin.keys[key] ?? { source: origin.body.source, offset: 0 })
}

/** The place in its file of an offset in a template. */
export function spanIn({ origin }: Body, offset: number, length?: number): Span | undefined {
  if (!origin) return undefined
  const { body, offsets } = origin
  const start = offsets?.[offset] ?? offset
  const last = length ? offsets?.[offset + length - 1] : undefined
  return {
    source: body.source,
    offset: body.offset + start,
    length: last === undefined ? length : last + 1 - start,
  }
}

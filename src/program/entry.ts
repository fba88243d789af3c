import { toTests, type Test } from './condition.js'
import { fail } from '../syntax/diagnostic.js'
import { bandOrder } from './order.js'
import type { Span } from '../syntax/source.js'
import { scanTemplate, type Template } from '../syntax/template.js'
import type { SectionInput } from '../evaluate/types.js'

export type Kind = 'section' | 'context'
export const DEFAULT_PRIORITY = 10

/** The frontmatter's keys, which are also fields of `section()`. */
export const SECTION_KEYS = [
  'name',
  'order',
  'scope',
  'complete',
  'kind',
  'interpolate',
  'when',
  'unless',
  'requires',
  'cacheable',
  'priority',
  'description',
  'lintIgnore',
] as const

/** Where a section file's parts stand. */
export interface Origin {
  /** Relative to the folder. */
  readonly path: string
  readonly body: Span
  /** The value of each frontmatter key that is set. */
  readonly keys: Readonly<Partial<Record<keyof SectionInput, Span>>>
  /** Kept here so that one scan serves every scope and every reload of an unchanged file. */
  template?: Template
}

/** A registered section or context, checked and with its defaults filled in. */
export interface Entry {
  readonly name: string
  readonly kind: Kind
  readonly scope: string
  readonly text: SectionInput['text']
  readonly order: number | undefined
  readonly complete: boolean
  readonly interpolate: boolean
  readonly when: readonly Test[]
  readonly unless: readonly Test[]
  readonly requires: readonly string[]
  readonly cacheable: boolean
  readonly priority: number
  readonly lintIgnore: readonly string[]
  readonly origin: Origin | undefined
  template: Template | undefined
}

/** Where a key of the section's file is set, or else the file's start. */
export function keySpan({ origin }: { origin?: Origin }, key: keyof SectionInput): Span | undefined {
  return origin && (origin.keys[key] ?? { source: origin.body.source, offset: 0 })
}

export function toEntry(input: SectionInput, scope: string): Entry {
  const { name, text, kind = 'section', priority = DEFAULT_PRIORITY, complete = false } = input
  const reject = (key: keyof SectionInput, message: string, code = 'invalid-section'): never =>
    fail(code, `Section "${name}": ${message}`, keySpan(input, key))

  const order = typeof input.order === 'string' ? bandOrder(input.order) : input.order
  if (typeof name !== 'string' || name === '') fail('invalid-section', 'A section needs a name.')
  if (typeof text !== 'string' && typeof text !== 'function')
    reject('text', '"text" must be a string or a function.')
  if (order !== undefined && !Number.isFinite(order))
    reject('order', '"order" must be a finite number.', 'invalid-order')
  if (!Number.isFinite(priority)) reject('priority', '"priority" must be a finite number.')
  for (const key of ['complete', 'interpolate', 'cacheable'] as const)
    if (typeof (input[key] ?? false) !== 'boolean') reject(key, `"${key}" must be true or false.`)
  if (kind !== 'section' && kind !== 'context') reject('kind', '"kind" must be "section" or "context".')
  if (complete && kind === 'context')
    reject('complete', 'a context cannot be "complete". Remove one of the two keys.')

  return {
    name,
    kind,
    scope,
    text,
    order,
    complete,
    interpolate: input.interpolate ?? true,
    when: toTests(input.when, keySpan(input, 'when')),
    unless: toTests(input.unless, keySpan(input, 'unless')),
    requires: typeof input.requires === 'string' ? [input.requires] : [...(input.requires ?? [])],
    cacheable: input.cacheable ?? true,
    priority,
    lintIgnore: input.lintIgnore ?? [],
    origin: input.origin,
    template: undefined,
  }
}

/** The scan of `text`, which is reused for as long as the entry's text stays the same. */
export function templateOf(entry: Entry, text: string, interpolate: boolean = entry.interpolate): Template {
  const holder = entry.origin && text === entry.text ? entry.origin : entry
  const kept = holder.template
  if (kept?.text === text && kept.interpolate === interpolate) return kept
  return (holder.template = scanTemplate(text, interpolate))
}

/** The place in the entry's file of an offset in `template`, unless its text came from elsewhere. */
export function spanIn(
  entry: Entry | undefined,
  template: Template,
  offset: number,
  length?: number,
): Span | undefined {
  if (!entry?.origin || template.text !== entry.text) return undefined
  return { source: entry.origin.body.source, offset: entry.origin.body.offset + offset, length }
}

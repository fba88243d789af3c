import { fail } from '../syntax/diagnostic.js'
import { parseTemplate } from '../syntax/template.js'
import { keySpan, type Body, type Origin } from './body.js'
import { toSwitches, type ConditionFields, type Switch } from './condition.js'
import { bandOrder, type Band } from './order.js'
import { scopesBelow } from './scope.js'

export const KINDS = ['section', 'context'] as const
export type Kind = (typeof KINDS)[number]
export const DEFAULT_PRIORITY = 10

/** The frontmatter's keys, which are also fields of `section()`. */
export interface SectionFields extends ConditionFields {
  /** Unique in its scope and kind. The same name in a nearer scope shadows it. */
  name: string
  /** Ascending, ties by name. Default: that of the section it shadows, else 0. */
  order?: number | Band
  /** Below the scope that it is registered through. */
  scope?: string | readonly string[]
  /** This section is the whole system prompt. */
  complete?: boolean
  /** `context` puts it in the runtime-context snapshot, outside the system prompt. */
  kind?: Kind
  /** `false` makes the text literal. */
  interpolate?: boolean
  /** `false` treats it as changing every turn. */
  cacheable?: boolean
  /** Below the default of 10, it may be dropped to meet a budget. */
  priority?: number
  description?: string
  lintIgnore?: readonly string[]
}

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

/** A section or a context, checked and with its defaults filled in. */
export interface Section extends Body {
  readonly kind: Kind
  readonly scope: string
  readonly order?: number
  /** The order's name, if it was given as one. */
  readonly band?: Band
  readonly complete: boolean
  readonly interpolate: boolean
  readonly switches: readonly Switch[]
  readonly cacheable: boolean
  readonly priority: number
  readonly lintIgnore: readonly string[]
  /** A function gives its text at each assembly, so `template` is empty. */
  readonly computed: boolean
}

/** One section for each scope that the input names below `parent`. */
export function toSections(
  input: SectionFields & { text: unknown; origin?: Origin },
  parent: string,
): Section[] {
  const { name, text, kind = 'section', priority = DEFAULT_PRIORITY, complete = false, origin } = input
  const reject = (key: keyof SectionFields, message: string, code = 'invalid-section'): never =>
    fail(code, `Section "${name}": ${message}`, keySpan(input, key))

  const band = typeof input.order === 'string' ? input.order : undefined
  const order = band === undefined ? (input.order as number | undefined) : bandOrder(band)
  if (typeof name !== 'string' || name === '') fail('invalid-section', 'A section needs a name.')
  if (typeof text !== 'string' && typeof text !== 'function')
    reject('name', '"text" must be a string or a function.')
  if (order !== undefined && !Number.isFinite(order))
    reject('order', '"order" must be a finite number.', 'invalid-order')
  if (!Number.isFinite(priority)) reject('priority', '"priority" must be a finite number.')
  for (const key of ['complete', 'interpolate', 'cacheable'] as const)
    if (typeof (input[key] ?? false) !== 'boolean') reject(key, `"${key}" must be true or false.`)
  if (!KINDS.includes(kind)) reject('kind', '"kind" must be "section" or "context".')
  if (complete && kind === 'context')
    reject('complete', 'a context cannot be "complete". Remove one of the two keys.')

  const interpolate = input.interpolate ?? true
  const switches = toSwitches(input)
  const template = parseTemplate(typeof text === 'string' ? text : '', interpolate)
  return scopesBelow(parent, input.scope, origin?.keys.scope).map(scope => ({
    name,
    kind,
    scope,
    template,
    order,
    band,
    complete,
    interpolate,
    switches,
    cacheable: input.cacheable ?? true,
    priority,
    lintIgnore: input.lintIgnore ?? [],
    computed: typeof text === 'function',
    origin,
  }))
}

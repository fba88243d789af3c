import type { Body } from '../program/body.js'
import type { Kind } from '../program/section.js'
import type { ToolSchema } from '../providers/tool.js'
import { memo } from '../syntax/memo.js'
import { parseTemplate } from '../syntax/template.js'
import { lineUp, type Lineup } from './lineup.js'
import type { Environment } from './view.js'

/** How a draft came about: what rendering it, and its lifetimes, depend on beyond its own fields. */
export interface Basis {
  readonly environment: Environment
  readonly lineups: Readonly<Record<Kind, Lineup>>
  /** The values that the caller gave. */
  readonly given: readonly string[]
  /** The names of the visible tools, and of all that exist. */
  readonly tools: readonly string[]
  readonly knownTools: readonly string[]
  /** What the tools and their descriptions depend on. */
  readonly toolDependence: readonly (readonly [name: string, isWritten: boolean])[]
  readonly lenient: boolean
}

/** For a draft that someone made by hand. */
const NO_BASIS: Basis = {
  environment: { scope: 'global', options: {}, variables: {}, partials: {}, knownTools: [] },
  lineups: { section: lineUp([], Boolean), context: lineUp([], Boolean) },
  given: [],
  tools: [],
  knownTools: [],
  toolDependence: [['', true]],
  lenient: false,
}

type Convert = <T extends Body & { interpolate: boolean }>(body: T) => T

function mapValues<T>(
  record: Readonly<Record<string, T>>,
  change: (value: T, key: string) => T,
): Record<string, T> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]))
}

function withBodies(basis: Basis, convert: Convert, variables = basis.environment.variables): Basis {
  const lineups = mapValues(basis.lineups, lineup => ({
    ...lineup,
    places: lineup.places.map(place => ({ ...place, section: convert({ ...place.section, switches: [] }) })),
  }))
  const partials = mapValues(basis.environment.partials, convert)
  return {
    ...basis,
    environment: { ...basis.environment, variables, partials },
    lineups: lineups as Basis['lineups'],
  }
}

/** Leaves out trees, the files' own text, and values that the draft does not show. */
function toJson(basis: Basis): string {
  const variables = mapValues(basis.environment.variables, (facts, name) =>
    basis.given.includes(name) ? { ...facts, own: undefined } : facts,
  )
  return JSON.stringify(
    withBodies(
      basis,
      body => ({ ...body, origin: undefined, template: { text: body.template.text } }),
      variables,
    ),
  )
}

const fromJson = memo(({ json }: { json: string }) =>
  withBodies(JSON.parse(json), body => ({
    ...body,
    template: parseTemplate(body.template.text, body.interpolate),
  })),
)

/** A basis as an assembly carries it: one text that any copy keeps, and through which nothing shared can be changed. */
export class CarriedBasis {
  declare readonly json: string
  readonly #basis: Basis
  #tools: ToolSchema[] | (() => ToolSchema[])

  /** The text is worked out only if something copies it. */
  static readonly #json: PropertyDescriptor & ThisType<CarriedBasis> = {
    enumerable: true,
    get() {
      return toJson(this.#basis)
    },
    set() {},
  }

  /** Copying the tools is much of a draft's cost, and rendering seldom looks at them. All drafts share one accessor. */
  static readonly lazyTools: PropertyDescriptor & ThisType<{ basis: CarriedBasis }> = {
    enumerable: true,
    configurable: true,
    get() {
      const { basis } = this
      return typeof basis.#tools === 'function' ? (basis.#tools = basis.#tools()) : basis.#tools
    },
    set(replacement: ToolSchema[]) {
      this.basis.#tools = replacement
    },
  }

  constructor(basis: Basis, tools: () => ToolSchema[]) {
    this.#tools = tools
    this.#basis = basis
    Object.defineProperty(this, 'json', CarriedBasis.#json)
  }

  static open(carried: { json: string } | undefined): Basis {
    return !carried ? NO_BASIS : #basis in carried ? carried.#basis : fromJson(carried)
  }
}

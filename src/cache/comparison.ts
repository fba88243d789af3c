import { partOrder, type BlockEnd, type Rendered } from '../evaluate/rendered.js'
import type { PartName, Segment } from '../evaluate/segment.js'
import { behaviourOf } from '../providers/behaviour.js'
import { sameJson } from '../providers/call.js'
import { settingsOf } from '../providers/prefix.js'
import { findPrefixBreak, type PrefixBreak } from './prefix-break.js'
import { sameMarkers, type Gauge } from './reuse.js'
import { segmentChanges, type SegmentChange } from './segment-changes.js'

/** One scope in two versions. A scope that is new, or gone, lacks one. */
export interface Pair {
  scope: string
  before?: Rendered
  after?: Rendered
}

export interface ScopeComparison extends Pair, PrefixBreak {
  /** Whether what goes to the provider differs under the given values. */
  changed: boolean
  changes: SegmentChange[]
  /** The settings that the provider's cache keys on, and in which two requests differ. */
  settings: string[]
  /** The paths at which two requests differ outside the parts, with an effect on the cache that is not known. */
  unassessed: string[]
}

export interface Yardstick extends Gauge {
  /** The two system prompts are cut into sections that do not correspond, as a folder's and a text file's. */
  byText?: boolean
}

/** Where OpenAI holds the history, that is all of `input`, developer messages too. */
function isHistory(path: string = ''): boolean {
  return /^(request\.)?input/.test(path)
}

/** The two versions, reduced to the parts that both can have. */
function comparable({ before, after }: Pair): [Rendered, Rendered] {
  const blank = (other: Rendered): Rendered => ({
    ...other,
    selection: undefined,
    parts: { tools: [], system: [], context: [], messages: [] },
  })
  const both = [before ?? blank(after!), after ?? blank(before!)] as [Rendered, Rendered]
  const [old, now] = both.map(({ request }) => request)
  const continues = old?.continues || now?.continues
  if (!old === !now && !continues) return both
  // One format spells out what a tools file leaves unsaid.
  const lessDefault = (tool: Segment): Segment => ({
    ...tool,
    text: tool.text.replace(/,"strict":false}$/, '}'),
  })
  // A request's context is one of its messages, and nothing says which. One that continues lacks the history.
  return both.map(({ parts, request, ...rest }): Rendered => {
    const system = continues ? parts.system.filter(each => !isHistory(each.trace(0).path)) : parts.system
    const isKept = ({ part, end }: BlockEnd): boolean =>
      part === 'tools' || (part === 'system' && end <= system.length)
    return {
      ...rest,
      parts: { tools: parts.tools.map(lessDefault), system, context: [], messages: [] },
      request: request && {
        ...request,
        blocks: request.blocks.filter(isKept),
        call: {
          ...request.call,
          open: true,
          blocks: request.call.blocks.filter((_, at) => isKept(request.blocks[at]!)),
        },
      },
    }
  }) as [Rendered, Rendered]
}

function recutParts({ before, after }: Pair, byText: boolean | undefined): PartName[] {
  if (!before || !after) return []
  // A saved build keeps its context as one text.
  const context: PartName[] = before.selection && after.selection ? [] : ['context']
  return byText ? ['system', ...context] : context
}

export function comparePrefix(pair: Pair, yardstick: Yardstick): PrefixBreak {
  return findPrefixBreak(...comparable(pair), { ...yardstick, recut: recutParts(pair, yardstick.byText) })
}

/** What two requests differ in outside their parts. */
function otherFields(
  { request: old }: Rendered,
  { request: now }: Rendered,
  { rules }: Gauge,
): Pick<ScopeComparison, 'settings' | 'unassessed'> {
  if (!old || !now) return { settings: [], unassessed: [] }
  const paths = [...new Set([...old.rest.keys(), ...now.rest.keys()])].filter(
    path => !((old.continues || now.continues) && isHistory(path)),
  )
  const rounded = [...old.numbers].filter(([path, digits]) => {
    const other = now.numbers.get(path)
    return other !== digits && Number(other) === Number(digits)
  })
  const differing = [
    ...paths.filter(path => old.rest.get(path) !== now.rest.get(path)),
    ...rounded.map(([path]) => path),
  ]
  const behaviour = behaviourOf(rules)
  const keyed = Object.keys(behaviour.settings)
  const [was, is] = [settingsOf(old.call, behaviour), settingsOf(now.call, behaviour)]
  const holds = (path: string, key: string): boolean =>
    `${key}.`.startsWith(`${path.replace(/^request\./, '')}.`)
  return {
    settings: keyed.filter(
      (key, at) => !sameJson(was[at], is[at]) && differing.some(path => holds(path, key)),
    ),
    unassessed: differing.filter(path => !keyed.some(key => holds(path, key))),
  }
}

export function compareScope(pair: Pair, yardstick: Yardstick): ScopeComparison {
  const { rules, byText } = yardstick
  const [before, after] = comparable(pair)
  const recut = recutParts(pair, byText)
  const prefix = findPrefixBreak(before, after, { ...yardstick, recut })
  const { settings, unassessed } = otherFields(before, after, yardstick)
  // An agent moves its last marker on every turn, so only a folder's markers are part of its output.
  const isRemarked = (): boolean => !byText && !before.request && !sameMarkers(before, after, rules)
  const changes = segmentChanges(before, after, partOrder(rules), recut)
  // A deferred tool changes a folder's output, but not its prefix.
  const isRetooled = !after.request && changes.some(({ part }) => part === 'tools')
  return {
    ...pair,
    ...prefix,
    reuse:
      unassessed.length > 0 && prefix.reuse.verdict === 'hit'
        ? { ...prefix.reuse, verdict: 'possible', atLeast: 0 }
        : prefix.reuse,
    settings,
    unassessed,
    changed:
      !pair.before || !pair.after || !!prefix.change || settings.length > 0 || isRetooled || isRemarked(),
    changes,
  }
}

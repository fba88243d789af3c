import type { ScopeComparison } from '../../cache/comparison.js'
import type { TokenChange } from '../../cache/prefix-break.js'
import type { SegmentChange } from '../../cache/segment-changes.js'
import type { Offstage } from '../../cache/variants.js'
import type { Rendered } from '../../evaluate/rendered.js'
import type { Solution } from '../../evaluate/solve.js'
import type { Value } from '../../program/variable.js'
import type { CacheRules } from '../../providers/types.js'
import { unlessEmpty } from '../../providers/write.js'
import { isRecord } from '../../syntax/json.js'
import { plural } from '../../syntax/numbers.js'
import { mention, positionOf } from '../../syntax/source.js'
import { assumptions, nameList, standInsOf, tokenizerName, type Quote } from '../assumptions.js'
import type { Masks } from './masking.js'
import { reuseJson } from '../verdict.js'

export type ScopeReport = ScopeComparison & Offstage

/** Whether what a scope sends differs under any values, as far as can be told. */
export function isChanged({ changed, variants, unreached }: ScopeReport): boolean {
  return changed || variants.length + unreached.length > 0
}

/** `mode="plan"`, for each value that a search has set. */
export function describeSolution({ values, tools }: Solution): string {
  const shown = (value: Value): string =>
    Array.isArray(value) && value.length > 0 ? '[…]' : isRecord(value) ? '{…}' : JSON.stringify(value)
  return [
    ...Object.entries(values).map(([name, value]) => `${name}=${shown(value)}`),
    ...tools.map(name => `tool:${name}`),
  ].join(' and ')
}

/** Each scope, and after it each of its variants as if that were a scope too. */
export function casesOf(scopes: readonly ScopeReport[]): ScopeComparison[] {
  return scopes.flatMap(each => [
    each,
    ...each.variants.map(variant => ({
      ...variant,
      scope: `${each.scope} with ${describeSolution(variant)}`,
    })),
  ])
}

/** A scope's changes, and then those that only its variants show. */
function changesOf({ changes, variants }: ScopeReport): SegmentChange[] {
  return [
    ...changes,
    ...variants.flatMap(variant => variant.changes.map(change => ({ ...change, off: true as const }))),
  ]
}

/** All that the terminal, Markdown and JSON reports of a diff are drawn from. */
export interface ComparisonReport {
  /** What the two versions are called. */
  before: string
  after: string
  scopes: readonly ScopeReport[]
  rules: CacheRules
  masks: Masks
  /** Set when a git revision could not serve as BEFORE. */
  base?: 'absent' | 'broken'
}

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>()
  for (const item of items) {
    const key = keyOf(item)
    if (!groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return [...groups.values()]
}

/** Each change once, with the scopes that share it. */
export function sharedChanges(scopes: readonly ScopeReport[]): { change: SegmentChange; scopes: string[] }[] {
  const byName = new Map<string, { change: SegmentChange; scopes: string[] }[]>()
  const all: { change: SegmentChange; scopes: string[] }[] = []
  for (const each of scopes) {
    const { scope, before, after } = each
    for (const change of changesOf(each)) {
      // A new or vanished scope repeats all that it inherits, which is no news.
      const home = (change.after ?? change.before)!.definition?.scope
      if ((!before || !after) && home !== scope && (home !== undefined || scope !== 'global')) continue
      const key = [change.part, change.name, change.change].join('\0')
      const seen = byName.get(key) ?? byName.set(key, []).get(key)!
      const same = seen.find(
        other =>
          other.change.before?.text === change.before?.text &&
          other.change.after?.text === change.after?.text,
      )
      // A section that is on in one scope and off in another has one change.
      if (same && !change.off) same.change = change
      if (same) same.scopes = [...new Set([...same.scopes, scope])]
      else all.push(seen[seen.push({ change, scopes: [scope] }) - 1]!)
    }
  }
  return all
}

export function describeSubject({ part, name, off }: SegmentChange, quote: Quote): string {
  const noun = part === 'tools' ? 'tool ' : part === 'context' && name !== part ? 'context ' : ''
  return `${noun}${quote(name)}${off ? ' (off)' : ''}`
}

/** What happened at a break, as the words that follow its position. */
function describeCause(change: TokenChange, isRequest: boolean, quote: Quote): string {
  const { part, cause, variable, path } = change
  if (cause === 'model') return 'another model, which has a cache of its own'
  const name = quote(change.section!)
  const noun = part === 'tools' ? 'tool ' : isRequest ? '' : part === 'context' ? 'context ' : 'section '
  const subject = isRequest && part !== 'tools' && path ? quote(path) : noun + name
  const inside = part === 'tools' && isRequest && path ? `${subject} at ${quote(path)}` : subject
  const history = part === 'messages' ? 'the history was rewritten: ' : ''
  if (cause === 'variable')
    return `the value of ${quote(`{{${variable}${change.field ?? ''}}}`)}, in ${subject}`
  if (cause === 'whitespace') return `${history}white space only, in ${subject}`
  if (cause === 'key-order') return `${history}the same keys in another order, in ${inside}`
  if (cause === 'sliding-window')
    return `a sliding window: the oldest ${plural(change.shift!.messages, 'message')} went, and the rest moved up`
  if (cause === 'field-dropped') return `${history}the field ${subject} was removed`
  if (cause === 'field-added') return `${history}the field ${subject} was added`
  if (change.shift) {
    const { kind, count, messages } = change.shift
    const what = messages > 0 ? plural(messages, 'message') : plural(count, 'block')
    return `${history}${what} ${kind} at ${subject}`
  }
  const swap = `now comes before ${quote(change.displaced ?? '')}`
  if (cause === 'tool-order') return `the tools are in another order: ${name} ${swap}`
  if (cause === 'section-order') return `${history}${subject} ${swap}`
  if (change.side === 'before') return `${history}${subject} was removed`
  if (cause === 'section-added') return `${history}${subject} was added`
  return `${history}in ${inside}`
}

/** `file:line:column`. For something removed, that is its place in the earlier version. */
export function describePlace({ at }: TokenChange): string | undefined {
  if (!at) return undefined
  const { file, line, column } = positionOf(at)
  return `${file}:${line}:${column}`
}

/** Where a break comes from, and why. */
export function describeSource(
  { change, after }: ScopeComparison,
  { before }: ComparisonReport,
  quote: Quote,
): string {
  const place = describePlace(change!)
  const version = change!.side === 'before' && !place?.startsWith(before) ? ` (${quote(before)})` : ''
  return (place ? `${quote(place)}${version}, ` : '') + describeCause(change!, !!after!.request, quote)
}

/** What to say of a scope that has no break to show. */
export function describeUnbroken({ before, after, changed, changes, tokens }: ScopeComparison): string {
  if (!before) return `A new scope of ${plural(tokens.after, 'token')}.`
  if (!after) return `This scope is gone. It had ${plural(tokens.before, 'token')}.`
  if (changes.some(({ part }) => part === 'tools')) return 'No break: deferred tools are outside the prefix.'
  if (changed) return 'The text is the same, but its cache markers differ.'
  if (!before.request || !after.request) return 'No change in the output.'
  if (changes.length > 0) return 'The text is the same, but it is cut into other blocks.'
  if (before.request.continues || after.request.continues) return 'No break in the tools or the system text.'
  return after.parts.messages.length > before.parts.messages.length
    ? 'No break: the later request only adds turns at the end.'
    : 'No change in the tools, the system text or the messages.'
}

/** What to say when no scope has a break to show. */
export function describeUnchanged({ scopes }: ComparisonReport): string {
  return `No change in the output${scopes.some(isChanged) ? ' under the values that were tried' : ''}.`
}

function promptsOf(scopes: readonly ScopeComparison[]): Rendered[] {
  return scopes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat())
}

/** What the figures leave out, or only assume. */
export function notesOf({ scopes, rules }: ComparisonReport, quote: Quote): string[] {
  const paths = scopes.flatMap(({ unassessed }) => unassessed)
  const others = `The requests also differ in ${nameList(paths, quote)}, which may cause a miss too.`
  const unreached = scopes.flatMap(each => each.unreached).map(at => (at ? mention(at) : 'a tool'))
  const unknown = `No values were found that turn on the edits at ${nameList([...new Set(unreached)], quote)}, so they count as changes.`
  return [
    ...(paths.length > 0 ? [others] : []),
    ...(unreached.length > 0 ? [unknown] : []),
    ...assumptions(rules, promptsOf(scopes), quote),
  ]
}

function firstChangeJson(scope: ScopeComparison, masks: Masks): object | null {
  if (!scope.change) return null
  const { part, token, byte, section = null, at, variable = null, cause, path, side } = scope.change
  const [before, after] = masks.tokens(scope)
  const position = at ? positionOf(at) : { file: null, line: null, column: null }
  return {
    part,
    token,
    byte,
    before,
    after,
    section,
    ...position,
    variable,
    field: scope.change.field,
    cause,
    path,
    side: side === 'before' ? side : undefined,
  }
}

/** The `scopes` of `diff --format json` and of `watch --json`. */
export function scopesJson({ scopes, rules, masks }: ComparisonReport): object[] {
  const figures = (each: ScopeComparison): object => ({
    firstChange: firstChangeJson(each, masks),
    tokens: { tokenizer: tokenizerName(rules), exact: rules.tokenizerExact, ...each.tokens },
    cache: { provider: rules.provider, ...reuseJson(each.reuse), modelKnown: rules.modelKnown && undefined },
  })
  return scopes.map(each => {
    const { scope, unassessed, before, after, variants, unreached } = each
    const changes = groupBy(changesOf(each), ({ part, name, change }) => [part, name, change].join('\0')).map(
      ([first]) => first!,
    )
    const list = (parts: string[]): object[] =>
      changes
        .filter(({ part }) => parts.includes(part))
        .map(({ name, change, part, off }) => ({
          name,
          change,
          kind: part === 'context' ? part : undefined,
          off,
        }))
    const [tools, standIns] = [list(['tools']), standInsOf(promptsOf([each]))]
    return {
      scope,
      changed: isChanged(each),
      status: !before ? 'added' : !after ? 'removed' : undefined,
      sections: list(['system', 'context']),
      tools: tools.length > 0 ? tools : undefined,
      ...figures(each),
      variants: unlessEmpty(
        variants.map(variant => ({
          values: variant.values,
          tools: unlessEmpty([...variant.tools]),
          ...figures(variant),
        })),
      ),
      unreached: unlessEmpty(unreached.map(at => (at ? positionOf(at) : null))),
      unassessed: unassessed.length > 0 ? unassessed : undefined,
      standIns: standIns.length > 0 ? standIns : undefined,
    }
  })
}

// What every format of a comparison says.
import type { ScopeComparison } from '../../cache/comparison.js'
import type { TokenChange } from '../../cache/prefix-break.js'
import type { SegmentChange } from '../../cache/segment-changes.js'
import { formatNumber, plural } from '../../syntax/numbers.js'
import { mention, positionOf } from '../../syntax/source.js'
import { assumptions, nameList, type Quote } from '../assumptions.js'
import { codePointLabel, visible } from '../terminal.js'
import { HIDDEN_TOKEN } from './masking.js'
import { isChanged, promptsOf, type ComparisonReport } from './report.js'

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
export function describeUnbroken(scope: ScopeComparison): string {
  const { before, after, changed, changes, settings, tokens } = scope
  if (!before) return `A new scope of ${plural(tokens.after, 'token')}.`
  if (!after) return `This scope is gone. It had ${plural(tokens.before, 'token')}.`
  if (changes.some(({ part }) => part === 'tools')) return 'No break: deferred tools are outside the prefix.'
  if (settings.length > 0) return `No break in the text, but ${settings.join(' and ')} changed.`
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

/** What the figures leave out, or only assume. */
export function comparisonNotes({ scopes, rules }: ComparisonReport, quote: Quote): string[] {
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

const MOST_NAMES = 6

export function scopeList(names: readonly string[]): string {
  const rest = names.length - MOST_NAMES
  return (
    visible(names.slice(0, rest > 1 ? MOST_NAMES : undefined).join(', ')) +
    (rest > 1 ? ` and ${rest} more` : '')
  )
}

export function quoteToken(token: string | null): string {
  if (token === null || token === HIDDEN_TOKEN) return token ?? '(end)'
  return `"${visible(token)
    .replaceAll('"', '\\"')
    .replace(/(?! )\p{Zs}/gu, codePointLabel)}"`
}

export function breakPoint(
  { tokens }: Pick<ScopeComparison, 'tokens'>,
  { rules }: Pick<ComparisonReport, 'rules'>,
): string {
  return `token ${rules.tokenizerExact ? '' : '~'}${formatNumber(tokens.shared)} of ${formatNumber(tokens.after)}`
}

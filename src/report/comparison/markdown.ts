import type { ScopeComparison } from '../../cache/comparison.js'
import { formatNumber, formatPercent, plural } from '../../syntax/numbers.js'
import { positionOf } from '../../syntax/source.js'
import { groupBy } from '../group.js'
import { backticks, code } from '../markdown.js'
import { visible } from '../terminal.js'
import { describeCure, describeReuse } from '../verdict.js'
import { elide, lineDiff, type DiffLine } from './line-diff.js'
import { reportedCases, sharedChanges, type ComparisonReport } from './report.js'
import {
  breakPoint,
  comparisonNotes,
  describeSource,
  describeSubject,
  describeUnbroken,
  describeUnchanged,
  quoteToken,
  scopeList,
} from './wording.js'

/** GitHub refuses a comment of over 65,536 characters. */
const MOST_CHARACTERS = 60_000
const MOST_ROWS = 40

function describeBreak(scope: ScopeComparison, report: ComparisonReport): string {
  const { change, before, after } = scope
  if (!change || !before || !after) return describeUnbroken(scope)
  const tokens = report.masks.tokens(scope).map(token => code(quoteToken(token)))
  return `breaks at ${breakPoint(scope, report)}: ${tokens.join(' → ')}, at ${describeSource(scope, report, code)}`
}

function cureOf(scope: ScopeComparison): string {
  const cure = scope.before && describeCure(scope)
  return cure ? `\n  **Cure:** ${cure}` : ''
}

/** In the table a "|" would end a cell, and the only users' text there is a variant's values. */
function summary(report: ComparisonReport): string[] {
  const shown = reportedCases(report)
  if (shown.length === 0) return [describeUnchanged(report), '']
  const groups = groupBy(shown, scope =>
    JSON.stringify([describeBreak(scope, report), scope.tokens, scope.reuse]),
  )
  const rows = groups
    .slice(0, MOST_ROWS)
    .map(group => ({ scope: group[0]!, names: code(scopeList(group.map(each => each.scope))) }))
  return [
    '| scope | tokens | shared | cache |',
    '| --- | ---: | ---: | --- |',
    ...rows.map(({ scope, names }) => {
      const { before, after, shared } = scope.tokens
      const kept =
        scope.before && scope.after
          ? `${formatPercent(shared, before)} | ${describeReuse(scope, report.rules)}`
          : '– | –'
      return `| ${names.replaceAll('|', '\\|')} | ${formatNumber(before)} → ${formatNumber(after)} | ${kept} |`
    }),
    '',
    ...rows.map(
      ({ scope, names }) =>
        `- ${names}: ${describeBreak(scope, report).replace(/^breaks/, 'the prefix cache breaks')}` +
        cureOf(scope),
    ),
    ...(groups.length > MOST_ROWS
      ? [`- … and ${plural(groups.slice(MOST_ROWS).flat().length, 'more scope')}`]
      : []),
    '',
  ]
}

function diffLine(line: DiffLine): string {
  return elide(line, 60, 500).reduce((all, { text }) => all + text, `${line.sign} `)
}

/** A report that can be posted on a pull request as it is. */
export function markdownComparison(report: ComparisonReport): string[] {
  const title = [`### Prompt changes: ${code(report.before)} → ${code(report.after)}`, '']
  if (report.base === 'broken') return [...title, 'Nothing to compare, since the base does not build.']
  const lines = [
    ...title,
    ...(report.base ? ['The base has no such prompt, so all of it is new.', ''] : []),
    ...summary(report),
  ]
  const notes = comparisonNotes(report, code)
  let size = [...lines, ...notes].join('\n').length
  const changes = sharedChanges(report.scopes)
  for (const [index, { change, scopes }] of changes.entries()) {
    const { hunks, omitted } = lineDiff(change, report.masks, 60)
    const body = hunks.flatMap(({ at, lines: hunkLines }) => [
      at ? `@@ ${visible(positionOf(at).file)}:${positionOf(at).line} @@` : '@@',
      ...hunkLines.map(diffLine),
    ])
    if (omitted > 0) body.push(`@@ and ${plural(omitted, 'more changed line')} @@`)
    const fence = backticks(body.join('\n'), 3)
    const heading = `**${change.change}** ${describeSubject(change, code)}${report.scopes.length > 1 ? ` in ${code(scopeList(scopes))}` : ''}`
    // One large change may take half of the room that is left, so that those after it still show.
    const fits = body.join('\n').length < (MOST_CHARACTERS - size) / 2
    const shown = fits
      ? [`${fence}diff`, ...body, fence]
      : ['The changed lines are left out to fit a comment.']
    const block = [heading, '', ...(body.length > 0 ? [...shown, ''] : [])]
    if ((size += block.join('\n').length + 1) > MOST_CHARACTERS) {
      lines.push(`… and ${plural(changes.length - index, 'more change')}, left out to fit a comment.`, '')
      break
    }
    lines.push(...block)
  }
  return notes.length > 0 ? [...lines, notes.join(' ')] : lines.slice(0, -1)
}

import type { ScopeComparison } from '../../cache/comparison.js'
import { formatPercent, plural } from '../../syntax/numbers.js'
import { positionOf } from '../../syntax/source.js'
import { groupBy } from '../group.js'
import { bar, clip, visible, widthOf, wrap, type Style } from '../terminal.js'
import { describeCure, describeVerdict } from '../verdict.js'
import { elide, lineDiff, type DiffLine } from './line-diff.js'
import { casesOf, isChanged, reportedCases, sharedChanges, type ComparisonReport } from './report.js'
import {
  breakPoint,
  comparisonNotes,
  describePlace,
  describeSource,
  describeSubject,
  describeUnbroken,
  describeUnchanged,
  quoteToken,
  scopeList,
} from './wording.js'

/** How much of the line diff to show: for one section, and in all. */
export interface Room {
  section: number
  total: number
}

/** A heading with a remark at the right edge, or below if there is no room. */
export function spread(left: string, right: string, { colors, width }: Style): string[] {
  const gap = Math.min(width, 80) - widthOf(left) - widthOf(right)
  if (gap >= 2 || right === '') return [left + ' '.repeat(Math.max(gap, 0)) + colors.dim(right)]
  return [left, ...wrap(right, width, '  ').map(colors.dim)]
}

/** A diff line in rows that fit, the later ones without a sign. */
function drawLine(line: DiffLine, { colors, width }: Style): string[] {
  const tint = { '-': colors.red, '+': colors.green, ' ': colors.dim }[line.sign]
  const room = width - 4
  if (line.sign === ' ') return [`    ${tint(clip(line.phrases[0]!.text, Math.min(room, 160)))}`]
  const rows = ['']
  let used = 0
  for (const { text, changed } of elide(line, 36, 2000)) {
    let piece = ''
    const flush = (): void => {
      rows[rows.length - 1] += changed && piece ? colors.inverse(piece) : piece
      piece = ''
    }
    // By word, unless a word is itself too long for a row.
    for (const word of text
      .match(/[^ ]+| /g)
      ?.flatMap(each => (widthOf(each) > room / 2 ? [...each] : each)) ?? []) {
      if (used + widthOf(word) > room) {
        flush()
        rows.push('  ')
        used = 2
      }
      piece += word
      used += widthOf(word)
    }
    flush()
  }
  return rows.map(row => `  ${tint(`${line.sign} ${row}`)}`)
}

/** The changed sections and tools, each with its line diff. `named` adds the scopes that a change is in. */
export function changeLines(report: ComparisonReport, style: Style, room: Room, named: boolean): string[] {
  const { colors } = style
  const tints = { added: colors.green, removed: colors.red, moved: colors.cyan, edited: colors.yellow }
  const changes = sharedChanges(report.scopes)
  const lines: string[] = []
  for (const [index, { change, scopes }] of changes.entries()) {
    if (lines.length >= room.total)
      return [...lines, colors.dim(`… and ${plural(changes.length - index, 'more change')}`)]
    const title = `${tints[change.change](change.change)} ${colors.bold(describeSubject(change, visible))}`
    lines.push(...spread(title, named ? scopeList(scopes) : '', style))
    const { hunks, omitted } = lineDiff(change, report.masks, room.section)
    for (const { at, lines: hunkLines } of hunks) {
      const place = at && positionOf(at)
      if (place) lines.push(colors.cyan(`  ${visible(place.file)}:${place.line}`))
      for (const line of hunkLines) lines.push(...drawLine(line, style))
    }
    if (omitted > 0) lines.push(colors.dim(`  … and ${plural(omitted, 'more changed line')}`))
    if (change.change !== 'moved' || changes[index + 1]?.change.change !== 'moved') lines.push('')
  }
  return lines
}

function verdictLines(
  scope: ScopeComparison,
  { rules }: ComparisonReport,
  { colors, width }: Style,
): string[] {
  const [label, clause] = describeVerdict(scope, rules)
  const tint = { hit: colors.green, miss: colors.red, possible: colors.yellow }[scope.reuse.verdict]
  return wrap(`${label} ${clause}`, width, '  ').map(line => line.replace(label, colors.bold(tint(label))))
}

function shareLine({ tokens: { shared, before } }: ScopeComparison, { colors, width }: Style): string {
  const drawn = bar(before ? shared / before : 1, Math.max(12, Math.min(30, width - 18)))
    .replace(/^[^\u2591]*/, colors.green)
    .replace(/\u2591+/, colors.dim)
  return `  ${drawn}  ${formatPercent(shared, before)} shared`
}

/** The report for scopes that break in the same way; each further set of figures gets a line of its own. */
function breakLines(group: readonly ScopeComparison[], report: ComparisonReport, style: Style): string[] {
  const { colors, width } = style
  const [first] = group as [ScopeComparison]
  const { change, before, after } = first
  if (!before || !after) return [`  ${describeUnbroken(first)}`]
  const cure = describeCure(first)
  const lines = [...verdictLines(first, report, style), ...(cure ? wrap(`Cure: ${cure}`, width, '  ') : [])]
  if (change) {
    const [old, now] = report.masks.tokens(first).map(quoteToken) as [string, string]
    const headline = `  ${colors.bold(`Prefix cache breaks at ${breakPoint(first, report)}:`)}`
    const tokens = `${colors.red(old)} → ${colors.green(now)}`
    lines.push(
      ...(widthOf(`${headline}  ${tokens}`) > width ? [headline, `  ${tokens}`] : [`${headline}  ${tokens}`]),
    )
    lines.push(...wrap(describeSource(first, report, visible), width, '  '))
  } else lines.push(`  ${describeUnbroken(first)}`)

  groupBy(group, ({ tokens, reuse }) => JSON.stringify([tokens, reuse])).forEach((alike, index) => {
    const names = `In ${scopeList(alike.map(({ scope }) => scope))}`
    if (index > 0)
      lines.push(
        ...wrap(change ? `${names}, at ${breakPoint(alike[0]!, report)}:` : `${names}:`, width, '  '),
        ...verdictLines(alike[0]!, report, style),
      )
    lines.push(shareLine(alike[0]!, style))
  })
  return lines
}

/** One block for each way in which scopes changed, with the names of those scopes. */
export function breakBlocks(report: ComparisonReport, style: Style): { scopes: string; lines: string[] }[] {
  const keyOf = ({ change, before, after, tokens }: ScopeComparison): string =>
    JSON.stringify(
      before && after
        ? [change && describePlace(change), change?.cause, change?.before, change?.after]
        : tokens,
    )
  return groupBy(reportedCases(report), keyOf).map(group => ({
    scopes: scopeList(group.map(({ scope }) => scope)),
    lines: breakLines(group, report, style),
  }))
}

export function assumptionLines(report: ComparisonReport, { colors, width }: Style): string[] {
  return comparisonNotes(report, visible).flatMap(note => wrap(note, width).map(colors.dim))
}

export function prettyComparison(report: ComparisonReport, style: Style): string[] {
  const { colors, width } = style
  const named = casesOf(report.scopes).length > 1
  const versions = `${visible(report.before)} → ${visible(report.after)}`
  if (report.base === 'broken')
    return wrap(`${versions}: nothing to compare, since the base does not build.`, width)
  const blocks = breakBlocks(report, style)
  const same = report.scopes.filter(scope => !isChanged(scope)).map(({ scope }) => scope)
  const verdict =
    blocks.length === 0
      ? describeUnchanged(report)
      : named && same.length > 0
        ? `Unchanged: ${scopeList(same)}`
        : ''
  // Past the break, little of what two requests differ in matters.
  const areRequests = report.scopes.every(({ before, after }) => before?.request && after?.request)
  const room = areRequests ? { section: 20, total: 40 } : { section: 200, total: 5000 }
  const lines = [
    colors.dim(versions),
    '',
    ...blocks.flatMap(({ scopes, lines }) => [
      ...(named ? wrap(scopes, width).map(colors.bold) : []),
      ...lines,
      '',
    ]),
    ...(verdict ? [...wrap(verdict, width), ''] : []),
    ...changeLines(report, style, room, report.scopes.length > 1),
    ...assumptionLines(report, style),
  ]
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines
}

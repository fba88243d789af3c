import type { PrefixBreak } from '../../cache/prefix-break.js'
import { formatPercent, plural } from '../../syntax/numbers.js'
import { visible, wrap, type Style } from '../terminal.js'
import { breakBlocks, changeLines, spread } from './pretty.js'
import type { ComparisonReport } from './report.js'
import { breakPoint, describePlace, describeUnchanged } from './wording.js'

export interface Save {
  time: Date
  /** The build before this one failed. */
  mends: boolean
  /** As reports show them. */
  files: readonly { path: string; isGone: boolean }[]
}

/** The breaks against where the watch began, or against a revision. */
export interface Drift {
  label: string
  scopes: readonly (PrefixBreak & { scope: string })[]
}

export function saveHeading({ time, files }: Save, remark: string, style: Style): string[] {
  const [first] = files
  const what =
    files.length === 1
      ? `${visible(first!.path)} ${first!.isGone ? 'removed' : 'saved'}`
      : first
        ? `${plural(files.length, 'file')} changed`
        : 'a folder changed'
  return spread(
    `${style.colors.dim(time.toTimeString().slice(0, 8))}  ${style.colors.bold(what)}`,
    remark,
    style,
  )
}

/** One line, for the scope that has lost the most. */
export function driftLines(
  { label, scopes }: Drift,
  report: Pick<ComparisonReport, 'rules'>,
  { colors, width }: Style,
): string[] {
  const share = ({ tokens }: PrefixBreak): number => tokens.shared / (tokens.before || 1)
  const [worst] = scopes.filter(({ change }) => change).sort((a, b) => share(a) - share(b))
  const place = worst && describePlace(worst.change!)
  const words = worst
    ? `breaks at ${breakPoint(worst, report)}${scopes.length > 1 ? ` in ${worst.scope}` : ''}, ` +
      `${formatPercent(worst.tokens.shared, worst.tokens.before)} shared${place ? ` (${place})` : ''}`
    : 'no break'
  return wrap(visible(`Since ${label}: ${words}`), width, '  ').map(colors.dim)
}

/** What one save did: the break first, then a short line diff. */
export function prettySave(save: Save, report: ComparisonReport, style: Style): string[] {
  const [first, ...rest] = breakBlocks(report, style)
  const diff = changeLines(report, { ...style, width: style.width - 2 }, { section: 8, total: 24 }, false)
  return [
    ...saveHeading(save, first?.scopes ?? '', style),
    ...(save.mends ? ['  It builds again.'] : []),
    ...(first?.lines ?? [`  ${describeUnchanged(report)}`]),
    ...rest.flatMap(({ scopes, lines }) => [
      ...wrap(`${scopes}:`, style.width, '  ').map(style.colors.bold),
      ...lines,
    ]),
    ...diff.filter(line => line !== '').map(line => `  ${line}`),
  ]
}

// The replay's report for a terminal, and as Markdown.
import type { CauseTally } from '../../replay/ledger.js'
import { formatNumber, plural } from '../../syntax/numbers.js'
import type { Quote } from '../assumptions.js'
import { code } from '../markdown.js'
import { clip, finish, pad, visible, widthOf, wrap, type Style } from '../terminal.js'
import type { Excerpt } from './excerpt.js'
import {
  amountOf,
  billSentence,
  describeMiss,
  headline,
  logsName,
  placeName,
  replayNotes,
  type ReplayReport,
} from './wording.js'

const MOST_SHOWN = 15

function detailOf(
  { finding }: CauseTally,
  excerpt: Excerpt | undefined,
  advice: string,
  quote: Quote,
): string {
  const sides =
    excerpt && [excerpt.before, excerpt.after].map(side => quote(excerpt.lead + side + excerpt.tail))
  const change = sides && `${sides.join(' → ')} at about token ${formatNumber(finding.token ?? 0)}.`
  return [change, advice].filter(Boolean).join(' ')
}

function moreCauses({ ledger: { causes } }: ReplayReport): string[] {
  const more = causes.length - MOST_SHOWN
  return more > 0 ? [`--format json has ${plural(more, 'smaller cause')} too.`] : []
}

export function prettyReplay(report: ReplayReport, { colors, width }: Style): string {
  const causes = report.ledger.causes.slice(0, MOST_SHOWN)
  const columns = [causes.map(amountOf), causes.map(({ calls }) => plural(calls, 'call'))]
  const widths = columns.map(cells => Math.max(0, ...cells.map(widthOf)))
  const indent = ' '.repeat(width < 70 ? 4 : widths[0]! + widths[1]! + 6)
  const name = (text: string): string => clip(visible(text), 120)
  const lines = wrap(`${logsName(report, visible)}: ${headline(report)}`, width)
  lines.push(...wrap(billSentence(report), width))
  causes.forEach((tally, index) => {
    const { title, where, excerpt, advice } = describeMiss(tally, report)
    const [amount, calls] = columns.map((cells, column) => pad(cells[index]!, widths[column]!, 'left'))
    const start = `  ${colors.bold(colors.red(amount!))}  ${calls}  `
    const titles = wrap(title, width, indent).map(line => indent + colors.bold(line.trimStart()))
    lines.push(
      '',
      ...(width < 70 ? [start, ...titles] : [start + titles[0]!.trimStart(), ...titles.slice(1)]),
    )
    if (where) lines.push(indent + colors.cyan(name(where)))
    const detail = detailOf(tally, excerpt, advice, text => `"${visible(text)}"`)
    if (detail) lines.push(...wrap(detail, width, indent))
    lines.push(indent + colors.dim(`For example, ${visible(placeName(tally.finding.example))}`))
  })
  const notes = [...moreCauses(report), ...replayNotes(report, name)]
  if (notes.length > 0) lines.push('', ...notes.flatMap(note => wrap(note, width)).map(colors.dim))
  return finish(lines)
}

/** A list, not a table, in whose cells a "|" of someone's text would be live. */
export function markdownReplay(report: ReplayReport): string {
  const items = report.ledger.causes.slice(0, MOST_SHOWN).flatMap((tally, index) => {
    const { title, where, excerpt, advice } = describeMiss(tally, report)
    const first = `For example, ${code(placeName(tally.finding.example))}.`
    return [
      `${index + 1}. **${amountOf(tally)}: ${title}** (${plural(tally.calls, 'call')})${where ? `, at ${code(where)}` : ''}.`,
      `    ${detailOf(tally, excerpt, advice, code)} ${first}`,
    ]
  })
  const notes = [...moreCauses(report), ...replayNotes(report, code)].map(note => `- ${note}`)
  const blocks = [
    [`### Cache report for ${logsName(report, code)}`],
    [headline(report), billSentence(report)],
    items,
    notes,
  ]
  return finish(
    blocks.filter(block => block.length > 0).flatMap((block, index) => (index > 0 ? ['', ...block] : block)),
  )
}

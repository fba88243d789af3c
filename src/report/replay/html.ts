// The replay's report as one page. It has no script, and its policy lets it load nothing.
import type { CallRow, CauseTally, ConversationRow, Tally } from '../../replay/ledger.js'
import { maskCredentials } from '../../secrets/credentials.js'
import { formatNumber, formatPercent, plural } from '../../syntax/numbers.js'
import { clip, visible } from '../terminal.js'
import { STYLE } from './style.js'
import {
  amountOf,
  billSentence,
  describeMiss,
  dollars,
  headline,
  hitRates,
  isPriced,
  logsName,
  placeName,
  replayNotes,
  type Described,
  type ReplayReport,
} from './wording.js'

const MOST_CAUSES = 30
const MOST_LISTED = 12
const KINDS = {
  r: 'read',
  l: 'lost: sent before, and paid for again',
  w: 'new, and written',
  p: 'new, and not cached',
}
const LEGEND = `<div class="legend">${Object.entries(KINDS)
  .map(([kind, name]) => `<span><i class="${kind}"></i>${name}</span>`)
  .join('')}</div>`

function escape(text: string): string {
  return visible(text).replace(/[&<>"']/g, character => `&#${character.charCodeAt(0)};`)
}

function code(text: string): string {
  return `<code>${escape(clip(text, 200))}</code>`
}

function clock(time: number): string {
  return new Date(time).toISOString().slice(0, 16).replace('T', ' ')
}

/** A column in the order of the prefix, whose full height stands for `whole` tokens. */
function column(tally: Tally | undefined, whole: number, label: string): string {
  if (!tally) return '<span></span>'
  const { input, read, lost } = tally
  const written = Math.max(0, Math.min(tally.written - lost, input - read - lost))
  const parts = Object.entries({
    r: Math.min(read, input),
    l: lost,
    w: written,
    p: input - read - lost - written,
  })
    .filter(([, tokens]) => tokens / whole >= 0.002)
    .map(
      ([kind, tokens]) => `<i class="${kind}" style="height:${+((100 * tokens) / whole).toFixed(1)}%"></i>`,
    )
  const title = `${label}: ${formatNumber(read)} read and ${formatNumber(lost)} lost, of ${formatNumber(input)}`
  return `<span title="${title}">${parts.join('')}</span>`
}

function figures({ ledger }: ReplayReport): string {
  const { total } = ledger
  const [is, could] = hitRates(total)
  const figure = (value: string, label: string, kind = ''): string =>
    `<div><b class="${kind}">${escape(value)}</b><span class="dim">${label}</span></div>`
  const kind = total.lost > 0 ? 'loss' : ''
  const bill = isPriced(ledger)
    ? figure(dollars(total.cost), 'lost to cache misses', kind) +
      figure(dollars(total.paid), 'paid for input')
    : figure(formatNumber(total.lost), 'tokens lost', kind) +
      figure(formatNumber(total.input), 'tokens of input')
  return `<div class="figures">${bill}${figure(is, 'read from cache')}${figure(could, 'could have been')}</div>`
}

function quotation({ excerpt }: Described): string {
  if (!excerpt) return ''
  const [lead, before, after, tail] = [excerpt.lead, excerpt.before, excerpt.after, excerpt.tail].map(escape)
  return `<div class="quote">- ${lead}<del>${before}</del>${tail}\n+ ${lead}<ins>${after}</ins>${tail}</div>`
}

function cause(tally: CauseTally, report: ReplayReport): string {
  const { calls, tokens, cost, finding } = tally
  const { total } = report.ledger
  const said = describeMiss(tally, report)
  const share = cost && total.cost ? cost / total.cost : tokens / total.lost
  const token = !finding.token ? '' : ` <small>at about token ${formatNumber(finding.token)}</small>`
  return `<div class="cause"><div><b>${escape(amountOf(tally))}</b>
<div class="meter"><i class="l" style="width:${(100 * share).toFixed(1)}%"></i></div>
<small>${formatPercent(share, 1)} of the loss</small></div>
<div><h3>${escape(said.title)}</h3>${said.where ? `<p>${code(said.where)}${token}</p>` : ''}${quotation(said)}
<p>${escape(said.advice)}</p>
<small>${plural(calls, 'call')}, ${plural(tokens, 'token')}. For example, ${code(placeName(finding.example))}</small></div></div>`
}

function chart({ ledger: { byTime, byCall, doubts } }: ReplayReport): string {
  // In a short log, most spans of time would be empty.
  const isTimed = !doubts.has('untimed') && byCall.width > 1 && byTime.spans.size > 1
  const { spans, first, last, width } = isTimed ? byTime : byCall
  const label = (at: number): string => (isTimed ? `${clock(at)} UTC` : `call ${formatNumber(at + 1)}`)
  const columns = Array.from({ length: Math.max(...spans.keys()) + 1 }, (_, index) =>
    column(spans.get(index), spans.get(index)?.input ?? 0, label(first + index * width)),
  )
  return `<h2>Hit rate ${isTimed ? 'over time' : 'from call to call'}</h2>${LEGEND}<div class="chart">
<div class="axis up"><span>100%</span><span>50%</span><span>0%</span></div><div class="bars">${columns.join('')}</div>
<span></span><div class="axis"><span>${label(first)}</span><span>${label(last)}</span></div></div>`
}

function stepRow({ at, time, tally, cause }: CallRow, index: number, report: ReplayReport): string {
  const cells = [
    `${index + 1}. ${code(placeName(at))}`,
    time === undefined ? '' : new Date(time).toISOString().slice(11, 19),
    ...[tally.input, tally.read, tally.written, tally.lost].map(formatNumber),
    cause ? escape(shortTitle(cause, report)) : '',
  ]
  return `<tr><td>${cells.join('<td>')}`
}

/** Without the median, which is that of all conversations. */
function shortTitle(tally: CauseTally, report: ReplayReport): string {
  const { cause, key, example, part, how, isEdit, source } = tally.finding
  return describeMiss(tally, report, { cause, key, example, part, how, isEdit, source }).title.replace(
    /, after .*/,
    '',
  )
}

function conversation({ id, model, tally, steps }: ConversationRow, report: ReplayReport): string {
  const most = Math.max(...steps.map(step => step.tally.input))
  const bars = steps.map((step, index) => column(step.tally, most, `call ${index + 1}`))
  const worst = steps.reduce((a, b) => (b.tally.lost > a.tally.lost ? b : a)).cause
  const loss = tally.cost > 0 ? dollars(tally.cost) : plural(tally.lost, 'token')
  const breaks = steps.flatMap(({ cause, finding }, index) => {
    if (!cause || !finding) return []
    const said = describeMiss(cause, report, finding)
    const where = said.where ? `, at ${code(said.where)}` : ''
    return `<p><b>Call ${index + 1}:</b> ${escape(shortTitle(cause, report))}${where}</p>${quotation(said)}`
  })
  // A long conversation lists the calls that lost.
  const listed = [...steps.entries()]
    .filter(([, step]) => steps.length <= MOST_LISTED || !worst || step.cause)
    .slice(0, MOST_LISTED)
  const more = tally.calls - listed.length
  return `<details><summary><span>#${id} <span class="dim">${plural(tally.calls, 'call')}, ${hitRates(tally)[0]} read</span>
<small>${escape(maskCredentials(model))}</small></span><span class="bars">${bars.join('')}</span>
<span>${tally.lost > 0 ? `<b class="loss">${escape(loss)}</b>` : '<span class="dim">no loss</span>'}
<small>${worst ? escape(shortTitle(worst, report)) : ''}</small></span></summary><div>${breaks.join('')}
<table><tr><th>call<th>UTC<th>input<th>read<th>written<th>lost<th>cause${listed.map(([index, step]) => stepRow(step, index, report)).join('')}</table>
${more > 0 ? `<small>And ${plural(more, 'other call')}.</small>` : ''}</div></details>`
}

export function htmlReplay(report: ReplayReport): string {
  const { causes, rows, byTime } = report.ledger
  const period = byTime.spans.size > 0 ? `${clock(byTime.first)} to ${clock(byTime.last)} UTC` : ''
  const rest = causes.length - MOST_CAUSES
  const which =
    rows.length < report.conversations
      ? `The ${rows.length} of ${formatNumber(report.conversations)} that lost most. `
      : ''
  const notes = replayNotes(report, code).map(note => `<li>${note}`)
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Cache report for ${logsName(report, escape)}</title><style>${STYLE}</style></head><body>
<h1>Cache report for ${logsName(report, escape)}</h1><p class="dim">${escape(headline(report))}<br>${period}</p>
${figures(report)}${notes.length > 0 ? `<ul>${notes.join('')}</ul>` : ''}
<h2>What to change</h2><p class="dim">${escape(billSentence(report))}</p>
${causes
  .slice(0, MOST_CAUSES)
  .map(each => cause(each, report))
  .join('\n')}
${rest > 0 ? `<p class="dim">And ${plural(rest, 'smaller cause')}.</p>` : ''}${chart(report)}
<h2>Conversations</h2><p class="dim">${which}Each bar is a call, as tall as its input. Open a row to see its break.</p>${LEGEND}
${rows.map(row => conversation(row, report)).join('\n')}
<p><small>Made by dsh-prompt replay.</small></p></body></html>
`
}

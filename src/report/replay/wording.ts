// What every format of the replay's report says.
import type { LossFinding } from '../../replay/finding.js'
import type { CauseTally, Ledger, Tally } from '../../replay/ledger.js'
import type { LogReader } from '../../replay/read.js'
import type { LogPlace } from '../../replay/records.js'
import type { Doubt } from '../../replay/replay.js'
import { maskCredentials } from '../../secrets/credentials.js'
import { formatNumber, formatPercent, plural } from '../../syntax/numbers.js'
import type { Quote } from '../assumptions.js'
import { excerptOf, MASK, type Excerpt } from './excerpt.js'

export interface ReplayReport {
  logs: readonly string[]
  ledger: Ledger
  reader: Pick<LogReader, 'skipped' | 'faults' | 'ignored'>
  conversations: number
  /** The folder of `--prompts`. */
  prompts?: string
  /** False for `--no-text`. */
  quotes: boolean
}

/** A finding in words. `where` and `excerpt` are someone's text, which the format has yet to make safe. */
export interface Described {
  title: string
  where?: string
  excerpt?: Excerpt
  advice: string
}

const PARTS = { tools: 'the tools', system: 'the system prompt', messages: 'the history' }
const MOST_NAMES = 3

export function dollars(amount: number): string {
  if (amount > 0 && amount < 0.00005) return '<$0.0001'
  const [whole, cents] = amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2).split('.')
  return `$${formatNumber(Number(whole))}.${cents}`
}

export function amountOf({ cost, tokens }: CauseTally): string {
  return cost === null ? plural(tokens, 'token') : dollars(cost)
}

export function placeName({ file, line, entry }: LogPlace): string {
  return line === null ? `${file}, entry ${entry}` : `${file}:${line}`
}

export function logsName({ logs }: ReplayReport, quote: Quote): string {
  return logs.length === 1 ? quote(logs[0]!) : plural(logs.length, 'log')
}

export function isPriced({ total, doubts }: Ledger): boolean {
  return total.calls > (doubts.get('unpriced')?.calls ?? 0)
}

export function hitRates({ input, read, lost }: Tally): [is: string, could: string] {
  return [formatPercent(read, input), formatPercent(read + lost, input)]
}

export function headline({ ledger, conversations }: ReplayReport): string {
  const { total, doubts } = ledger
  const [is, could] = hitRates(total)
  const was = doubts.get('simulated')?.calls === total.calls ? 'would be' : 'was'
  const calls = `${plural(total.calls, 'call')} in ${plural(conversations, 'conversation')}`
  return `${calls}. ${is} of input ${was} read from cache${total.lost > 0 ? `; ${could} could have been` : ''}.`
}

export function billSentence({ ledger }: ReplayReport): string {
  const { paid, cost, lost, input } = ledger.total
  if (lost === 0) return `No loss was found${isPriced(ledger) ? `. The input cost ${dollars(paid)}` : ''}.`
  const tokens = `${formatNumber(lost)} of ${plural(input, 'input token')} missed the cache`
  return isPriced(ledger)
    ? `${tokens}, which cost ${dollars(cost)} of the ${dollars(paid)} paid for input.`
    : `${tokens}.`
}

export function medianPause({ pauses, calls }: CauseTally): number | undefined {
  let seen = 0
  return [...pauses].sort(([a], [b]) => a - b).find(([, count]) => 2 * (seen += count) >= calls)?.[0]
}

function ofExpiry(tally: CauseTally, { savings }: Ledger): [string, string] {
  const minutes = medianPause(tally) ?? 0
  const pause = minutes < 120 ? plural(minutes, 'minute') : plural(Math.round(minutes / 60), 'hour')
  const advice = [...savings].map(([ttl, saving]) =>
    saving > 0
      ? `A ${ttl} lifetime would save ${dollars(saving)}.`
      : `A ${ttl} lifetime on every call would cost ${dollars(-saving)} more than it saves.`,
  )
  return [`The cache expired, after ${pause}${tally.calls > 1 ? ' (median)' : ''}`, advice.join(' ')]
}

function ofMarker({ how, part }: LossFinding): [string, string] {
  if (how === 'none')
    return ['The requests have no cache marker', 'Mark the end of the system prompt, and the last message.']
  if (how === 'dropped')
    return [
      'The marker is on a message that the next call drops or changes',
      'Mark the last block that stays.',
    ]
  return [
    `No marker stores ${PARTS[part ?? 'messages']}`,
    `Mark the last block ${part === 'messages' ? 'that calls share' : 'of it'}.`,
  ]
}

function ofEdit({ part = 'system', source }: LossFinding): [string, string] {
  if (part === 'messages')
    return ['An earlier message is rewritten', 'Send the history as it was sent before, and only add to it.']
  if (source?.variable)
    return ['A value changes in the system prompt', 'Move it to a section with kind: context.']
  return ['Text changes in the system prompt', 'Move what varies to the last message.']
}

function titleAndAdvice(tally: CauseTally, finding: LossFinding, ledger: Ledger): [string, string] {
  const { cause, part = 'system', minimum, isEdit } = finding
  const [where, keep] = [PARTS[part], 'Keep it the same from call to call.']
  const onlyAdd = part === 'messages' ? 'Only add to the end of the history.' : keep
  switch (cause) {
    case 'text':
    case 'variable':
      return ofEdit(finding)
    case 'whitespace':
      return [`White space changes in ${where}`, keep]
    case 'key-order':
      return [`JSON keys come in another order in ${where}`, 'Write them in one fixed order.']
    case 'tool':
      return isEdit
        ? ["A tool's definition changes", 'Keep what varies out of its description and schema.']
        : ['A tool is added or removed', 'Send the same tools on every call.']
    case 'tool-order':
      return ['The tools come in another order', 'Sort them by name.']
    case 'sliding-window':
      return ['The oldest messages are dropped', 'Cut the history seldom, and by much at a time.']
    case 'section-removed':
      return [`A block is removed from ${where}`, onlyAdd]
    case 'section-added':
      return [`A block is inserted into ${where}`, onlyAdd]
    case 'section-order':
      return [`The blocks of ${where} come in another order`, onlyAdd]
    case 'field-dropped':
    case 'field-added':
      return [
        `An earlier message ${cause === 'field-added' ? 'gains' : 'loses'} a field`,
        'Send each message as it was sent before.',
      ]
    case 'model':
      return ['The conversation changes model', 'Each model has a cache of its own.']
    case 'thinking':
      return [
        'A new user turn removes the earlier reasoning',
        "That is this model's rule; newer ones keep it.",
      ]
    case 'parameter':
      return ['A setting of the request changes', keep]
    case 'expired':
      return ofExpiry(tally, ledger)
    case 'no-marker':
      return ofMarker(finding)
    case 'look-back':
      return [
        'The last entry is too far behind the next marker',
        'Also mark the block that the call before ended with.',
      ]
    case 'below-minimum':
      return [
        'The prefix is too short to be cached',
        minimum ? `The model's minimum is ${plural(minimum, 'token')}.` : '',
      ]
    case 'unexplained':
      return [
        'Unexplained',
        'An earlier call had sent this prefix, and nothing in the log says why it was not read.',
      ]
  }
}

/** `finding` is that of one call; by default, the cause's example. */
export function describeMiss(
  tally: CauseTally,
  { ledger, quotes }: ReplayReport,
  finding: LossFinding = tally.finding,
): Described {
  const { source, path, name, models, how } = finding
  const [title, advice] = titleAndAdvice(tally, finding, ledger)
  const where = source
    ? `${source.file}:${source.line}:${source.column}${source.variable ? ` {{${source.variable}${source.field ?? ''}}}` : ''}`
    : maskCredentials(
        models?.join(' → ') ?? [how !== 'none' && path, quotes && name].filter(Boolean).join(' '),
      )
  const excerpt = quotes ? excerptOf(finding) : undefined
  const isHidden = excerpt?.before === excerpt?.after && excerpt?.before.includes(MASK)
  return {
    title,
    advice: isHidden ? `The difference is in the hidden part, which may be a secret. ${advice}` : advice,
    where: where || undefined,
    excerpt,
  }
}

const DOUBTS: Record<Doubt, (calls: string, models: string) => string> = {
  simulated: calls => `No usage is logged for ${calls}, so the simulator's estimates stand in.`,
  silent: calls => `The usage of ${calls} has no cache figure, which counts as nothing read.`,
  untimed: calls => `No time could be read for ${calls}, so no expiry can be found there.`,
  late: calls => `${calls} came too far out of time order to be put in place. Sort the log.`,
  held: calls => `The provider holds the history of ${calls}, so no loss can be found there.`,
  orphan: calls =>
    `For ${calls} with a history, the call before was not found. It may be missing from the log, or forgotten.`,
  unknown: (calls, models) => `The cache rules of ${models} (${calls}) are not known, so others stand in.`,
  unpriced: (calls, models) =>
    `No price is known for ${models} (${calls}). Give one with --input-price and --read-price.`,
}

/** The sentences that say what the figures rest on, and what they leave out. */
export function replayNotes({ ledger, reader, prompts }: ReplayReport, quote: Quote): string[] {
  const some = (names: string[], all: number): string =>
    names.slice(0, MOST_NAMES).join(', ') +
    (all > MOST_NAMES ? ` and ${formatNumber(all - MOST_NAMES)} more` : '')
  const notes: string[] = []
  const faults = reader.faults.map(fault => `${quote(placeName(fault))} (${fault.reason})`)
  if (reader.skipped > 0)
    notes.push(`Skipped ${plural(reader.skipped, 'record')}: ${some(faults, reader.skipped)}.`)
  if (reader.ignored > 0)
    notes.push(`Left out ${plural(reader.ignored, 'request')} that failed or had no prompt.`)
  for (const doubt of Object.keys(DOUBTS) as Doubt[]) {
    const { calls, models } = ledger.doubts.get(doubt) ?? {}
    const names = [...(models ?? [])].slice(0, MOST_NAMES).map(model => quote(maskCredentials(model)))
    if (calls) notes.push(DOUBTS[doubt](plural(calls, 'call'), some(names, models!.size)))
  }
  const edits = ledger.causes.filter(({ finding }) => finding.text && finding.part === 'system')
  if (prompts !== undefined && edits.length > 0 && !edits.some(({ finding }) => finding.source))
    notes.push(
      `No template in ${quote(prompts)} matches the text that changes. It may be another version, or have an error that lint shows.`,
    )
  if (ledger.pricesAsOf) notes.push(`Dollars are for input only, at the list prices of ${ledger.pricesAsOf}.`)
  return notes
}

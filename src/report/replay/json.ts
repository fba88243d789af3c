import type { LossFinding } from '../../replay/finding.js'
import type { Tally } from '../../replay/ledger.js'
import type { Judged } from '../../replay/replay.js'
import { maskCredentials } from '../../secrets/credentials.js'
import { Memo } from '../../tokens/memo.js'
import { toJson } from '../json.js'
import { describeMiss, isPriced, medianPause, replayNotes, type ReplayReport } from './wording.js'

/** The same few names come on every line of `--calls`. */
const masked = new Memo(maskCredentials)

function mask(name: string): string {
  masked.sweepIfFull()
  return masked.get(name)
}

function money(amount: number): number {
  return +amount.toFixed(8)
}

function figures({ input, read, written, lost, paid, cost }: Tally, hasPrice: boolean): object {
  return {
    tokens: { input, read, written, lost },
    cost: hasPrice ? { paid: money(paid), lost: money(cost) } : { paid: null, lost: null },
  }
}

function placeOf({ cause, part, path }: LossFinding): object {
  return { cause, part: part ?? null, path: path === undefined ? null : mask(path) }
}

export function replayJson(report: ReplayReport): string {
  const { ledger, reader, conversations } = report
  return toJson({
    calls: ledger.total.calls,
    conversations,
    simulated: ledger.doubts.get('simulated')?.calls ?? 0,
    skipped: reader.skipped,
    ignored: reader.ignored,
    ...figures(ledger.total, isPriced(ledger)),
    causes: ledger.causes.map(tally => {
      const { finding, calls, tokens, cost } = tally
      const { title, advice, excerpt } = describeMiss(tally, report)
      return {
        ...placeOf(finding),
        calls,
        tokens,
        cost: cost && money(cost),
        example: finding.example,
        source: finding.source,
        message: `${title}. ${advice}`.trim(),
        excerpt,
        medianMinutes: medianPause(tally),
      }
    }),
    faults: reader.faults,
    notes: replayNotes(report, text => text),
  })
}

/** One line of `--calls`. It quotes no text. */
export function callJson(
  { turn, previous, losses, bill, doubts }: Judged,
  tally: Tally,
  findings: readonly LossFinding[],
): string {
  const { at, time, conversation, rules } = turn
  const line = {
    ...at,
    time: time === undefined ? null : new Date(time).toISOString(),
    model: rules.model === undefined ? null : mask(rules.model),
    conversation: conversation.id,
    continues: previous?.at ?? null,
    simulated: doubts.includes('simulated'),
    ...figures(tally, !!bill),
    causes: findings.map((finding, index) => ({
      ...placeOf(finding),
      tokens: losses[index]!.to - losses[index]!.from,
      cost: bill ? money(bill.lost[index]!) : null,
      source: finding.source,
    })),
  }
  return toJson(line, 0)
}

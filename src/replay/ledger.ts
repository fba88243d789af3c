// Adds judged calls up, in memory that does not grow with the log.
import type { Ttl } from '../providers/types.js'
import { findingOf, type LossFinding, type SourceFinder } from './finding.js'
import type { LoggedConversation } from './link.js'
import { MINUTE } from './losses.js'
import type { LogPlace } from './records.js'
import type { Doubt, Judged } from './replay.js'

/** Tokens, and the dollars of those calls that have a price. */
export interface Tally {
  calls: number
  input: number
  read: number
  written: number
  lost: number
  paid: number
  cost: number
}

export interface CauseTally {
  /** The first of its kind within a conversation, or else between two. */
  finding: LossFinding
  isWithin?: boolean
  calls: number
  tokens: number
  /** Null while none of its calls has a price. */
  cost: number | null
  /** For `expired`, how many calls came after each whole number of minutes. */
  pauses: Map<number, number>
}

export interface CallRow {
  at: LogPlace
  time?: number
  tally: Tally
  /** Its largest loss. Only a row's first finding of each cause is kept. */
  cause?: CauseTally
  finding?: LossFinding
}

/** A conversation. Of a long one, `steps` has only the start. */
export interface ConversationRow {
  id: number
  model: string
  tally: Tally
  steps: CallRow[]
}

const MOST_CAUSES = 500
const MOST_ROWS = 200
const MOST_STEPS = 120
const MOST_SPANS = 120

function emptyTally(): Tally {
  return { calls: 0, input: 0, read: 0, written: 0, lost: 0, paid: 0, cost: 0 }
}

function addTo(sum: Tally, more: Tally): Tally {
  for (const key in more) sum[key as keyof Tally] += more[key as keyof Tally]
  return sum
}

/** Tallies over equal spans of time, or of calls. The spans double when there are too many. */
class Timeline {
  spans = new Map<number, Tally>()
  first = Infinity
  last = -Infinity

  constructor(public width: number) {}

  add(at: number, tally: Tally): void {
    if (this.spans.size === 0) this.first = at
    this.last = Math.max(this.last, at)
    for (; (at - this.first) / this.width >= MOST_SPANS; this.width *= 2) {
      const old = this.spans
      this.spans = new Map()
      for (const [index, each] of old) this.#put(index >> 1, each)
    }
    this.#put(Math.floor((at - this.first) / this.width), tally)
  }

  #put(index: number, tally: Tally): void {
    this.spans.set(index, addTo(this.spans.get(index) ?? emptyTally(), tally))
  }
}

export class Ledger {
  readonly total = emptyTally()
  readonly doubts = new Map<Doubt, { calls: number; models: Set<string> }>()
  readonly byTime = new Timeline(MINUTE / 4)
  readonly byCall = new Timeline(1)
  /** What each longer lifetime would have saved, had all the calls that can ask for it done so. */
  readonly savings = new Map<Ttl, number>()
  pricesAsOf: string | undefined
  readonly #causes = new Map<string, CauseTally>()
  readonly #rowOf = new WeakMap<LoggedConversation, ConversationRow>()
  #rows = new Set<ConversationRow>()

  constructor(private readonly options: { findSource?: SourceFinder; keepsRows: boolean }) {}

  /** The dearest first. */
  get causes(): CauseTally[] {
    return [...this.#causes.values()].sort((a, b) => (b.cost ?? 0) - (a.cost ?? 0) || b.tokens - a.tokens)
  }

  /** The conversations that lost most. */
  get rows(): ConversationRow[] {
    const byLoss = ({ tally: a }: ConversationRow, { tally: b }: ConversationRow): number =>
      b.cost - a.cost || b.lost - a.lost || b.input - a.input
    return [...this.#rows].sort(byLoss).slice(0, MOST_ROWS)
  }

  /** Gives the call's own tally, and a finding for each of its losses. */
  add({ turn, previous, usage, losses, bill, doubts }: Judged): { tally: Tally; findings: LossFinding[] } {
    const { input, read, written } = usage
    const tally = { calls: 1, input, read, written, lost: 0, paid: bill?.paid ?? 0, cost: 0 }
    const findings = losses.map(loss => findingOf(loss, turn.at, this.options.findSource))
    const step: CallRow = { at: turn.at, time: turn.time, tally }
    let largest = 0
    losses.forEach(({ from, to, idle }, index) => {
      const [cause, cost] = [this.#causeOf(findings[index]!), bill?.lost[index]]
      if (previous && !cause.isWithin && cause.finding.key === findings[index]!.key)
        Object.assign(cause, { finding: findings[index], isWithin: true })
      cause.calls++
      cause.tokens += to - from
      if (cost !== undefined) cause.cost = (cause.cost ?? 0) + cost
      const minutes = Math.round(idle! / MINUTE)
      if (idle) cause.pauses.set(minutes, (cause.pauses.get(minutes) ?? 0) + 1)
      tally.lost += to - from
      tally.cost += cost ?? 0
      if (to - from > largest) [largest, step.cause, step.finding] = [to - from, cause, findings[index]]
    })
    this.byCall.add(this.total.calls, tally)
    if (turn.time !== undefined) this.byTime.add(turn.time, tally)
    addTo(this.total, tally)
    if (bill) this.pricesAsOf ??= turn.rules.pricesAsOf
    if (bill?.longer)
      this.savings.set(bill.longer.ttl, (this.savings.get(bill.longer.ttl) ?? 0) + bill.longer.saving)
    const model = turn.rules.model ?? turn.rules.provider
    for (const doubt of doubts) {
      const noted = this.doubts.get(doubt) ?? { calls: 0, models: new Set() }
      this.doubts.set(doubt, noted)
      noted.calls++
      if (noted.models.size < MOST_CAUSES) noted.models.add(model)
    }
    if (this.options.keepsRows) this.#addStep(turn.conversation, model, step)
    return { tally, findings }
  }

  /** Past the limit, new places count together under their cause. */
  #causeOf(found: LossFinding): CauseTally {
    const { cause, part, example } = found
    const isFull = this.#causes.size >= MOST_CAUSES && !this.#causes.has(found.key)
    const finding = isFull ? { key: `${cause} ${part}`, cause, part, example } : found
    if (!this.#causes.has(finding.key))
      this.#causes.set(finding.key, { finding, calls: 0, tokens: 0, cost: null, pauses: new Map() })
    return this.#causes.get(finding.key)!
  }

  #addStep(conversation: LoggedConversation, model: string, step: CallRow): void {
    const row = this.#rowOf.get(conversation) ?? {
      id: conversation.id,
      model,
      tally: emptyTally(),
      steps: [],
    }
    this.#rowOf.set(conversation, row)
    addTo(row.tally, step.tally)
    if (row.steps.length < MOST_STEPS) {
      if (row.steps.some(({ cause }) => cause === step.cause)) step.finding = undefined
      row.steps.push(step)
    }
    if (this.#rows.add(row).size > 5 * MOST_ROWS) this.#rows = new Set(this.rows)
  }
}

import type { ScopeComparison } from '../cache/comparison.js'
import type { PrefixBreak } from '../cache/prefix-break.js'
import { segmentAt, type Segment } from '../cache/segment.js'

const SECRET_NAME = /(^|_)(secret|password|passwd|api_?key|access_key|private_key|token|credentials?)$/
/** Nothing shorter is recognised as a credential, so the rule set need not be loaded for it. */
const SHORTEST_CREDENTIAL = 16
export const HIDDEN_TOKEN = '(hidden)'

type Range = [start: number, end: number]

/** Keeps values that look like credentials out of a comparison, which is often posted where others can read it. */
export class Masks {
  readonly #ranges = new Map<Segment, Range[]>()
  readonly #found = new Map<string, Promise<Range[]>>()
  readonly #numbers = new Map<string, number>()

  /** Looks at the segments that a report will quote. */
  static async of(comparisons: readonly ScopeComparison[]): Promise<Masks> {
    const masks = new Masks()
    for (const { changes } of comparisons) {
      for (const { before, after } of changes)
        for (const segment of [before, after]) if (segment) await masks.#scan(segment)
    }
    return masks
  }

  #credentials(text: string): Promise<Range[]> {
    if (text.length < SHORTEST_CREDENTIAL) return Promise.resolve([])
    let found = this.#found.get(text)
    if (!found) {
      found = import('../folder/credentials.js')
        .then(({ findCredentials }) => findCredentials(text))
        .then(credentials => credentials.map(({ start, end }) => [start, end]))
      this.#found.set(text, found)
    }
    return found
  }

  /** A section's own text is in its file for all to see, so only its values are checked. Other text may be all values. */
  async #scan(segment: Segment): Promise<void> {
    if (this.#ranges.has(segment)) return
    const values = segment.stretches?.().filter(({ variable }) => variable) ?? [
      { start: 0, end: segment.text.length },
    ]
    const ranges: Range[] = []
    for (const { start, end, ...rest } of values) {
      const isNamedSecret = 'variable' in rest && end > start && SECRET_NAME.test(rest.variable!)
      const inValue: Range[] = isNamedSecret
        ? [[0, end - start]]
        : await this.#credentials(segment.text.slice(start, end))
      for (const [from, to] of inValue) ranges.push([start + from, start + to])
    }
    this.#ranges.set(
      segment,
      ranges.sort(([a], [b]) => a - b),
    )
  }

  /** A segment's text with each credential numbered instead, so that a changed one still shows. Line breaks stay. */
  text(segment: Segment): string {
    let shown = ''
    let done = 0
    for (const [start, end] of this.#ranges.get(segment) ?? []) {
      if (end <= done) continue
      const secret = segment.text.slice(Math.max(start, done), end)
      if (!this.#numbers.has(secret)) this.#numbers.set(secret, this.#numbers.size + 1)
      shown += `${segment.text.slice(done, start)}(hidden credential ${this.#numbers.get(secret)})${secret.replace(/[^\n]/g, '')}`
      done = end
    }
    return shown + segment.text.slice(done)
  }

  /** The two tokens of a break, unless either could be part of a credential. */
  tokens({
    change,
    before,
    after,
  }: PrefixBreak & Pick<ScopeComparison, 'before' | 'after'>): [string | null, string | null] {
    if (!change) return [null, null]
    const { part, offset } = change
    const touches = (segments: readonly Segment[] = [], token: string | null): boolean => {
      const { index, within } = segmentAt(segments, offset)
      const reach = token?.length ?? 0
      return !!this.#ranges
        .get(segments[index]!)
        ?.some(([start, end]) => start <= within + reach && within - reach <= end)
    }
    if (part === 'model') return [change.before, change.after]
    const hide = touches(before?.parts[part], change.before) || touches(after?.parts[part], change.after)
    return hide
      ? [change.before && HIDDEN_TOKEN, change.after && HIDDEN_TOKEN]
      : [change.before, change.after]
  }
}

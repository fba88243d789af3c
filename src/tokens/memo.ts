/** In characters, with each entry charged a flat amount beside its key. Fits 10,000 sections of 1.3 KB. */
const CAPACITY = 16 * 1024 * 1024
const ENTRY_COST = 256

/** A copy. From 13 characters on, V8 makes a slice that keeps the whole of a far larger string alive. */
export const detached = (text: string): string => (text.length < 13 ? text : ` ${text}`.slice(1))

/** Remembers a function of a string for two generations: what goes unused for a whole one is forgotten. */
export class Memo<Value> {
  private young = new Map<string, { key: string; value: Value }>()
  private old: typeof this.young = new Map()
  private cost = 0

  constructor(private readonly compute: (key: string) => Value) {}

  get(text: string): Value {
    let entry = this.young.get(text)
    if (entry) return entry.value
    entry = this.old.get(text)
    if (!entry) {
      const key = detached(text)
      entry = { key, value: this.compute(key) }
    }
    this.young.set(entry.key, entry)
    this.cost += text.length + ENTRY_COST
    return entry.value
  }

  /** Starts a new generation. */
  sweep(): void {
    this.old = this.young
    this.young = new Map()
    this.cost = 0
  }

  sweepIfFull(): void {
    if (this.cost > CAPACITY) this.sweep()
  }
}

import type { TokenCounter } from '../tokens/token-counter.js'

/** So many characters are tokenized. After that it is one text in `EVERY`, which keeps the ratio current. */
const COUNTED = 500_000
const EVERY = 512
const SAMPLE = 4096

/** Counts tokens, and in a long log goes over to the ratio of tokens to bytes that it has seen. */
export class SampledCounter {
  #left = COUNTED
  #texts = 0
  #tokens = 0
  #bytes = 0

  constructor(private readonly counter: TokenCounter) {}

  count(text: string): number {
    const bytes = Buffer.byteLength(text)
    if ((this.#left -= text.length) >= 0) return this.#measure(text)
    if (this.#texts++ % EVERY === 0) this.#measure(text.slice(0, SAMPLE))
    return (bytes * this.#tokens) / (this.#bytes || 1)
  }

  #measure(text: string): number {
    const tokens = this.counter.count([text])
    this.#tokens += tokens
    this.#bytes += Buffer.byteLength(text)
    // Samples seldom come again, so the counter need not keep them.
    if (this.#left < 0) this.counter.sweep()
    return tokens
  }
}

/** Where two texts stop sharing tokens. */
export interface TokenDifference {
  /** How many leading tokens they share. */
  index: number
  /** The UTF-8 bytes of the token at `index` in each text; null past its end. */
  before: Uint8Array | null
  after: Uint8Array | null
}

/**
 * Counts tokens. A text is given as pieces, so that a piece seen before costs nothing, but every result is
 * exactly that of tokenizing the joined text whole. Special-token spellings count as plain text.
 */
export interface TokenCounter {
  /** A built-in name, or the path that was given. */
  readonly name: string
  count(pieces: readonly string[]): number
  /** The tokens that start in each piece. They add up to `count(pieces)`. */
  countEach(pieces: readonly string[]): number[]
  /** For equal texts, `index` is their length in tokens and both tokens are null. */
  firstDifference(before: readonly string[], after: readonly string[]): TokenDifference
  /** Forgets pieces unused since the last call, which keeps a long-lived counter's memory flat. */
  sweep(): void
}

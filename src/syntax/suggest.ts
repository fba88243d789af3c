import distance from 'damerau-levenshtein'
import { byCodeUnit } from './diagnostic.js'

const LONGEST_WORD = 80
const MOST_CANDIDATES = 1000
const MOST_LISTED = 16

/** The candidate within `reach` edits or transpositions of `word`, ignoring case. */
export function nearest(
  word: string,
  candidates: Iterable<string>,
  reach: number = word.length > 5 ? 2 : 1,
): string | undefined {
  // Any one letter is an edit away from any other.
  if (word.length > LONGEST_WORD || word.length < 2) return undefined
  let best: string | undefined
  let seen = 0
  for (const candidate of candidates) {
    if (++seen > MOST_CANDIDATES) break
    if (Math.abs(candidate.length - word.length) > reach) continue
    const { steps } = distance(word.toLowerCase(), candidate.toLowerCase())
    if (steps > reach) continue
    best = candidate
    reach = steps - 1
  }
  return best
}

/** The same, unless another is just as near. Only this may become a fix. */
export function onlyNearest(word: string, candidates: readonly string[]): string | undefined {
  const best = candidates.length > MOST_CANDIDATES ? undefined : nearest(word, candidates)
  return best !== undefined && best === nearest(word, candidates.toReversed()) ? best : undefined
}

/** `planMode`, `plan-mode` and `PLAN_MODE` as `plan_mode`. */
export function toSnakeCase(name: string): string {
  return name.replace(/(?<=[a-z\d])(?=[A-Z])|-/g, '_').toLowerCase()
}

/** `"a", "b" and 3 more`. */
export function quoteList(words: Iterable<string>): string {
  const all = [...words].sort(byCodeUnit)
  const shown = all.slice(0, MOST_LISTED).map(word => `"${word}"`)
  return shown.join(', ') + (all.length > shown.length ? ` and ${all.length - shown.length} more` : '')
}

/** A sentence that offers the likely word, or else the valid ones. */
export function suggest(word: string, choices: Iterable<string>): string {
  const all = [...choices]
  const likely = nearest(word, all)
  if (likely !== undefined) return `Did you mean "${likely}"?`
  return all.length > 0 ? `The choices are ${quoteList(all)}.` : 'There are none.'
}

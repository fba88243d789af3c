// The few words around a break that a report may quote.
import type { LossFinding } from '../../replay/finding.js'
import { maskCredentials } from '../../secrets/credentials.js'
import { isOpaque, isSecretName, isSecretPath } from '../../secrets/names.js'
import { toSnakeCase } from '../../syntax/suggest.js'

/** The text went from `lead + before + tail` to `lead + after + tail`. */
export interface Excerpt {
  lead: string
  before: string
  after: string
  tail: string
}

export const MASK = '(hidden)'
const CONTEXT = 24
const MOST_CHANGED = 40
const HIDDEN = '\u0001'
const WORD = /[^\s"'`,;(){}[\]<>]/
/** A log has secrets of every kind, so all that could be one is hidden: a query, and any long word with a digit. */
const QUERY = /(?<=[\w/][?#])[\w%.[\]-]*=[^\s"'<>]*|(?<=:\/\/[^\s"'<>?]*\?)[^\s"'<>]+/g
const LONG_WORD = /[\w+/=-]{16,}/g
const DATE = /^\d{4}-\d\d-\d\dT\d\d$/
const SETTING = /([\w-]{3,64})(?:\\?["'*`]*[ \t]*[:=]| is )[ \t]*\\?["']?([^\n"]+)/dg
const HEADER = /^(?:(?:proxy_)?authorization|(?:set_)?cookie)$/

/** Keeps the text's length. */
function masked(text: string): string {
  const hide = (secret: string): string => HIDDEN.repeat(secret.length)
  const characters = text
    .replace(QUERY, hide)
    .replace(LONG_WORD, word =>
      word.length >= 32 || (isOpaque(word) && !DATE.test(word)) ? hide(word) : word,
    )
    .split('')
  const starred = maskCredentials(text)
  for (let at = 0; at < text.length; at++) if (starred[at] !== text[at]) characters[at] = HIDDEN
  SETTING.lastIndex = 0
  for (let match; (match = SETTING.exec(text));) {
    const [name, [start, end]] = [toSnakeCase(match[1]!), match.indices![2]!]
    if (isSecretName(name) || HEADER.test(name)) characters.fill(HIDDEN, start, end)
    SETTING.lastIndex = start
  }
  return characters.join('')
}

function shown(text: string): string {
  return text.replaceAll(new RegExp(`${HIDDEN}+`, 'g'), MASK)
}

/** Where the two texts meet again: the first places, at the ends of words, from which they go on alike. */
function rejoin(before: string, after: string): [number, number] | undefined {
  const ends = (text: string): number[] =>
    Array.from({ length: Math.min(text.length, MOST_CHANGED) + 1 }, (_, at) => at).filter(
      at => !WORD.test(text[at] ?? ' '),
    )
  const pairs = ends(before).flatMap(a => ends(after).map((b): [number, number] => [a, b]))
  return pairs
    .sort((x, y) => x[0] + x[1] - y[0] - y[1])
    .find(([a, b]) => a + b > 0 && before.slice(a, a + 8) === after.slice(b, b + 8))
}

export function excerptOf({ text, source }: LossFinding): Excerpt | undefined {
  if (!text) return undefined
  if (source?.variable && isSecretPath(source.variable + (source.field ?? '')))
    return { lead: '', before: MASK, after: MASK, tail: '' }
  const [old, now] = [masked(text.lead + text.before), masked(text.lead + text.after)]
  // What is hidden in one text is hidden in the other.
  const lead = old
    .slice(0, text.lead.length)
    .replace(/[^]/g, (each, at) => (now[at] === HIDDEN ? HIDDEN : each))
  let start = lead.length
  while (
    start > 0 &&
    (lead.length - start < CONTEXT || lead[start - 1] === HIDDEN) &&
    WORD.test(lead[start - 1]!)
  )
    start--
  const met = rejoin(text.before, text.after)
  const changed = (whole: string, length = MOST_CHANGED): string => {
    const rest = whole.slice(lead.length)
    return shown(lead.slice(start) + rest.slice(0, length)) + (!met && rest.length > length ? '…' : '')
  }
  const line = lead.slice(lead.lastIndexOf('\n', start - 1) + 1, start)
  const rest = (whole: string, at: number): string => whole.slice(lead.length + at).split('\n', 1)[0]!
  const tail =
    met && rest(old, met[0]).slice(0, CONTEXT) === rest(now, met[1]).slice(0, CONTEXT)
      ? rest(now, met[1])
      : ''
  return {
    lead: line.length > CONTEXT ? `…${shown(line.slice(-CONTEXT).replace(/^\S*\s/, ''))}` : shown(line),
    before: changed(old, met?.[0]),
    after: changed(now, met?.[1]),
    tail: tail.length > CONTEXT ? `${shown(tail.slice(0, CONTEXT).replace(/\s\S*$/, ''))}…` : shown(tail),
  }
}

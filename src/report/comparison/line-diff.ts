import { diffArrays } from 'diff'
import type { SegmentChange } from '../../cache/segment-changes.js'
import type { Span } from '../../syntax/source.js'
import { NOT_ASCII } from '../../tokens/bytes.js'
import { codePointLabel, visible } from '../terminal.js'
import type { Masks } from './masking.js'

/** A stretch of a line, already safe to show. */
export interface Phrase {
  text: string
  changed: boolean
}

export interface DiffLine {
  sign: ' ' | '-' | '+'
  phrases: Phrase[]
}

export interface Hunk {
  /** Where its first changed line comes from. */
  at?: Span
  lines: DiffLine[]
}

const CONTEXT_LINES = 1
const DEEPEST_INDENT = 12
/** Past these, the rest is shown as replaced whole, which keeps the time linear. */
const MOST_LINE_EDITS = 1000
const MOST_WORD_EDITS = 100

interface Replacement {
  same: string[]
  removed: string[]
  added: string[]
}

/** Runs of what stays, each followed by what is replaced. */
function edits(before: string[], after: string[], maxEditLength: number): Replacement[] {
  const most = Math.min(before.length, after.length)
  let head = 0
  let tail = 0
  while (head < most && before[head] === after[head]) head++
  while (tail < most - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++
  const [old, now] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)]
  const parts = old.length > 0 && now.length > 0 ? diffArrays(old, now, { maxEditLength }) : undefined
  const result: Replacement[] = [
    { same: before.slice(0, head), removed: parts ? [] : old, added: parts ? [] : now },
  ]
  for (const { added, removed, value } of parts ?? []) {
    if (added || removed) result.at(-1)![added ? 'added' : 'removed'] = value
    else result.push({ same: value, removed: [], added: [] })
  }
  return [...result, { same: before.slice(before.length - tail), removed: [], added: [] }]
}

/** White space that is itself the change, or could pass for a plain space, is drawn. */
function changedText(text: string, isLast: boolean): string {
  const draw = (spaces: string): string => spaces.replaceAll(' ', '·').replaceAll('\t', '→')
  const end = isLast || text.trim() === '' ? text.trimEnd().length : text.length
  const drawn = text.slice(0, end) + draw(text.slice(end))
  return visible(drawn).replace(/(?! )\p{Zs}|\p{Join_Control}/gu, codePointLabel)
}

function plainLine(sign: DiffLine['sign'], line: string): DiffLine {
  const text = sign === ' ' ? visible(line) : changedText(line, true)
  return { sign, phrases: [{ text, changed: false }] }
}

function wordsOf(line: string): string[] {
  // Unicode properties are slow to compile.
  const word = NOT_ASCII.test(line)
    ? /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}_]){1,200}|[^]/gu
    : /\w{1,200}|[^]/g
  return line.match(word) ?? []
}

/** Two versions of a line, with the words that differ marked. */
function markWords(before: string, after: string): [DiffLine, DiffLine] {
  const steps = edits(wordsOf(before), wordsOf(after), MOST_WORD_EDITS)
  const side = (sign: '-' | '+', key: 'removed' | 'added'): DiffLine => {
    const all = steps.flatMap(step => [
      { text: step.same.join(''), changed: false },
      { text: step[key].join(''), changed: true },
    ])
    const phrases = all.filter(({ text }) => text !== '')
    const show = ({ text, changed }: Phrase, index: number): string =>
      changed ? changedText(text, index === phrases.length - 1) : visible(text)
    return { sign, phrases: phrases.map((phrase, index) => ({ ...phrase, text: show(phrase, index) })) }
  }
  return [side('-', 'removed'), side('+', 'added')]
}

/** Compact JSON with a member on each line. It is not parsed, which would lose the order of keys such as "404". */
function layOut(json: string): string {
  let depth = 0
  let inString = false
  const newLine = (): string => `\n${'  '.repeat(Math.max(0, Math.min(depth, DEEPEST_INDENT)))}`
  return json.replace(/\\.|\{\}|\[\]|["{}[\],:]/g, token => {
    if (token === '"') inString = !inString
    if (inString) return token
    if (token === '{' || token === '[') return (depth++, token + newLine())
    if (token === '}' || token === ']') return (depth--, newLine() + token)
    return token === ',' ? token + newLine() : token === ':' ? ': ' : token
  })
}

function linesOf(text: string | undefined, isJson: boolean): string[] {
  return text === undefined ? [] : (isJson ? layOut(text) : text).split('\n')
}

/** A change as hunks, with at most `limit` lines. `omitted` counts the changed lines beyond them. */
export function lineDiff(
  change: SegmentChange,
  masks: Masks,
  limit: number,
): { hunks: Hunk[]; omitted: number } {
  const { before, after, part } = change
  if (change.change === 'moved') return { hunks: [], omitted: 0 }
  const isJson = part === 'tools'
  // A message's lead is its role, which may be all that changed.
  const showsRole = part === 'messages' && before && after && before.lead !== after.lead
  const [oldLines, newLines] = [before, after].map(segment =>
    linesOf(segment && (showsRole ? segment.lead.trimStart() : '') + masks.text(segment), isJson),
  )
  const steps = edits(oldLines!, newLines!, MOST_LINE_EDITS)
  const source = (after ?? before)!
  const lengths = linesOf(source.text, isJson).map(text =>
    isJson ? text.trimStart().replace('": ', '":').length : text.length + 1,
  )
  const hunks: Hunk[] = []
  let [room, omitted, line, offset] = [limit, 0, 0, 0]
  const advance = (count: number): void => {
    for (const end = line + count; line < end; line++) offset += lengths[line] ?? 0
  }

  for (const { same, removed, added } of steps) {
    const isChange = removed.length + added.length > 0
    const context = (lines: string[]): DiffLine[] => lines.map(text => plainLine(' ', text))
    const joins = isChange && hunks.length > 0 && same.length <= 2 * CONTEXT_LINES
    if (room > 0) hunks.at(-1)?.lines.push(...context(joins ? same : same.slice(0, CONTEXT_LINES)))
    advance(same.length)
    if (!isChange) continue
    if (room > 0 && !joins) {
      const { at } = source.trace(Math.min(offset + Number(isJson && offset > 0), source.text.length))
      hunks.push({ at, lines: context(same.slice(-CONTEXT_LINES)) })
    }
    const old = removed.slice(0, Math.max(Math.ceil(room / 2), room - added.length))
    const now = added.slice(0, room - old.length)
    const pairs = old.slice(0, now.length).map((text, index) => markWords(text, now[index]!))
    const lines = hunks.at(-1)?.lines
    old.forEach((text, index) => lines!.push(pairs[index]?.[0] ?? plainLine('-', text)))
    now.forEach((text, index) => lines!.push(pairs[index]?.[1] ?? plainLine('+', text)))
    room -= old.length + now.length
    omitted += removed.length + added.length - old.length - now.length
    advance(added.length)
  }
  return { hunks, omitted }
}

/** Shortens the long unchanged stretches of a line to what lies near a change. */
export function elide({ sign, phrases }: DiffLine, reach: number, most: number): Phrase[] {
  const head = (text: string, count: number): string =>
    text.slice(0, count).replace(/(?<= )[^ ]{1,12}$|\p{Cs}$/u, '')
  const tail = (text: string): string => text.slice(-reach).replace(/^[^ ]{1,12}(?= )|^\p{Cs}/u, '')
  const hasMark = phrases.some(phrase => phrase.changed)
  return phrases.map(({ text, changed }, index) => {
    if (changed || (!hasMark && sign !== ' '))
      return { text: text.length > most ? `${head(text, most)}…` : text, changed }
    if (text.length <= (hasMark ? 2 : 3) * reach) return { text, changed }
    const start = index > 0 || !hasMark ? head(text, hasMark ? reach : 3 * reach) : ''
    return { text: `${start}…${index < phrases.length - 1 ? tail(text) : ''}`, changed }
  })
}

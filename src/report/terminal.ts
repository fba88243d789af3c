// Both libraries are slow to start, and many reports need neither.
const stringWidth = (text: string): number =>
  (require('fast-string-width') as typeof import('fast-string-width')).default(text)
const wrapAnsi = (text: string, width: number): string =>
  (require('fast-wrap-ansi') as typeof import('fast-wrap-ansi')).wrapAnsi(text, width)

type Colors = Record<
  'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan' | 'magenta' | 'inverse',
  (text: string) => string
>

/** How a report for people is drawn. */
export interface Style {
  colors: Colors
  /** In columns. */
  width: number
}

/** ASCII and the reports' own symbols (·×–…→─ and the bars) need no pattern of Unicode properties, which is slow to make. */
const WIDE_OR_ODD = /[^ -~\xb7\xd7\u2013\u2026\u2192\u2500\u2588-\u258f\u2591]/

export function codePointLabel(character: string): string {
  return `<U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}>`
}

/** Someone's text as one line that can only be read: nothing in it can move the cursor, or hide. */
export function visible(text: string): string {
  if (!WIDE_OR_ODD.test(text)) return text
  // Controls, and characters that draw nothing or reorder their neighbours. Joiners within emoji and words stay.
  const hidden =
    /(?!\p{Join_Control}|\ufe0e|\ufe0f)[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\ufff9-\ufffb]|(?<![^\0-\x7f])\p{Join_Control}|(?<![^\0-\x7f]|[\d#*])(?:\ufe0e|\ufe0f)/gu
  return text.replace(hidden, character =>
    character === '\t' ? '\\t' : character === '\n' ? '\\n' : codePointLabel(character),
  )
}

/** Joins a report's lines, breaking anything that a CI runner would take from its log as a command. */
export function finish(lines: readonly string[]): string {
  const inert = (line: string): string =>
    line.replace(/^(\s*):(?=:)/, '$1\\:').replace(/##(?=\w*\[)/g, '#\\#')
  return lines.map(line => `${inert(line).trimEnd()}\n`).join('')
}

/** Columns on screen, colours aside. */
export function widthOf(text: string): number {
  return WIDE_OR_ODD.test(text) ? stringWidth(text) : text.length
}

/** The start of plain text, or with `keep: 'end'` its end, in at most `width` columns. */
export function clip(text: string, width: number, keep: 'start' | 'end' = 'start'): string {
  const reach = Math.max(width, 1) * 4
  if (text.length <= reach && widthOf(text) <= width) return text
  const characters = keep === 'start' ? [...text.slice(0, reach)] : [...text.slice(-reach)].reverse()
  const kept: string[] = []
  let used = 1
  for (const character of characters) {
    if ((used += widthOf(character)) > width) break
    kept.push(character)
  }
  return keep === 'start' ? `${kept.join('')}…` : `…${kept.reverse().join('')}`
}

export function pad(text: string, width: number, side: 'left' | 'right' = 'right'): string {
  const spaces = ' '.repeat(Math.max(0, width - widthOf(text)))
  return side === 'right' ? text + spaces : spaces + text
}

/** Breaks a sentence between words. A word that is too long for a line stays whole, so that a path can be copied. */
export function wrap(text: string, width: number, indent: string = ''): string[] {
  const lines =
    width === Infinity || widthOf(indent + text) <= width
      ? [text]
      : wrapAnsi(text, width - widthOf(indent)).split('\n')
  return lines.map(line => indent + line)
}

/** A bar in eighths of a column. `rest` fills what is left. */
export function bar(fraction: number, width: number, rest: string = '░'): string {
  const eighths = Math.max(fraction > 0 ? 1 : 0, Math.floor(Math.min(fraction, 1) * width * 8))
  const filled = '█'.repeat(eighths >> 3) + ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'][eighths & 7]
  return filled + rest.repeat(width - filled.length)
}

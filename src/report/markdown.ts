import { clip, visible } from './terminal.js'

/** A run of backticks that nothing in the text can close. */
export function backticks(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least))
}

/** Someone's text as a code span, in which no markup, HTML or mention is live. */
export function code(text: string): string {
  const safe = clip(visible(text), 200)
  const [ticks, space] = [backticks(safe, 1), /^[` ]|[` ]$|^$/.test(safe) ? ' ' : '']
  return ticks + space + safe + space + ticks
}

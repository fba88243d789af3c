// Secrets whose form tells nothing, and which only the name before them gives away.
import { toSnakeCase } from '../syntax/suggest.js'
import { isOpaque, isSecretName } from './names.js'

/** A name, what joins it to its value, and any opening quote, in JSON's escapes too. */
const SETTING =
  /(?<![\w-])([\w-]{3,64})(\\?["']?\]?[ \t]{0,20}(?::=|=>|[:=](?![:=]))[ \t]{0,20}|(?<=--[\w-]+) (?!-)|(?<=<\w+)>)(\\?["'])?/g
const BARE_VALUE = /[^\s"'`\\<]{1,512}/y
const QUOTED_VALUE = /[^\n"'\\]{1,512}/y
/** A placeholder, a call, a type, or the name of a place where the secret is kept. */
const NO_VALUE =
  /^(?:[$<{%*`[(]|\.\.\.|[\w.]{1,80}[([]|(?:process\.env|os\.environ|env|config|settings|self|this)\.|(?:string|str|true|false|null|none|undefined|required|optional|pass|password)\W*$)/i

/** People choose passwords, so one needs no digit where the syntax shows that it is a value and not prose or code. */
function isPassword(name: string, joint: string, isQuoted: boolean, value: string, next = '\n'): boolean {
  if (!/pass|pw/.test(name) || value.length < 4) return false
  if (isQuoted || joint === '>' || /\d/.test(value)) return true
  const isCode = /^[\w.]+[,)]|^[a-z]+[A-Z_.][\w.]*;?$/.test(value)
  return !isCode && (joint === '=' || (joint !== ' ' && /[\n\r"\\]/.test(next)))
}

/** Where the values of settings such as `DB_PASSWORD=…` stand. */
export function settingValues(text: string): { start: number; end: number }[] {
  const found = []
  for (const { index, 0: match, 1: spelt, 2: joint, 3: quote } of text.matchAll(SETTING)) {
    const name = toSnakeCase(spelt!)
    if (name !== 'pwd' && !isSecretName(name)) continue
    const pattern = quote ? QUOTED_VALUE : BARE_VALUE
    const start = (pattern.lastIndex = index + match.length)
    const value = pattern.exec(text)?.[0] ?? ''
    const end = start + value.length
    // On its own, `pwd` is more often the working directory.
    if (NO_VALUE.test(value) || (name === 'pwd' && /^[~.]|^\w:|\//.test(value))) continue
    if (isOpaque(value.split(' ')[0]!) || isPassword(name, joint!, !!quote, value, text[end]))
      found.push({ start, end })
  }
  return found
}

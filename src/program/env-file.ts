import { parse } from 'dotenv'
import { error, warning, type Diagnostic } from '../syntax/diagnostic.js'
import { refuseConflict } from '../syntax/conflicts.js'
import { LIMITS, MOST_FAULTS } from '../syntax/limits.js'
import type { Source } from '../syntax/source.js'
import type { Variable } from './variable.js'
import { refuseManyValues } from '../syntax/json-file.js'
import { foldNames } from './vars-file.js'

const ASSIGNMENT = /^(\s*(?:export\s+)?)([\w.-]+)(?:\s*=|:(?=\s))/
/** How other shells set a variable; dotenv passes these lines over. */
const FOREIGN_ASSIGNMENT = /^(\s*(?:set\s+"?|\$env:|declare\s+-x\s+|\$))(\w+)\s*=/i

/** A drive, a share or a dot before a backslash, or a backslash that starts no usual escape. */
const WINDOWS_PATH = /(?:(?<![\w\\])[A-Za-z]:|["\s;]\.\.?|%)\\|\\(?![nt"'$]|r\\n)/

/** The closing quote of a value that opens with one at `open`, or -1. */
function closingQuote(text: string, open: number): number {
  let close = open
  do close = text.indexOf(text[open]!, close + 1)
  while (close > 0 && text[close - 1] === '\\' && !/^[ \t]*(\n|$)/.test(text.slice(close + 1, close + 80)))
  return close
}

/** What dotenv would silently get wrong about a value, given the rest of its line and what it read. */
function hazard(typed: string, value: string | undefined): string | undefined {
  if (value === undefined) return 'is set in a form that env files do not have. Write NAME=value'
  const quote = /^["'`]/.exec(typed.trimStart())?.[0]
  const quoted = quote === '"' ? typed.slice(0, closingQuote(typed, typed.indexOf('"')) + 1 || undefined) : ''
  if (/\\[nr]/.test(quoted) && WINDOWS_PATH.test(quoted))
    return 'looks like a Windows path, but in double quotes \\n and \\r are line breaks. Use single quotes, and type any line break as one'
  if (quote && !value.startsWith(quote)) return undefined
  if (quote && !value.includes(quote, 1)) return 'opens a quote that is never closed. Close it'
  const hash = typed.indexOf('#')
  const touches =
    hash >= 0 && (!/\s/.test(typed[hash - 1] ?? '') || (value === '' && /\S/.test(typed[hash + 1] ?? '')))
  return touches ? 'has a "#" that would start a comment and cut it short. Quote the value' : undefined
}

/** dotenv reads the values. It gives no positions and reports nothing, so the lines are walked for those. */
export function readEnvVariables(source: Source, problems: Diagnostic[]): Variable[] {
  refuseConflict(source)
  const { text } = source
  const assignments = /[=:].*/g
  for (let count = 1; assignments.test(text); count++)
    if (count > LIMITS.values) refuseManyValues(source.file)
  const values = new Map(Object.entries(parse(text, { fast: true })))
  const variables = new Map<string, Variable>()
  /** The unquoted value on the line above, which a stray line may have been meant to continue. */
  let above: Variable | undefined
  for (let offset = 0, end; offset < text.length; offset = end + 1) {
    const endOfLine = (from: number): number =>
      text.includes('\n', from) ? text.indexOf('\n', from) : text.length
    end = endOfLine(offset)
    const line = text.slice(offset, end)
    const match = ASSIGNMENT.exec(line) ?? FOREIGN_ASSIGNMENT.exec(line)
    const open = above
    above = undefined
    if (!match) {
      if (/^\s*(#|$)/.test(line)) continue
      if (open) {
        const message = `"${open.name}" seems to go on in the next line, which would be left out. Quote the whole value.`
        variables.set(open.name, {
          ...open,
          value: undefined,
          fault: error('invalid-value', message, open.at),
        })
      }
      if (problems.length >= MOST_FAULTS) continue
      const message =
        'This line is not NAME=value, so it sets nothing. A value over several lines needs quotes.'
      problems.push(warning('skipped-line', message, { source, offset }))
      continue
    }
    const name = match[2]!
    const typed = line.slice(match[0].length)
    const value = ASSIGNMENT.test(line) ? values.get(name) : undefined
    const at = { source, offset: offset + match[1]!.length, length: name.length }
    const wrong = hazard(typed, value)
    const fault = wrong === undefined ? undefined : error('invalid-value', `"${name}" ${wrong}.`, at)
    variables.set(name, { name, value: fault ? undefined : value, at, fault })
    if (!fault && !/^\s*["'`]/.test(typed)) above = variables.get(name)
    if (!fault && value?.includes('\n') && /^\s*["'`]/.test(typed)) {
      end = endOfLine(Math.max(end, closingQuote(text, end - typed.trimStart().length)))
    }
  }
  for (const [name, value] of values) if (!variables.has(name)) variables.set(name, { name, value })
  return foldNames([...variables.values()], problems)
}

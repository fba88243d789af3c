import { MOST_FAULTS } from './limits.js'

/** A stretch of a template: literal text, or a reference to a variable. */
export interface Piece {
  readonly offset: number
  /** The literal text, or the reference as written. */
  readonly text: string
  readonly variable?: string
}

export interface TemplateFault {
  readonly code: 'malformed-reference' | 'unclosed-raw'
  readonly message: string
  readonly offset: number
  readonly length: number
}

export interface Template {
  readonly text: string
  readonly pieces: readonly Piece[]
  readonly faults: readonly TemplateFault[]
  /** Where the first `{{` with no `}}` after it stands. From there on, all is literal. */
  readonly unclosed?: number
}

export const VARIABLE_NAME = /^[a-z][a-z0-9_]*$/
export const VARIABLE_NAME_RULE = 'A name is a lower-case letter, then lower-case letters, digits or "_".'

const RAW_OPEN = '{{#raw}}'
const RAW_CLOSE = '{{/raw}}'
const GROUP = /\{\{([^{}]*)\}\}/y
const KEEP_BRACES = `For literal braces, wrap them in ${RAW_OPEN}…${RAW_CLOSE} or set "interpolate: false".`

function describeGroup(inside: string | undefined): string {
  if (inside === undefined) return `This "{{" opens no reference, yet a "}}" follows it. ${KEEP_BRACES}`
  if (inside === '/raw') return `This ${RAW_CLOSE} has no ${RAW_OPEN} before it.`
  const likely = inside.trim().toLowerCase().replaceAll('-', '_')
  const hint =
    VARIABLE_NAME.test(likely) && likely.length < 40 ? `Did you mean {{${likely}}}?` : VARIABLE_NAME_RULE
  return `This is not a variable reference. ${hint} ${KEEP_BRACES}`
}

/** What a raw tag removes: itself, or its whole line when it stands alone there. */
function tagExtent(text: string, at: number, length: number): [start: number, end: number] {
  const isBlank = (index: number): boolean => text[index] === ' ' || text[index] === '\t'
  let start = at
  let end = at + length
  while (isBlank(start - 1)) start--
  while (isBlank(end)) end++
  if (start > 0 && text[start - 1] !== '\n') return [at, at + length]
  if (end === text.length) return [Math.max(0, start - 1), end]
  const lineEnd = text.startsWith('\r\n', end) ? 2 : text[end] === '\n' ? 1 : 0
  return lineEnd ? [start, end + lineEnd] : [at, at + length]
}

/** Scans in linear time and never throws: what is wrong comes back in `faults`. */
export function scanTemplate(text: string, interpolate: boolean): Template {
  const pieces: Piece[] = []
  const faults: TemplateFault[] = []
  let done = 0
  const literalUpTo = (end: number, resume: number): void => {
    if (end > done) pieces.push({ offset: done, text: text.slice(done, end) })
    done = resume
  }

  let open = interpolate ? text.indexOf('{{') : -1
  const lastClose = open < 0 ? -1 : text.lastIndexOf('}}')
  while (open >= 0 && open + 2 <= lastClose) {
    GROUP.lastIndex = open
    const inside = GROUP.exec(text)?.[1]
    let next = open + (inside === undefined ? 2 : inside.length + 4)
    if (inside === '#raw') {
      const close = text.indexOf(RAW_CLOSE, next)
      if (close < 0) {
        const message = `This ${RAW_OPEN} is never closed. Add ${RAW_CLOSE} after the literal text.`
        faults.push({ code: 'unclosed-raw', message, offset: open, length: RAW_OPEN.length })
        open = -1
        break
      }
      literalUpTo(...tagExtent(text, open, RAW_OPEN.length))
      literalUpTo(...tagExtent(text, close, RAW_CLOSE.length))
      next = done
    } else if (inside !== undefined && VARIABLE_NAME.test(inside)) {
      literalUpTo(open, next)
      pieces.push({ offset: open, text: text.slice(open, next), variable: inside })
    } else if (faults.length < MOST_FAULTS) {
      faults.push({
        code: 'malformed-reference',
        message: describeGroup(inside),
        offset: open,
        length: next - open,
      })
    }
    open = text.indexOf('{{', next)
  }
  literalUpTo(text.length, text.length)
  return {
    text,
    pieces,
    faults,
    unclosed: open < 0 ? undefined : open,
  }
}

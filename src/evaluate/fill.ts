import { spanIn, type Body } from '../program/section.js'
import type { Values } from '../program/variable.js'
import { error, fail, hasErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { LIMITS, MOST_FAULTS } from '../syntax/limits.js'
import type { Span } from '../syntax/source.js'
import { nearest } from '../syntax/suggest.js'
import { factsOf, type Environment } from './view.js'

/** Past this many, more faults in templates tell the reader nothing and only cost memory. */
const MOST_PROBLEMS = 10_000

/** One stretch of rendered text and where it came from: together they are the source map. */
export interface Stretch {
  readonly start: number
  readonly end: number
  /** Where literal text starts, or the reference that a value fills. */
  readonly at?: Span
  readonly variable?: string
}

/** What a template is filled from. */
export interface Filling {
  readonly environment: Environment
  readonly values: Readonly<Values>
  readonly lenient: boolean
  readonly problems: Diagnostic[]
}

export function checkRenderedSize(size: number): void {
  if (size <= LIMITS.totalBytes) return
  fail(
    'limit-exceeded',
    'The rendered prompt is over the limit of 256 MiB. Look for a large value that is used often.',
  )
}

/** Reports why a reference has no text to stand for. `section` is named when there is no file to point at. */
export function reportReference(
  { name, section, at }: { name: string; section: string; at?: Span },
  values: Readonly<Values>,
  environment: Environment,
  problems: Diagnostic[],
): void {
  const report = (code: string, message: string): void =>
    void problems.push(error(code, at ? message : `Section "${section}": ${message}`, at))
  const give = `Give it with --var ${name}=… (in code, "variables")`

  if (!Object.hasOwn(values, name)) {
    const likely = problems.length < MOST_FAULTS ? nearest(name, Object.keys(values)) : undefined
    const place = likely && factsOf(environment, likely)?.position
    const hint = likely
      ? `Did you mean "${likely}"${place ? ` (${place.file}:${place.line})` : ''}?`
      : `${give}, set it in vars.json, or declare it under "variables" in dsh-prompt.json.`
    return report('unknown-variable', `No variable is named "${name}". ${hint}`)
  }
  if (values[name] !== undefined && values[name] !== null)
    return report('invalid-value', `The value of "${name}" is not text. Turn it into a string first.`)
  const fault = factsOf(environment, name)?.fault
  if (fault) problems.push(fault)
  else report('missing-value', `The variable "${name}" has no value. ${give}.`)
}

/** A template's text with its values in place; empty if it has a problem. `map` collects its source map. */
export function fill(
  body: Body,
  { environment, values, lenient, problems }: Filling,
  map?: Stretch[],
): string {
  const { name: section, template } = body
  const room = problems.length >= MOST_PROBLEMS && hasErrors(problems) ? 0 : MOST_FAULTS
  let faults = 0
  for (const { code, message, offset, length } of template.faults) {
    const at = spanIn(body, offset, length)
    if (++faults <= room)
      problems.push(error(code, at ? message : `Section "${section}", offset ${offset}: ${message}`, at))
  }
  let text = ''
  for (const { variable: name, offset, text: written } of template.pieces) {
    let piece = name === undefined ? written : Object.hasOwn(values, name) ? values[name] : null
    if (piece === undefined && lenient && !factsOf(environment, name!)?.fault) piece = `<${name}>`
    if (typeof piece === 'string') {
      map?.push({
        start: text.length,
        end: text.length + piece.length,
        variable: name,
        at: spanIn(body, offset, written.length),
      })
      checkRenderedSize((text += piece).length)
    } else if (++faults <= room) {
      reportReference(
        { name: name!, section, at: spanIn(body, offset, written.length) },
        values,
        environment,
        problems,
      )
    }
  }
  return faults > 0 ? '' : text
}

import { MOST_FAULTS } from './limits.js'
import { positionOf, type Position, type Span } from './source.js'

/** Only an error stops a build. */
export type Severity = 'error' | 'warning'

/** One problem, as plain data. No field ever holds a variable's value. */
export interface Diagnostic {
  /** Stable, such as `unknown-variable`. */
  code: string
  severity: Severity
  /** What is wrong and how to fix it. */
  message: string
  /** Relative to the working directory. */
  file?: string
  /** From 1. */
  line?: number
  /** From 1, in UTF-16 units. */
  column?: number
  /** Just past the last character at fault. */
  endLine?: number
  endColumn?: number
  /** Other places that bear on it. */
  related?: (Position & { message: string })[]
  /** The text that mends it, in place of the range. */
  fix?: string
  /** The source line around the problem; `start` and `length` mark the fault within `text`. */
  frame?: { text: string; start: number; length: number }
}

const FRAME_REACH = 200

function frameOf({ source, offset, length = 1 }: Span, column: number): Diagnostic['frame'] {
  const start = Math.min(column - 1, FRAME_REACH)
  const text = source.text.slice(offset - start, offset + FRAME_REACH).split('\n', 1)[0]!
  return { text, start, length: Math.max(1, Math.min(length, text.length - start)) }
}

/** What a diagnostic can carry beside its message. */
export interface Details {
  /** Each place with a few words on what stands there. One without a place is left out. */
  related?: readonly (readonly [at: Span | undefined, message: string])[]
  fix?: string
}

/** `at` is a place in a source, or the name of a file that is at fault as a whole. */
export function error(code: string, message: string, at?: Span | string, details: Details = {}): Diagnostic {
  const diagnostic: Diagnostic = { code, severity: 'error', message }
  const related = details.related?.flatMap(([span, message]) =>
    span ? { ...positionOf(span), message } : [],
  )
  if (related?.length) diagnostic.related = related
  if (at === undefined) return diagnostic
  if (typeof at === 'string') return { ...diagnostic, file: at, line: 1, column: 1, endLine: 1, endColumn: 1 }
  const start = positionOf(at)
  const end = positionOf({ ...at, offset: Math.min(at.offset + (at.length ?? 1), at.source.text.length) })
  Object.assign(diagnostic, start, { endLine: end.line, endColumn: end.column })
  if (details.fix !== undefined) diagnostic.fix = details.fix
  if (!at.source.confidential) diagnostic.frame = frameOf(at, start.column)
  return diagnostic
}

export function warning(code: string, message: string, at?: Span | string, details?: Details): Diagnostic {
  return { ...error(code, message, at, details), severity: 'warning' }
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(diagnostic => diagnostic.severity === 'error')
}

/** Orders by UTF-16 code unit, so that no locale changes a result. */
export function byCodeUnit(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0
}

/** In file order, with a finding that several scopes share listed once, and a missing value once for all its uses. */
export function tidy(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const unique = new Map(diagnostics.map(d => [[d.file, d.line, d.column, d.code, d.message].join('\0'), d]))
  const sorted = [...unique.values()].sort(
    (a, b) =>
      byCodeUnit(a.file ?? '', b.file ?? '') ||
      (a.line ?? 0) - (b.line ?? 0) ||
      (a.column ?? 0) - (b.column ?? 0),
  )
  const missing = new Map<string, Diagnostic>()
  return sorted.flatMap(each => {
    const { code, message, file, line = 1, column = 1 } = each
    if (code !== 'missing-value' || !file) return each
    const first = missing.get(message)
    if (first)
      first.related = [...(first.related ?? []), { file, line, column, message: 'Also here.' }].slice(
        0,
        MOST_FAULTS,
      )
    return first ? [] : missing.set(message, { ...each }).get(message)!
  })
}

/** Every failure of the library. `diagnostics` holds all the problems that were found. */
export class PromptError extends Error {
  override readonly name = 'PromptError'
  readonly diagnostics: Diagnostic[]

  constructor(diagnostics: readonly Diagnostic[], options?: { cause?: unknown }) {
    const all = tidy(diagnostics)
    const place = (d: Diagnostic): string => (d.file ? `${d.file}:${d.line}:${d.column} ` : '')
    super(all.map(d => `${place(d)}${d.code}: ${d.message}`).join('\n'), options)
    this.diagnostics = all
  }
}

export function fail(code: string, message: string, at?: Span | string, details?: Details): never {
  throw new PromptError([error(code, message, at, details)])
}

export function throwIfErrors(diagnostics: readonly Diagnostic[]): void {
  if (hasErrors(diagnostics)) throw new PromptError(diagnostics)
}

/** Adds any number of problems; `push(...more)` overflows the stack on a long list. */
export function note(problems: Diagnostic[], more: Iterable<Diagnostic>): void {
  for (const problem of more) problems.push(problem)
}

/** Runs one step, and on a `PromptError` notes its problems so that the other steps still run. */
export function attempt<T>(problems: Diagnostic[], step: () => T): T | undefined {
  try {
    return step()
  } catch (thrown) {
    note(problems, diagnosticsOf(thrown))
    return undefined
  }
}

/** The problems in a caught `PromptError`; anything else is thrown again. */
export function diagnosticsOf(thrown: unknown): Diagnostic[] {
  if (thrown instanceof PromptError) return thrown.diagnostics
  throw thrown
}

import { fail } from '../syntax/diagnostic.js'
import type { Span } from '../syntax/source.js'

export const GLOBAL = 'global'

// Scope names become output file names, so they hold nothing that a file system treats specially.
// The full pattern takes milliseconds to compile, so it is made only for a name that is not ASCII.
const ASCII_SEGMENT = /^\w[\w.:@+-]*$/
const SEGMENT = '^[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_.:@+-]*$'
const DEEPEST = 32

/** The full name of scope `name` below `parent`. A leading `global/` is the same as none. */
export function scopeName(name: string, parent: string = GLOBAL, at?: Span): string {
  const segments = `${parent}/${name}`.split('/')
  while (segments[0] === GLOBAL) segments.shift()
  if (segments[0]?.toLowerCase() === GLOBAL) {
    fail(
      'invalid-scope',
      `The scope "${segments[0]}" differs only in case from "${GLOBAL}". Did you mean that?`,
      at,
    )
  }
  if (
    typeof name !== 'string' ||
    segments.length > DEEPEST ||
    !segments.every(segment => ASCII_SEGMENT.test(segment) || new RegExp(SEGMENT, 'u').test(segment))
  ) {
    const rule = `Use letters, digits, "-", "_" and ".", with "/" to nest up to ${DEEPEST} deep and "," between scopes.`
    fail('invalid-scope', `"${name}" is not a scope name. ${rule}`, at)
  }
  return segments.join('/') || GLOBAL
}

/** `global`, then each ancestor, then the scope itself. */
export function scopeChain(scope: string): string[] {
  if (scope === GLOBAL) return [GLOBAL]
  return [GLOBAL, ...scope.split('/').map((_, index, segments) => segments.slice(0, index + 1).join('/'))]
}

/** The scopes that a `scope` field names below `parent`, each once. Naming none means `parent` itself. */
export function scopesBelow(
  parent: string,
  names: string | readonly string[] | undefined,
  at?: Span,
): string[] {
  const all = typeof names === 'object' ? names : names === undefined ? undefined : [names]
  return all?.length ? [...new Set(all.map(name => scopeName(name, parent, at)))] : [parent]
}

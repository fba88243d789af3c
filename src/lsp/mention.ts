import type { Span } from '../syntax/source.js'

/**
 * One place where a name is written. A field goes by its path, as `skills[].name`.
 * A value goes by its subject and its text, as `mode=plan`.
 */
export interface Mention {
  readonly kind: 'variable' | 'field' | 'value' | 'tool' | 'partial' | 'scope'
  readonly name: string
  /** The name alone. It is empty where the file's own name gives it. */
  readonly at: Required<Span>
  /** An alias is a loop's item or a partial's argument, which stands for the name without spelling it. */
  readonly role: 'use' | 'definition' | 'alias'
}

export type Note = (kind: Mention['kind'], name: string, at: Span, role?: Mention['role']) => void

export function isSame(a: Mention, b: Pick<Mention, 'kind' | 'name'>): boolean {
  return a.kind === b.kind && a.name === b.name
}

export function textAt({ source, offset, length }: Required<Span>): string {
  return source.text.slice(offset, offset + length)
}

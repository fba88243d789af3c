import type { Span } from '../syntax/source.js'

/**
 * One place where a name is written. A field goes by its path, as `skills[].name`, and so does a loop's item.
 * A value goes by its subject and its text, as `mode=plan`.
 */
export interface Mention {
  readonly kind: 'variable' | 'field' | 'value' | 'tool' | 'partial' | 'scope'
  readonly name: string
  /** The name alone. It is empty where the file's own name gives it. */
  readonly at: Required<Span>
  readonly defines: boolean
}

export type Note = (kind: Mention['kind'], name: string, at: Span, defines?: boolean) => void

export function isSame(a: Mention, b: Pick<Mention, 'kind' | 'name'>): boolean {
  return a.kind === b.kind && a.name === b.name
}

export function textAt({ source, offset, length }: Required<Span>): string {
  return source.text.slice(offset, offset + length)
}

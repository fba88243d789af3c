import { withoutCode } from '../syntax/code.js'
import { attempt, type Diagnostic } from '../syntax/diagnostic.js'
import { readFrontmatter } from '../syntax/frontmatter.js'
import type { Source, Span } from '../syntax/source.js'
import type { YamlNode } from '../syntax/yaml.js'

/** Another program's frontmatter. */
export interface Header {
  /** Where the text after it starts: 0 if there is none. */
  readonly end: number
  /** Each value as text, a list's with commas. */
  readonly fields: ReadonlyMap<string, { text: string; at: Span }>
}

function textOf(node: YamlNode | undefined): string | undefined {
  if (node?.type === 'text') return node.text
  return node?.type === 'list' && !node.items.some(({ type }) => type === 'alias')
    ? node.items.map(textOf).join(',')
    : undefined
}

/** Agents take more than YAML, such as a bare `*.ts`, so a value that is not YAML counts as it is typed. */
export function headerOf(source: Source, problems: Diagnostic[]): Header {
  const frontmatter = attempt(problems, () => readFrontmatter(source))
  const entries = attempt(problems, () => frontmatter?.entries())
  const fields = entries?.map(
    ({ key, at, typed, value }) => [key, { at, text: (textOf(attempt([], value)) ?? typed).trim() }] as const,
  )
  // Prose between two rules is no frontmatter, even a heading, which YAML takes for a comment.
  const isThere = entries?.length || frontmatter?.yaml.trim() === ''
  return { end: isThere ? frontmatter!.end : 0, fields: new Map(fields) }
}

/** A text less its HTML comments that start a line outside code. */
export function withoutComments(text: string, keepOffsets = false): string {
  const prose = text.includes('<!--') ? withoutCode(text) : ''
  const opening = /^ {0,3}<!--/gm
  let kept = ''
  let from = 0
  for (let match; (match = opening.exec(prose));) {
    const end = text.indexOf('-->', match.index) + 3
    if (end < 3) break
    kept += text.slice(from, match.index) + (keepOffsets ? ' '.repeat(end - match.index) : '')
    opening.lastIndex = from = end
  }
  return kept + text.slice(from)
}

/** Each `@path` outside code, once. A backslash lets a path hold a space. */
export function importsOf(source: Source, stripsComments = false): { path: string; at: Span }[] {
  if (!source.text.includes('@')) return []
  const prose = withoutCode(stripsComments ? withoutComments(source.text, true) : source.text)
  const imports = new Map<string, Span>()
  for (const { 0: written, index } of prose.matchAll(/(?<!\S)@(?:\\ |\S){1,1024}/g)) {
    const path = written.slice(1).replaceAll('\\ ', ' ')
    if (!imports.has(path)) imports.set(path, { source, offset: index, length: written.length })
  }
  return [...imports].map(([path, at]) => ({ path, at }))
}

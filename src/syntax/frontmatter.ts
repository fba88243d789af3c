import matter from 'gray-matter'
import { EVENT_ID, getScalarValue, parseEvents, YAMLException } from 'js-yaml'
import { fail } from './diagnostic.js'
import { SECTION_KEYS } from '../program/entry.js'
import { LIMITS } from './limits.js'
import type { Source, Span } from './source.js'

/** YAML with every scalar left as the text that was typed. A map's items alternate key and value. */
export type YamlNode =
  | { type: 'text'; text: string; at: Span }
  | { type: 'list' | 'map'; items: YamlNode[]; at: Span }
  | { type: 'alias'; at: Span }

/** Where a file's frontmatter stands, fences included. */
export interface Fence {
  start: number
  /** The line end before the closing fence. */
  close: number
  /** The start of the line after the closing fence. */
  end: number
}

const OUR_KEY = new RegExp(`^ *(?:${SECTION_KEYS.join('|')}) *:`, 'im')
// The alternatives overlap, so they stand in a lookahead, which is never backtracked into.
const KEY_LINES = String.raw`(?:(?= *[\w-]+ *[:=]|[ \t]+\S|- |#).*\n|[ \t]*\n){1,40}`
const FENCE_LIKE = String.raw`[ \t\u00a0\u200b\ufeff]*(?:-{2,}|[–—]+-*|\+{3})[ \t\u200b]*`
const HEADING_OR_COMMENT = String.raw`(?:#{1,6} .*|<!--(?:(?!-->)[^])*--> *)`
/** Keys that were meant as frontmatter, but stand below a heading or a comment, or lack a proper opening fence. */
const BELOW_HEADING = new RegExp(`^(${HEADING_OR_COMMENT}\\n\\s*)--- *\\n(${KEY_LINES})--- *(?:\\n|$)`)
const BADLY_OPENED = new RegExp(`^(?:${FENCE_LIKE}\\n|(?=[\\w-]+:))(${KEY_LINES})${FENCE_LIKE}(?:\\n|$)`)
const LOOK_AHEAD = 2048

function reject(source: Source, offset: number, message: string, length?: number): never {
  return fail('invalid-frontmatter', message, { source, offset, length })
}

/** The start of the first line, from `offset` on, that is not blank. */
export function skipBlankLines(text: string, offset: number): number {
  const ink = /\S/g
  ink.lastIndex = offset
  return ink.test(text) ? Math.max(offset, text.lastIndexOf('\n', ink.lastIndex - 1) + 1) : text.length
}

function lineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset)
  return end < 0 ? text.length : end
}

function rejectMisplaced(source: Source, start: number): void {
  const head = source.text.slice(start, start + LOOK_AHEAD)
  const [, above = '', below = ''] = BELOW_HEADING.exec(head) ?? []
  if (OUR_KEY.test(below)) {
    const message = 'Frontmatter must come first in the file. Move this block to the top.'
    reject(source, start + above.length, message, 3)
  }
  const keys = BADLY_OPENED.exec(head)?.[1]
  // Between a text's own "Name: …" line and a rule, one capitalised key is prose.
  if (keys && (/^\w/.test(head) ? new RegExp(OUR_KEY, 'm') : OUR_KEY).test(keys.replaceAll('=', ':'))) {
    reject(
      source,
      start,
      'Frontmatter is YAML that opens with a line of exactly "---". Add or mend that line.',
      3,
    )
  }
}

/** Finds the fences without reading what is between them. */
export function findFence(source: Source): Fence | undefined {
  const { text } = source
  const start = skipBlankLines(text, 0)
  const opening = text.slice(start, lineEnd(text, start)).trimEnd()
  if (opening !== '---') {
    if (
      /^---(?:[ \t]*[A-Za-z][\w.+#-]*(?<!-)$|[ \t]*[a-z]\w*:|[A-Za-z](?!.*---$))/.test(
        opening.slice(0, LOOK_AHEAD),
      )
    ) {
      const message =
        'Nothing may follow the opening "---": frontmatter is YAML and is never run. Remove the rest.'
      reject(source, start, message, opening.length)
    }
    rejectMisplaced(source, start)
    return undefined
  }
  const close = text.indexOf('\n---', start)
  if (close < 0)
    reject(source, start, 'This frontmatter is never closed. Add a line of "---" after its keys.', 3)
  const end = lineEnd(text, close + 1)
  if (text.slice(close + 4, end).trim() !== '') {
    reject(source, close + 1, 'Frontmatter closes with "---" alone on its line.', end - close - 1)
  }
  return { start, close, end: Math.min(end + 1, text.length) }
}

function toTree(source: Source, yaml: string, base: number): YamlNode | undefined {
  const top: YamlNode[] = []
  const open = [top]
  let anchored = false
  let at: Span = { source, offset: base }
  for (const event of parseEvents(yaml, { maxDepth: LIMITS.depth + 2 })) {
    const items = open.at(-1)!
    if (event.type === EVENT_ID.DOCUMENT) open.push(top)
    else if (event.type === EVENT_ID.POP) open.pop()
    else if (event.type === EVENT_ID.ALIAS) {
      at = { source, offset: base + event.anchorStart - 1, length: event.anchorEnd - event.anchorStart + 1 }
      if (anchored)
        reject(source, at.offset, 'YAML aliases are not supported. Write the value out.', at.length)
      items.push({ type: 'alias', at })
    } else {
      anchored ||= event.anchorStart >= 0
      if (event.tagStart >= 0) {
        reject(
          source,
          base + event.tagStart,
          'YAML tags are not supported. Put a value that starts with "!" in quotes.',
        )
      }
      if (event.type === EVENT_ID.SCALAR) {
        const { valueStart, valueEnd } = event
        if (valueStart >= 0) at = { source, offset: base + valueStart, length: valueEnd - valueStart }
        items.push({ type: 'text', text: getScalarValue(yaml, event), at })
      } else {
        at = { source, offset: base + event.start }
        const node: YamlNode = { type: event.type === EVENT_ID.MAPPING ? 'map' : 'list', items: [], at }
        items.push(node)
        if (open.push(node.items) > LIMITS.depth + 2) refuseDepth(at)
      }
    }
  }
  if (top[1]) reject(source, top[1].at.offset, 'Frontmatter holds one YAML document. Remove the "..." line.')
  return top[0]
}

function refuseDepth(at: Span): never {
  return fail('limit-exceeded', `This YAML is nested over ${LIMITS.depth} deep.`, at)
}

function rejectYaml(source: Source, yaml: string, base: number, offset: number, reason: string): never {
  const cramped = /^[\w-]+:(?=[^\s/])/m.exec(yaml)
  if (cramped) {
    reject(source, base + cramped.index, `A space is missing after "${cramped[0]}".`, cramped[0].length)
  }
  const advice =
    'Write one "key: value" a line, and put a value that holds ": " or starts with a symbol in quotes.'
  return reject(source, offset, `${reason}. ${advice}`)
}

function parseYaml(source: Source, yaml: string, base: number): YamlNode[] {
  let root: YamlNode | undefined
  try {
    root = toTree(source, yaml, base)
  } catch (thrown) {
    if (!(thrown instanceof YAMLException)) throw thrown
    const offset = base + Math.min(thrown.mark?.position ?? 0, yaml.length)
    if (thrown.reason.includes('maxDepth')) refuseDepth({ source, offset })
    rejectYaml(source, yaml, base, offset, `This is not valid YAML: ${thrown.reason}`)
  }
  if (root?.type === 'map') return root.items
  if (!root || (root.type === 'text' && root.text === '')) return []
  return rejectYaml(
    source,
    yaml,
    base,
    root.at.offset,
    'Between the "---" lines there must be keys and values',
  )
}

/** The frontmatter's keys and values, alternating. */
export function readFrontmatter(source: Source, { start, close }: Fence): YamlNode[] {
  const head = source.text.slice(start, close + 4)
  if (Buffer.byteLength(head) > LIMITS.frontmatterBytes + 8) {
    fail('limit-exceeded', 'This frontmatter is over the limit of 64 KiB.', {
      source,
      offset: start,
      length: 3,
    })
  }
  // gray-matter takes quadratic time over a run of blank lines.
  const blank = /(?<!\s)\s{1024}/.exec(head)
  if (blank) reject(source, start + blank.index, 'Frontmatter cannot hold this much blank space. Remove it.')
  // gray-matter is given one engine, which leaves scalars as text; passing options also turns its cache off.
  const engines = { yaml: (yaml: string) => ({ items: parseYaml(source, yaml, close - yaml.length) }) }
  const items: YamlNode[] | undefined = matter(head, { engines }).data.items
  return items ?? []
}

import { fail } from './diagnostic.js'
import { LIMITS } from './limits.js'
import type { Span } from './source.js'

/**
 * YAML with every scalar left as the text that was typed; only a `plain` one may stand for a number, a boolean or
 * null. A map's items alternate key and value.
 */
export type YamlNode =
  | { type: 'text'; text: string; plain: boolean; at: Span }
  | { type: 'list' | 'map'; items: YamlNode[]; at: Span }
  | { type: 'alias'; at: Span }

/** One key at the top of a mapping. Its value is not parsed until it is asked for. */
export interface YamlEntry {
  key: string
  at: Span
  /** All that follows the colon, up to the next key. */
  typed: string
  value(): YamlNode
}

const KEY = /^( *)(?:"([^"\n]*)" *:|'([^'\n]*)' *:|([\w-]+):(?!\/)|([^\s#"'[\]{}:-][^:\n]*):(?!\S))/gm
const CONTENT = /^[ \t]*[^\s#]/m
/** Most values are a number or a few words, which YAML leaves as they are. */
const WORDS = /^ (-?\w[\w ,./()'-]*)(?<! )\n*$/
export const YAML_ADVICE =
  'Write one "key: value" a line, and put a value that holds ": " or starts with a symbol in quotes.'

/** Loaded by the first value that needs it. */
const jsYaml = (): typeof import('js-yaml') => require('js-yaml')

function reject(at: Span, message: string): never {
  return fail('invalid-frontmatter', message, at)
}

function refuseDepth(at: Span): never {
  return fail('limit-exceeded', `This YAML is nested over ${LIMITS.depth} deep.`, at)
}

function toTree(yaml: string, start: Span): YamlNode | undefined {
  const { EVENT_ID, getScalarValue, parseEvents, SCALAR_STYLE } = jsYaml()
  const span = (offset: number, length?: number): Span => ({
    ...start,
    offset: start.offset + offset,
    length,
  })
  const top: YamlNode[] = []
  const open = [top]
  let anchored = false
  let at = start
  for (const event of parseEvents(yaml, { maxDepth: LIMITS.depth + 2 })) {
    const items = open.at(-1)!
    if (event.type === EVENT_ID.DOCUMENT) open.push(top)
    else if (event.type === EVENT_ID.POP) open.pop()
    else if (event.type === EVENT_ID.ALIAS) {
      at = span(event.anchorStart - 1, event.anchorEnd - event.anchorStart + 1)
      if (anchored) reject(at, 'YAML aliases are not supported. Write the value out.')
      items.push({ type: 'alias', at })
    } else {
      anchored ||= event.anchorStart >= 0
      if (event.tagStart >= 0)
        reject(
          span(event.tagStart),
          'YAML tags are not supported. Put a value that starts with "!" in quotes.',
        )
      if (event.type === EVENT_ID.SCALAR) {
        if (event.valueStart >= 0) at = span(event.valueStart, event.valueEnd - event.valueStart)
        const plain = event.style === SCALAR_STYLE.PLAIN
        items.push({ type: 'text', text: getScalarValue(yaml, event), plain, at })
      } else {
        at = span(event.start)
        const node: YamlNode = { type: event.type === EVENT_ID.MAPPING ? 'map' : 'list', items: [], at }
        items.push(node)
        if (open.push(node.items) > LIMITS.depth + 2) refuseDepth(at)
      }
    }
  }
  if (top[1]) reject(top[1].at, 'Frontmatter holds one YAML document. Remove the "..." line.')
  return top[0]
}

/** A map's keys, each with its value. */
export function pairs(items: readonly YamlNode[]): [key: YamlNode, value: YamlNode][] {
  return items.flatMap((key, index) => (index % 2 ? [] : [[key, items[index + 1]!]]))
}

function parseMap(yaml: string, start: Span): YamlEntry[] {
  let root: YamlNode | undefined
  try {
    root = toTree(yaml, start)
  } catch (thrown) {
    if (!(thrown instanceof jsYaml().YAMLException)) throw thrown
    const at = { ...start, offset: start.offset + Math.min(thrown.mark?.position ?? 0, yaml.length) }
    if (thrown.reason.includes('maxDepth')) refuseDepth(at)
    reject(at, `This is not valid YAML: ${thrown.reason}. ${YAML_ADVICE}`)
  }
  if (root?.type !== 'map')
    reject(root?.at ?? start, `Between the "---" lines there must be keys and values. ${YAML_ADVICE}`)
  return pairs(root.items).map(([key, value]) =>
    key.type === 'text'
      ? { key: key.text, at: key.at, typed: '', value: () => value }
      : reject(key.at, 'A key must be a plain word.'),
  )
}

/** Cuts a mapping at its keys, so that one entry that is not valid YAML does not spoil the others. */
export function entriesOf(yaml: string, { source, offset: base }: Span): YamlEntry[] {
  const first = yaml.search(CONTENT)
  if (first < 0) return []
  const keys: RegExpExecArray[] = []
  for (let key; (key = KEY.exec(yaml));) if (!keys[0] || key[1]!.length <= keys[0][1]!.length) keys.push(key)
  if (keys[0]?.index !== first) return parseMap(yaml, { source, offset: base })

  return keys.map((match, index) => {
    const [start, colon, end] = [match.index, match.index + match[0].length, keys[index + 1]?.index]
    const key = match[2] ?? match[3] ?? match[4] ?? match[5]!.trimEnd()
    const at = { source, offset: base + start + match[1]!.length, length: key.length }
    const typed = yaml.slice(colon, end)
    const value = (): YamlNode => {
      const text = WORDS.exec(typed)?.[1]
      if (text)
        return {
          type: 'text',
          text,
          plain: true,
          at: { source, offset: base + colon + 1, length: text.length },
        }
      if (/^\S/.test(typed)) reject(at, `A space is missing after "${key}:".`)
      const [entry, second] = parseMap(yaml.slice(start, end), { source, offset: base + start })
      return second ? reject(second.at, YAML_ADVICE) : entry!.value()
    }
    return { key, at, typed, value }
  })
}

import { SECTION_EXTENSION } from '../host/listing.js'
import { refuseConflict } from '../syntax/conflicts.js'
import { attempt, fail, type Diagnostic } from '../syntax/diagnostic.js'
import { readFrontmatter, skipBlankLines } from '../syntax/frontmatter.js'
import { memoByText } from '../syntax/memo.js'
import type { Source, Span } from '../syntax/source.js'
import { nearest, onlyNearest, suggest } from '../syntax/suggest.js'
import { pairs, type YamlEntry, type YamlNode } from '../syntax/yaml.js'
import type { Origin } from './body.js'
import type { Condition } from './condition.js'
import { refuseMisplacedKeys, refuseProse, refuseSwallowed } from './frontmatter-slips.js'
import { BANDS, isBand } from './order.js'
import { RULE_NAMES } from './rule-names.js'
import { GLOBAL, scopeName } from './scope.js'
import { KINDS, SECTION_KEYS, type Kind, type SectionFields } from './section.js'

type Key = (typeof SECTION_KEYS)[number]
export interface SectionFile extends Omit<SectionFields, 'kind'> {
  kind?: Kind | 'tool'
  scope?: string[]
  text: string
  origin: Origin
  /** The entries whose keys are not a section's. */
  foreign: YamlEntry[]
}

export const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i
/** Any other key without a value is as if it were not there. */
const READ_WHEN_EMPTY: readonly Key[] = ['scope', 'when', 'unless']
const KEYS = new Map<string, Key>(SECTION_KEYS.map(key => [key.toLowerCase(), key]))

function reject(node: { at: Span }, message: string, fix?: string): never {
  return fail('invalid-frontmatter', message, node.at, { fix })
}

function text(node: YamlNode, key: string): string {
  if (node.type === 'text') return node.text
  return reject(node, `"${key}" takes plain text here. If it starts with "*", "[" or "{", put it in quotes.`)
}

function oneOf<T extends string>(node: YamlNode, key: string, word: string, choices: readonly T[]): T {
  if (choices.includes(word as T)) return word as T
  return reject(node, `"${key}" cannot be "${word}". ${suggest(word, choices)}`)
}

function flag(node: YamlNode, key: string): boolean {
  const word = text(node, key).trim()
  if (/^(true|yes|on|1|false|no|off|0)$/i.test(word)) return /^(true|yes|on|1)$/i.test(word)
  return reject(node, `"${key}" is true or false.`)
}

function number(node: YamlNode, key: string, alternative = ''): number {
  const word = text(node, key).trim()
  if (NUMBER.test(word) && Number.isFinite(Number(word))) return Number(word)
  return reject(node, `"${key}" must be a finite number${alternative || '.'}`)
}

/** A YAML list, or one text with commas. */
function list(node: YamlNode, key: string): string[] {
  const words = (node.type === 'list' ? node.items : [node]).flatMap(item => text(item, key).split(','))
  return words.map(word => word.trim()).filter(word => word !== '')
}

function condition(node: YamlNode, key: string): Condition {
  if (node.type === 'text')
    return node.text.trim() || reject(node, `"${key}" is empty. Give it a condition, or remove it.`)
  if (node.type !== 'map' || node.items[0]?.type !== 'text') {
    reject(
      node,
      `Write a test without braces, as in "${key}: verbose", or values, as in "${key}: {env: [prod, stage]}".`,
    )
  }
  const tests = new Map<string, string[]>()
  for (const [name, wanted] of pairs(node.items)) {
    const variable = text(name, key)
    if (tests.has(variable)) reject(name, `"${variable}" is repeated. List its values as [a, b].`)
    if (wanted.type === 'text' && wanted.at === name.at) {
      reject(
        name,
        `"${variable}" has no value here. Write "${key}: {name: [a, b]}", with a space after the colon.`,
      )
    }
    if (wanted.type === 'text' && wanted.text.includes(',') && wanted.plain) {
      reject(
        wanted,
        `Write several values as "${variable}: [a, b]", or put one that holds a comma in quotes.`,
      )
    }
    tests.set(
      variable,
      (wanted.type === 'list' ? wanted.items : [wanted]).map(item => text(item, key)),
    )
  }
  return Object.fromEntries(tests)
}

const READERS: { [K in Key]: (node: YamlNode, key: string) => SectionFile[K] } = {
  name: (node, key) => text(node, key).trim(),
  order(node, key) {
    const word = text(node, key).trim().toLowerCase()
    if (isBand(word)) return word
    return number(node, key, NUMBER.test(word) ? '' : ` or a band. ${suggest(word, Object.keys(BANDS))}`)
  },
  scope: (node, key) => list(node, key).map(name => scopeName(name.normalize(), GLOBAL, node.at)),
  complete: flag,
  kind: (node, key) => oneOf(node, key, text(node, key).trim().toLowerCase(), [...KINDS, 'tool'] as const),
  interpolate: flag,
  when: condition,
  unless: condition,
  requires: list,
  cacheable: flag,
  priority: number,
  description: node => (node.type === 'text' ? node.text : undefined),
  lintIgnore: (node, key) => list(node, key).map(rule => oneOf(node, key, rule, RULE_NAMES)),
}

/** The key of ours that another key is one slip from. Folders repeat their foreign keys, so it is remembered. */
const nearKey = memoByText(word => nearest(word, SECTION_KEYS, 1) ?? KEYS.get(word.split(':')[0]!))

/** The key that was meant, unless it is set already. A `score` of 3 is not a misspelt `scope`. */
function keyFix({ key, at, typed }: YamlEntry, entries: readonly YamlEntry[]): string | undefined {
  const likely = at.source.text.startsWith(key, at.offset) ? onlyNearest(key, SECTION_KEYS) : undefined
  const isSet = entries.some(other => KEYS.get(other.key.toLowerCase()) === likely)
  return isSet || (likely === 'scope' && NUMBER.test(typed.trim())) ? undefined : likely
}

/** The leading folders of `path` that spell one of the scopes, if any do. */
function scopeFolder(path: string, scopes: readonly string[]): string {
  const folders = scopes.map(scope => `${scope}/`).sort((a, b) => b.length - a.length)
  return folders.find(folder => path.slice(0, folder.length).toLowerCase() === folder.toLowerCase()) ?? ''
}

function nameFromPath(path: string, scopes: readonly string[]): string {
  // macOS may hand back decomposed names.
  const stem = path.normalize().replace(SECTION_EXTENSION, '')
  return stem.slice(scopeFolder(stem, scopes).length)
}

/** A description is for people, who seldom quote it: what is not valid YAML is taken as it was typed. */
function readDescription(entry: YamlEntry): YamlNode {
  refuseSwallowed(entry)
  return attempt([], entry.value) ?? { type: 'text', text: entry.typed.trim(), plain: false, at: entry.at }
}

/** Reads a section file. A key that is wrong goes to `problems` and is left unset, so that the rest is still checked. */
export function readSectionFile(source: Source, path: string, problems: Diagnostic[]): SectionFile {
  refuseConflict(source)
  const frontmatter = readFrontmatter(source)
  const offset = skipBlankLines(source.text, frontmatter?.end ?? 0)
  const entries = frontmatter?.entries() ?? []
  if (!frontmatter) refuseMisplacedKeys(source, offset)
  else if (!entries.some(({ key }) => KEYS.has(key.toLowerCase()))) refuseProse(source, frontmatter, entries)

  const fields: Partial<Record<Key, unknown>> = {}
  const keys: Partial<Record<Key, Span>> = {}
  const seen = new Set<Key>()
  const foreign: YamlEntry[] = []
  for (const entry of entries) {
    attempt(problems, () => {
      const word = entry.key.toLowerCase()
      const key = KEYS.get(word)
      if (!key) {
        const likely = nearKey(word)
        if (likely)
          reject(entry, `There is no key "${entry.key}". Did you mean "${likely}"?`, keyFix(entry, entries))
        foreign.push(entry)
        return refuseSwallowed(entry)
      }
      if (seen.has(key)) reject(entry, `The key "${entry.key}" is repeated. Keep one.`)
      seen.add(key)
      const value = key === 'description' ? readDescription(entry) : entry.value()
      if (value.type === 'text' && value.text.trim() === '' && !READ_WHEN_EMPTY.includes(key)) return
      fields[key] = READERS[key](value, key)
      keys[key] = value.at
    })
  }

  const set = fields as Partial<SectionFile>
  set.foreign = foreign
  // No provider takes a slash in a tool's name.
  set.name ??= nameFromPath(
    set.kind === 'tool' ? path.slice(path.lastIndexOf('/') + 1) : path,
    set.scope?.length ? set.scope : [GLOBAL],
  )
  set.text = source.text.slice(offset).trimEnd()
  set.origin = { path, body: { source, offset }, keys }
  return set as SectionFile
}

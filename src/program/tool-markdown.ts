import { readToolEntry } from '../providers/tool-entry.js'
import { fail, warning, type Diagnostic } from '../syntax/diagnostic.js'
import { formatPath, orderedObject, type JsonPath } from '../syntax/json.js'
import type { Span } from '../syntax/source.js'
import { parseTemplate } from '../syntax/template.js'
import { pairs, type YamlNode } from '../syntax/yaml.js'
import { keySpan } from './body.js'
import { toSwitches } from './condition.js'
import { GLOBAL, scopesBelow } from './scope.js'
import { NUMBER, type SectionFile } from './section-file.js'
import { toTool, type Tool, type ToolText } from './tool.js'

/** The keys that place a section, and mean nothing for a tool. */
const SECTION_ONLY = ['order', 'complete', 'cacheable', 'priority'] as const

/** A plain scalar as YAML's core schema reads it. */
function toScalar({ text, at }: YamlNode & { type: 'text' }): unknown {
  if (/^(?:|~|null|Null|NULL)$/.test(text)) return null
  if (/^(?:true|false)$/i.test(text)) return text.toLowerCase() === 'true'
  if (!NUMBER.test(text)) return text
  const isKept = /[.e]/i.test(text) ? Number.isFinite(Number(text)) : Number.isSafeInteger(Number(text))
  return isKept
    ? Number(text)
    : fail('invalid-tool', 'This number is too large to keep exactly. Write a smaller one.', at)
}

/** YAML as JSON data. `visit` hears of each node with its path. */
function toData(node: YamlNode, path: JsonPath, visit: (path: JsonPath, node: YamlNode) => void): unknown {
  visit(path, node)
  if (node.type === 'text') return node.plain && path.at(-1) !== 'description' ? toScalar(node) : node.text
  if (node.type === 'alias')
    return fail('invalid-frontmatter', 'Put a value that starts with "*" in quotes.', node.at)
  if (node.type === 'list') return node.items.map((item, index) => toData(item, [...path, index], visit))
  const entries = new Map<string, unknown>()
  for (const [key, value] of pairs(node.items)) {
    if (key.type !== 'text')
      fail(
        'invalid-frontmatter',
        'A key must be a plain word. Put a value that starts with "{{" in quotes.',
        key.at,
      )
    if (entries.has(key.text))
      fail('invalid-frontmatter', `The key "${key.text}" is repeated. Keep one.`, key.at)
    entries.set(key.text, toData(value, [...path, key.text], visit))
  }
  return orderedObject([...entries])
}

/** YAML folds lines and takes escapes out, so each character of a scalar is sought in the file. */
export function offsetsIn({ source, offset, length = 0 }: Span, text: string): number[] | undefined {
  const typed = source.text.slice(offset, offset + length)
  if (typed === text) return undefined
  let at = 0
  return text.split('').map(character => {
    const found = /\s/.test(character) ? -1 : typed.slice(at, at + 256).indexOf(character)
    return found < 0 ? at : (at += found + 1) - 1
  })
}

/** A file with `kind: tool`, once for each of its scopes. */
export function readMarkdownTool(file: SectionFile, problems: Diagnostic[]): Tool[] {
  const { name, origin, interpolate = true, lintIgnore = [] } = file
  for (const key of SECTION_ONLY)
    if (origin.keys[key])
      fail(
        'invalid-tool',
        `A tool takes no "${key}". Remove it; "toolOrder" in the settings orders tools.`,
        origin.keys[key],
      )
  if (file.description && !file.text)
    fail(
      'invalid-tool',
      'The model reads a tool\'s body, and never its "description" key. Move the text below the frontmatter.',
      origin.keys.description,
    )

  const nodes = new Map<string, YamlNode>()
  const keep = (path: JsonPath, node: YamlNode): void => void nodes.set(JSON.stringify(path), node)
  const fields = file.foreign.map(({ key, value }) => [key, toData(value(), [key], keep)])
  const at = keySpan(file, 'name')!
  const read = readToolEntry({ ...Object.fromEntries(fields), name, description: file.text || undefined })
  if (typeof read === 'string') fail('invalid-tool', read, keySpan(file, 'kind'))
  for (const entry of file.foreign) {
    if (entry.key in (read.extra ?? {}))
      problems.push(
        warning(
          'tool-field-left-out',
          `A tool's "${entry.key}" is not sent. Add it to the request in your code, or remove it here.`,
          entry.at,
        ),
      )
  }

  const places: Record<string, Span> = {}
  const texts: ToolText[] = file.text
    ? [{ name, path: ['description'], template: parseTemplate(file.text, interpolate), origin }]
    : []
  const schemaPath = read.parametersPath ?? []
  for (const [key, node] of nodes) {
    let path: JsonPath = JSON.parse(key)
    const isInSchema = schemaPath.length > 0 && schemaPath.every((step, index) => step === path[index])
    if (isInSchema) path = ['parameters', ...path.slice(schemaPath.length)]
    places[formatPath(path)] = node.at
    if (!isInSchema || node.type !== 'text' || path.at(-1) !== 'description') continue
    const template = parseTemplate(node.text, interpolate)
    texts.push({
      name,
      path,
      template,
      origin: { ...origin, body: node.at, offsets: offsetsIn(node.at, node.text) },
    })
  }
  const switches = toSwitches(file)
  return scopesBelow(GLOBAL, file.scope).map(scope => ({
    ...toTool(read.tool, scope, { at, places }),
    switches,
    texts,
    lintIgnore,
  }))
}

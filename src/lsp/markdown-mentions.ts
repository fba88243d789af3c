import { spanIn, type Body } from '../program/body.js'
import { offsetsIn } from '../program/tool-markdown.js'
import { formatSubject, walkBody, type Step } from '../program/walk.js'
import { attempt } from '../syntax/diagnostic.js'
import { parseTest, TOOL_LIST } from '../syntax/expression.js'
import { readFrontmatter } from '../syntax/frontmatter.js'
import { memo } from '../syntax/memo.js'
import type { Source, Span } from '../syntax/source.js'
import { parseTemplate } from '../syntax/template.js'
import type { Node } from '../syntax/tree.js'
import { pairs, type YamlNode } from '../syntax/yaml.js'
import type { Note } from './mention.js'

const TOOL_NAME = `${TOOL_LIST}[].name`

/** The names in one tag. */
export function noteStep(step: Step, note: Note): void {
  if (step.role === 'text' || step.role === 'fault' || !step.body.origin) return
  const { body, node } = step
  const { text } = body.template
  const at = (offset: number, length: number): Span => spanIn(body, offset, length)!
  if (step.role === 'partial') {
    const tag = text.slice(node.offset, node.offset + node.length)
    const lead = /^[^>]*>\s*"?(?:\.?\/)?/.exec(tag)![0]
    return note('partial', node.name, at(node.offset + lead.length, node.name.length))
  }
  let offset = node.offset + (text.startsWith('{{', node.offset) ? 2 : 0)
  if (!('variable' in step)) return note('tool', node.name, at(offset + 'tool:'.length, node.name.length))
  // A loop that could not be read stands in for one over the tools.
  if (!text.startsWith(node.name, offset)) return
  const words = [node.name, ...step.node.fields]
  words.forEach((word, index) => {
    const path = step.path.slice(0, step.path.length - (words.length - 1 - index))
    const name = step.variable === undefined ? '' : formatSubject({ ...step, path })
    const role = step.isLocal && index === 0 ? 'alias' : 'use'
    note(path.length > 0 ? 'field' : 'variable', name, at(offset, word.length), role)
    offset += word.length + 1
  })
  const value = step.role === 'test' && step.node.oneOf?.[0]
  if (!value || step.variable === undefined) return
  const place = at(offset + text.slice(offset).search(/["']/) + 1, value.length)
  const subject = formatSubject(step)
  if (subject === TOOL_NAME) note('tool', value, place)
  else note('value', `${subject}=${value}`, place)
}

function scalarBody({ text, at }: YamlNode & { type: 'text' }, nodes: Node[] = []): Body {
  const origin = { path: '', keys: {}, body: at, offsets: offsetsIn(at, text) }
  return { name: '', origin, template: { ...parseTemplate(text, false), nodes } }
}

function scalarsOf(node: YamlNode): (YamlNode & { type: 'text' })[] {
  return (node.type === 'list' ? node.items : [node]).filter(item => item.type === 'text')
}

function noteCondition(node: YamlNode, note: Note): void {
  if (node.type === 'text') {
    const test = parseTest(node.text, 0)
    if (typeof test === 'string') return
    const block: Node = { type: 'if', test, nodes: [], otherwise: [], offset: 0, length: 0 }
    return walkBody(scalarBody(node, [block]), {}, step => noteStep(step, note))
  }
  for (const [key, values] of node.type === 'map' ? pairs(node.items) : []) {
    if (key.type !== 'text') continue
    note('variable', key.text, key.at)
    for (const { text, at } of scalarsOf(values)) if (text) note('value', `${key.text}=${text}`, at)
  }
}

const entriesIn = memo((source: Source) => attempt([], () => readFrontmatter(source)?.entries()) ?? [])

/** The names in a file's conditions and scopes. An entry that is not valid YAML spoils no other. */
export function noteFrontmatter(source: Source, note: Note): void {
  for (const entry of entriesIn(source)) {
    const key = entry.key.toLowerCase()
    const node = ['when', 'unless', 'requires', 'scope'].includes(key) && attempt([], entry.value)
    if (!node) continue
    if (key === 'when' || key === 'unless') noteCondition(node, note)
    else
      for (const scalar of scalarsOf(node))
        for (const { 0: name, index } of scalar.text.matchAll(/[^,\s](?:[^,]*[^,\s])?/g)) {
          const at = spanIn(scalarBody(scalar), index, name.length)!
          note(key === 'scope' ? 'scope' : 'tool', name, at, key === 'scope' ? 'definition' : 'use')
        }
  }
}

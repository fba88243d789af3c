import type { Rendered } from '../evaluate/rendered.js'
import type { PartName } from '../evaluate/segment.js'
import { fillingFor } from '../evaluate/select.js'
import { renderTool } from '../evaluate/tool-set.js'
import { spanIn, type Body } from '../program/body.js'
import { locatorOf, type Program } from '../program/program.js'
import type { Section } from '../program/section.js'
import type { Tool } from '../program/tool.js'
import { spanInTool } from '../program/tools-file.js'
import { includedPartials } from '../program/uses.js'
import { toolLine } from '../providers/tool.js'
import { withoutCode } from '../syntax/code.js'
import { parseTemplate } from '../syntax/template.js'
import type { Node } from '../syntax/tree.js'
import type { Inspection, Passage } from './rule.js'

/** A rule reports this many findings in one passage and no more, so that hostile input costs little. */
export const MOST_IN_PASSAGE = 20

/** Keeps what `scan` finds in a passage's text while its file is unchanged, so that a keystroke rescans one file. */
export function remembering<T>(scan: (passage: Passage) => T): (passage: Passage) => T {
  const known = new WeakMap<object, { text: string; found: T }>()
  return passage => {
    const { text, body, section } = passage
    const key = body?.template ?? section
    if (!key) return scan(passage)
    if (known.get(key)?.text !== text) known.set(key, { text, found: scan(passage) })
    return known.get(key)!.found
  }
}

function bodyPassage(body: Body, part: PartName, section?: Section | Tool): Passage {
  return {
    text: body.template.text,
    part,
    section,
    body,
    at: (offset, length) => spanIn(body, offset, length),
  }
}

function jsonPassages({ parts }: Rendered): Passage[] {
  return (Object.keys(parts) as PartName[]).flatMap(part =>
    parts[part].map(segment => ({
      text: segment.text,
      part,
      at: (offset: number) => segment.trace(offset).at,
    })),
  )
}

function settingsPassages(program: Program): Passage[] {
  const text = program.settings.contextHeader
  return text ? [{ text, part: 'context', at: () => locatorOf(program)('contextHeader') }] : []
}

/** The texts of a scope that are not yet in `seen`, which they then join. */
export function newPassages({ rendered, view, candidates }: Inspection, seen: Set<unknown>): Passage[] {
  if (!view) return jsonPassages(rendered)
  const isNew = (key: unknown): boolean => !seen.has(key) && Boolean(seen.add(key))
  const passages = isNew(view.program) ? settingsPassages(view.program) : []
  for (const { section } of candidates)
    if (isNew(section.origin))
      passages.push(bodyPassage(section, section.kind === 'context' ? 'context' : 'system', section))
  const { partials } = view.environment
  if (isNew(partials) && Object.keys(partials).length > 0)
    for (const name of includedPartials(view.program)) passages.push(bodyPassage(partials[name]!, 'system'))
  for (const tool of view.tools.filter(({ origin }) => isNew(origin))) {
    for (const body of tool.texts) passages.push(bodyPassage(body, 'tools', tool))
    // Its templates are passages of their own.
    const schema = renderTool(
      { ...tool, texts: tool.texts.map(body => ({ ...body, template: parseTemplate('', false) })) },
      fillingFor(rendered.selection!, []),
    )
    passages.push({
      text: toolLine(schema),
      part: 'tools',
      section: tool,
      at: offset => spanInTool({ ...tool, schema }, offset),
    })
  }
  return passages
}

/** The literal stretches of a template, with code blocks and code spans blanked out. */
export const proseOf = remembering(({ text, body }) => {
  const prose = withoutCode(text)
  const stretches: { offset: number; text: string }[] = []
  const visit = (node: Node): void => {
    if (node.type === 'text')
      stretches.push({ offset: node.offset, text: prose.slice(node.offset, node.offset + node.text.length) })
    else if ('nodes' in node) [...node.nodes, ...node.otherwise].forEach(visit)
  }
  body?.template.nodes.forEach(visit)
  return stretches
})

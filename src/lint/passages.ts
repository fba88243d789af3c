import type { Rendered } from '../evaluate/rendered.js'
import type { PartName } from '../evaluate/segment.js'
import { locatorOf, type Program } from '../program/program.js'
import { spanIn, type Section } from '../program/section.js'
import { spanInTool } from '../program/tools-file.js'
import { toolLine } from '../providers/tool.js'
import type { Inspection, Passage } from './rule.js'

/** A rule reports this many findings in one passage and no more, so that hostile input costs little. */
export const MOST_IN_PASSAGE = 20

function sectionPassage(section: Section): Passage {
  const part = section.kind === 'context' ? 'context' : 'system'
  return {
    text: section.template.text,
    part,
    section,
    at: (offset, length) => spanIn(section, offset, length),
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
  for (const { section } of candidates) if (isNew(section.origin)) passages.push(sectionPassage(section))
  for (const tool of view.tools)
    if (isNew(tool.origin))
      passages.push({ text: toolLine(tool.schema), part: 'tools', at: offset => spanInTool(tool, offset) })
  return passages
}

/** The lines of a text that are not blank, trimmed, with whether each belongs to a fenced code block. */
export function* linesOf(text: string): Generator<{ line: string; offset: number; fenced: boolean }> {
  let fence: string | undefined
  for (const { 0: match, index: offset } of text.matchAll(/\S[^\n]*/g)) {
    const line = match.trimEnd()
    const mark = /^(?:```+(?=[^`]*$)|~~~+)/.exec(line)?.[0]
    yield { line, offset, fenced: (fence ?? mark) !== undefined }
    if (fence === undefined) fence = mark
    else if (mark === line && mark.startsWith(fence)) fence = undefined
  }
}

import type { Rendered } from '../evaluate/rendered.js'
import type { PartName } from '../evaluate/segment.js'
import { spanIn, type Entry } from '../program/entry.js'
import type { Plan } from '../evaluate/plan.js'
import { toolLine } from '../providers/tool.js'
import { templateIn } from './candidates.js'
import type { Passage, ScopeView } from './rule.js'

/** A rule reports this many findings in one passage and no more, so that hostile input costs little. */
export const MOST_IN_PASSAGE = 20

function sectionPassage(entry: Entry): Passage {
  const template = templateIn(entry)
  const part = entry.kind === 'context' ? 'context' : 'system'
  return { text: template.text, part, entry, at: (offset, length) => spanIn(entry, template, offset, length) }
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

function settingsPassages({ options }: Plan): Passage[] {
  const text = options.contextHeader
  return text ? [{ text, part: 'context', at: () => options.locate?.('contextHeader') }] : []
}

/** The texts of a scope that are not yet in `seen`, which they then join. */
export function newPassages({ rendered, plan, candidates }: ScopeView, seen: Set<unknown>): Passage[] {
  if (!plan) return jsonPassages(rendered)
  const isNew = (key: unknown): boolean => !seen.has(key) && Boolean(seen.add(key))
  const passages = isNew(plan.options) ? settingsPassages(plan) : []
  for (const { entry } of candidates) if (isNew(entry.origin)) passages.push(sectionPassage(entry))
  for (const layer of plan.layers.filter(isNew)) {
    for (const { tool, origin } of layer.tools.values()) {
      if (isNew(origin))
        passages.push({ text: toolLine(tool), part: 'tools', at: offset => origin?.trace(offset) })
    }
  }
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

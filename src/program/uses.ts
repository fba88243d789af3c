import { memo } from '../syntax/memo.js'
import type { Span } from '../syntax/source.js'
import { definitionsOf, isSection, type Program } from './program.js'
import { spanIn, type Section } from './section.js'

/** A section's first use of a variable, in its text or else in a condition. */
export interface Use {
  readonly name: string
  readonly at: Span | undefined
  /** In the section's text; undefined for a condition. */
  readonly offset?: number
}

export const usesOf = memo((section: Section): readonly Use[] => {
  const byName = new Map<string, Use>()
  for (const { variable: name, offset, text } of section.template.pieces) {
    if (name !== undefined && !byName.has(name))
      byName.set(name, { name, offset, at: spanIn(section, offset, text.length) })
  }
  for (const { variable: name, at } of [...section.when, ...section.unless])
    if (!byName.has(name)) byName.set(name, { name, at })
  return [...byName.values()]
})

/** Every variable that some section names. */
export function usedNames(program: Program): Set<string> {
  return new Set(
    definitionsOf(program)
      .filter(isSection)
      .flatMap(usesOf)
      .map(({ name }) => name),
  )
}

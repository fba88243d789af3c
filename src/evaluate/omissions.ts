import { definitionsOf, nameSpan, type Definition } from '../program/program.js'
import type { Section } from '../program/section.js'
import { byCodeUnit } from '../syntax/diagnostic.js'
import { basisOf, placesOf } from './draft.js'
import { fill } from './fill.js'
import type { Rendered } from './rendered.js'
import { fillingFor, type Selection } from './select.js'
import type { View } from './view.js'

/** Something in the folder that is not in a scope's prompt. */
export interface Omission {
  /** Relative to the working directory. */
  file: string
  /** A section's or a tool's. */
  name?: string
  state:
    | 'shadowed'
    | 'off'
    | 'dropped'
    | 'empty'
    | 'replaced'
    | 'suppressed'
    | 'hidden'
    | 'other-scope'
    | 'skipped'
  reason: string
}

function fileOf(definition: Definition): string {
  return nameSpan(definition)!.source.file
}

/** Names the condition, never the value that failed it. */
function whyOff({ switches }: Section, selection: Selection): string {
  const { key, test, origin } = switches.find(each => fill(each, fillingFor(selection, [])) === '')!
  const absent = test.terms.map(({ name }) => name).filter(name => !selection.tools.names.includes(name))
  if (key === 'requires') return `it requires the tool ${absent.join(', ')}`
  const { source, offset, length } = origin!.body
  const asMap = test.terms.map(({ name, oneOf }) => `{${name}: ${oneOf?.join(' or ')}}`).join(', ')
  return `"${key}: ${length ? source.text.slice(offset, offset + length) : asMap}" ${key === 'when' ? 'does not hold' : 'holds'}`
}

/** Each file that gives only other scopes something, with those scopes. */
function elsewhere({ program, chain }: View): Omission[] {
  const byFile = new Map<string, { name?: string; scopes: Set<string> }>()
  for (const each of definitionsOf(program)) {
    if (each.kind === 'variable' || each.kind === 'partial') continue
    const scopes = (byFile.get(fileOf(each))?.scopes ?? new Set<string>()).add(each.scope)
    byFile.set(fileOf(each), { name: each.kind === 'tool' ? undefined : each.name, scopes })
  }
  return [...byFile]
    .filter(([, { scopes }]) => !chain.some(({ name }) => scopes.has(name)))
    .map(([file, { name, scopes }]) => ({
      file,
      name,
      state: 'other-scope',
      reason: `only in ${[...scopes].join(', ')}`,
    }))
}

/** Why each section or tool of the program that is not in the rendered scope is not. */
export function omissionsOf({ selection, parts }: Rendered): Omission[] {
  const { view, off, tools, draft } = selection!
  const found: Omission[] = []
  const omit = (definition: Definition, state: Omission['state'], reason: string): void =>
    void found.push({ file: fileOf(definition), name: definition.name, state, reason })
  const shown = new Set([...parts.system, ...parts.context].map(({ definition }) => definition))
  const dropped = new Set(draft.dropped)
  const first = placesOf(basisOf(draft), 'section')[0]?.section

  for (const stack of [...view.stacks.section, ...view.stacks.context]) {
    stack.forEach((section, index) => {
      if (shown.has(section)) return
      const isSection = section.kind === 'section'
      const shadow = stack.slice(index + 1).find(each => !off.has(each))
      if (!isSection && view.suppressed) omit(section, 'suppressed', 'the scope has "context": false')
      else if (off.has(section)) omit(section, 'off', whyOff(section, selection!))
      else if (shadow) omit(section, 'shadowed', `by ${fileOf(shadow)}`)
      else if (isSection && first?.complete) omit(section, 'replaced', `${fileOf(first)} is complete`)
      else if (isSection && dropped.has(section.name))
        omit(section, 'dropped', `over the budget, at priority ${section.priority}`)
      else omit(section, 'empty', 'it renders no text')
    })
  }
  for (const { tool, reason } of tools.hidden) omit(tool, 'hidden', reason)
  return [found, elsewhere(view)].flatMap(list => list.sort((a, b) => byCodeUnit(a.file, b.file)))
}

import type { Rendered } from '../evaluate/rendered.js'
import { holds, type Test } from '../program/condition.js'
import { byCodeUnit } from '../syntax/diagnostic.js'
import type { Entry } from '../program/entry.js'
import { provenanceOf, type Provenance } from '../evaluate/provenance.js'
import type { ToolEntry } from '../evaluate/tool-set.js'
import type { Values } from '../program/variable.js'
import { entriesOf } from './compile.js'
import type { Folder } from './load.js'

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

function fileOf({ origin }: Entry): string {
  return origin!.body.source.file
}

/** Names the condition, never the value that failed it. */
function whyOff(entry: Entry, values: Values, { tools }: Provenance): string {
  const written = (tests: readonly Test[]): string =>
    tests
      .map(({ variable, values: wanted }) => (wanted ? `{${variable}: ${wanted.join(' or ')}}` : variable))
      .join(', ')
  if (!holds(entry.when, values)) return `"when: ${written(entry.when)}" does not hold`
  const absent = entry.requires.filter(name => !tools.names.has(name))
  return absent.length > 0
    ? `it requires the tool ${absent.join(', ')}`
    : `"unless: ${written(entry.unless)}" holds`
}

/** Each file that gives only other scopes something, with those scopes. */
function elsewhere(
  items: readonly { file: string; name?: string; scope: string }[],
  chain: readonly string[],
): Omission[] {
  const here = new Set(items.filter(({ scope }) => chain.includes(scope)).map(({ file }) => file))
  const byFile = new Map<string, { name?: string; scopes: Set<string> }>()
  for (const { file, name, scope } of items) {
    if (!here.has(file))
      byFile.set(file, { name, scopes: (byFile.get(file)?.scopes ?? new Set<string>()).add(scope) })
  }
  return [...byFile].map(([file, { name, scopes }]) => ({
    file,
    name,
    state: 'other-scope',
    reason: `only in ${[...scopes].join(', ')}`,
  }))
}

/** Why each file, section or tool that is not in the rendered scope is not. */
export function omissionsOf(folder: Folder, { assembly, parts }: Rendered): Omission[] {
  const provenance = provenanceOf(assembly!)!
  const { plan, selections, complete, tools } = provenance
  const found: Omission[] = []
  const omit = (entry: Entry, state: Omission['state'], reason: string): void =>
    void found.push({ file: fileOf(entry), name: entry.name, state, reason })
  // Conditions were decided before placeholders stood in.
  const values = { ...assembly!.variables }
  for (const [name, { value }] of plan.variables.definitions) {
    if (value === undefined) values[name] = plan.options.variables?.[name]?.example
  }

  const shown = new Set([...parts.system, ...parts.context].map(({ section }) => section?.place?.entry))
  const dropped = new Set(assembly!.dropped)
  for (const { off, shadowed, active } of Object.values(selections)) {
    for (const { entry } of off) omit(entry, 'off', whyOff(entry, values, provenance))
    for (const { entry, by } of shadowed) omit(entry, 'shadowed', `by ${fileOf(by)}`)
    for (const { entry } of active.filter(place => !shown.has(place.entry))) {
      const isSection = entry.kind === 'section'
      if (isSection && complete) omit(entry, 'replaced', `${fileOf(complete.entry)} is complete`)
      else if (isSection && dropped.has(entry.name))
        omit(entry, 'dropped', `over the budget, at priority ${entry.priority}`)
      else omit(entry, 'empty', 'it renders no text')
    }
  }
  if (plan.suppressed) {
    for (const entry of [...plan.candidates.context.stacks.values()].flat())
      omit(entry, 'suppressed', 'the scope has "context": false')
  }
  const toolFile = ({ origin }: ToolEntry): string => origin!.at.source.file
  for (const { entry, reason } of tools.hidden)
    found.push({ file: toolFile(entry), name: entry.tool.name, state: 'hidden', reason })

  const allTools = [...folder.prompt.store.layers.values()].flatMap(layer => [...layer.tools.values()])
  const contributions = [
    ...entriesOf(folder).map(entry => ({ file: fileOf(entry), name: entry.name, scope: entry.scope })),
    ...allTools.map(entry => ({ file: toolFile(entry), scope: entry.scope })),
  ]
  const inFolder = (path: string): string => (folder.path === '.' ? path : `${folder.path}/${path}`)
  return [
    ...found.sort((a, b) => byCodeUnit(a.file, b.file)),
    ...elsewhere(contributions, plan.chain).sort((a, b) => byCodeUnit(a.file, b.file)),
    ...folder.skipped.map(({ path, reason }): Omission => ({
      file: inFolder(path),
      state: 'skipped',
      reason,
    })),
  ]
}

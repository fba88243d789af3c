import type { Reader } from '../host/reader.js'
import { link } from '../program/link.js'
import { RULE_NAMES } from '../program/rule-names.js'
import { GLOBAL } from '../program/scope.js'
import { toSections } from '../program/section.js'
import { refuseConflict } from '../syntax/conflicts.js'
import { attempt, type Diagnostic } from '../syntax/diagnostic.js'
import { plural } from '../syntax/numbers.js'
import { folderTarget, type Target } from '../workspace/target.js'
import { findInstructions, type InstructionFile, type Load } from './project.js'

/** `loads` has each file's ways of being read. */
export type InstructionsTarget = Target & { readonly loads: ReadonlyMap<InstructionFile, readonly Load[]> }

/**
 * A project's instruction files as finished text. What an agent loads on every request is a scope of its name, and
 * any other file has a scope to itself.
 */
export function openInstructions(path: string, problems: Diagnostic[], reader: Reader): InstructionsTarget {
  const found = findInstructions(path, problems, reader)
  const loads = new Map(found.files.map(file => [file, [] as Load[]]))
  for (const load of found.loads) if (load.when !== 'never') loads.get(load.file)!.push(load)

  const sections = [...loads].flatMap(([{ source, fields }, ways], order) => {
    attempt(problems, () => refuseConflict(source))
    const ignored = fields.get('lintIgnore')?.text.split(/[^\w-]+/)
    const isStripped =
      ways.length > 0 && ways.every(({ agent, role }) => agent.stripsComments && role !== 'skill')
    const lintIgnore = RULE_NAMES.filter(
      // These files are no sections, so an empty one is no fault.
      rule =>
        ignored?.includes(rule) || rule === 'unreachable-section' || (rule === 'comment-sent' && isStripped),
    )
    const origin = { path: source.file, body: { source, offset: 0 }, keys: {} }
    const [section] = toSections(
      { name: `${order}`, order, text: source.text, interpolate: false, lintIgnore, origin },
      GLOBAL,
    )
    const scopes = ways.flatMap(({ agent, when, role }) =>
      when === 'always' && role !== 'skill' ? agent.name : [],
    )
    return (scopes.length > 0 ? scopes : [`${order}`]).map(scope => ({ ...section!, scope }))
  })
  const folder = {
    path: plural(loads.size, 'instruction file'),
    program: link({}, sections, []),
    layers: [],
    skipped: [],
    incomplete: false,
    reads: () => false,
  }
  return { ...folderTarget(folder, 'text'), loads }
}

import { usedNames } from '../program/uses.js'
import { warning, type Diagnostic } from '../syntax/diagnostic.js'
import { MOST_FAULTS } from '../syntax/limits.js'
import { nearest } from '../syntax/suggest.js'
import type { Target } from '../workspace/target.js'
import type { InputFlags } from './flags.js'

/**
 * Warns of values that no section of any of the targets uses, which are most often typos. A file or the environment
 * may serve other programs too, so a name from there counts only when it is close to one that was not given.
 */
export function unusedValues(flags: InputFlags, targets: readonly Target[]): Diagnostic[] {
  const folders = targets.flatMap(({ folder }) => folder ?? [])
  const named = new Set((flags.var ?? []).flatMap(({ name }) => name ?? []))
  const given = new Set([
    ...named,
    ...folders.flatMap(({ program }) => program.overrides.map(({ name }) => name)),
  ])
  if (given.size === 0) return []
  const used = new Set(folders.flatMap(({ program }) => [...usedNames(program)]))
  const lacking = [...used.difference(given)]
  return [...given]
    .filter(name => !used.has(name))
    .slice(0, 10 * MOST_FAULTS)
    .flatMap(name => {
      const likely = named.has(name) ? nearest(name, used) : name.length > 4 && nearest(name, lacking, 1)
      const hint = likely ? ` Did you mean "${likely}"?` : ''
      return likely || named.has(name)
        ? [warning('unused-value', `No section uses the value given for "${name}".${hint}`)]
        : []
    })
}

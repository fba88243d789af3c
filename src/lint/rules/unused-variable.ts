import { usesOf } from '../candidates.js'
import type { Rule } from '../rule.js'

export const unusedVariable: Rule = ({ target: { folder }, exhaustive, report }) => {
  if (!folder || !exhaustive) return {}
  const { layers, options } = folder.prompt.store
  /** For each scope, the names that are used in it or below it. */
  const used = new Map([...layers.keys()].map(scope => [scope, new Set<string>()]))
  /** A section that fails to scan may have meant any of them. */
  let inDoubt = false
  return {
    scope({ plan, candidates, broken }) {
      inDoubt ||= broken
      const names = new Set<string>()
      for (const { entry, obstacle } of candidates) {
        // A condition is evaluated, and so needs its variable, even where its section cannot apply.
        for (const { variable } of entry.when) names.add(variable)
        for (const { variable } of entry.unless) names.add(variable)
        if (!obstacle) for (const { name } of usesOf(entry)) names.add(name)
      }
      for (const scope of plan!.chain) for (const name of names) used.get(scope)!.add(name)
    },

    async end() {
      if (inDoubt) return
      for (const [scope, { defaults }] of layers) {
        for (const { name, at } of defaults.values()) {
          if (used.get(scope)!.has(name)) continue
          const where = scope === 'global' ? 'any scope' : `scope "${scope}"`
          await report({
            at,
            message: `No section that can apply in ${where} uses "${name}". Use it, or remove it.`,
          })
        }
      }
      const global = layers.get('global')!
      for (const name of Object.keys(options.variables ?? {})) {
        if (used.get('global')!.has(name) || global.defaults.has(name)) continue
        const message = `"${name}" is declared, but no section that can apply uses it. Use it, or remove it.`
        await report({ at: options.locate?.('variables', name), message })
      }
    },
  }
}

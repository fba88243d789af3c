import { definitionsOf, locatorOf } from '../../program/program.js'
import { GLOBAL } from '../../program/scope.js'
import { usesOf } from '../../program/uses.js'
import type { Rule } from '../rule.js'

const checks: Rule['checks'] = ({ target: { folder }, exhaustive, report }) => {
  if (!folder || !exhaustive) return {}
  const { program } = folder
  /** For each scope, the names that are used in it or below it. */
  const used = new Map(program.scopes.map(({ name }) => [name, new Set<string>()]))
  /** A section that fails to scan may have meant any of them. */
  let inDoubt = false
  return {
    scope({ view, candidates, broken }) {
      inDoubt ||= broken
      const names = new Set<string>()
      for (const { section, obstacle } of candidates) {
        // A condition is evaluated, and so needs its variable, even where its section cannot apply.
        for (const { name, role } of usesOf(section, view!.environment.partials))
          if (!obstacle || role === 'switch') names.add(name)
      }
      for (const tool of view!.tools)
        for (const { name } of usesOf(tool, view!.environment.partials)) names.add(name)
      for (const { name: scope } of view!.chain) for (const name of names) used.get(scope)!.add(name)
    },

    async end() {
      if (inDoubt) return
      const values = definitionsOf(program).filter(each => each.kind === 'variable')
      for (const { name, scope, at } of values) {
        if (used.get(scope)!.has(name)) continue
        const where = scope === GLOBAL ? 'any scope' : `scope "${scope}"`
        await report({
          at,
          message: `No section that can apply in ${where} uses "${name}". Use it, or remove it.`,
        })
      }
      const global = new Set(values.filter(({ scope }) => scope === GLOBAL).map(({ name }) => name))
      for (const name of Object.keys(program.settings.variables ?? {})) {
        if (used.get(GLOBAL)!.has(name) || global.has(name)) continue
        const message = `"${name}" is declared, but no section that can apply uses it. Use it, or remove it.`
        await report({ at: locatorOf(program)('variables', name), message })
      }
    },
  }
}

export const rule: Rule = {
  severity: 'warning',
  summary: "A variable is in no scope's output.",
  help: 'Use it, or remove it.',
  checks,
}

import { toolNameProblem } from '../../providers/tool-names.js'
import type { Rule } from '../rule.js'

const checks: Rule['checks'] = ({ report }) => ({
  async scope({ rendered, cost }) {
    // A request's built-in tools are named by the provider, and are not among `tools`.
    const functions = new Set(rendered.tools.map(({ name }) => name))
    for (const segment of rendered.parts.tools) {
      const message = functions.has(segment.name) && toolNameProblem(cost.rules.provider, segment.name)
      if (message) await report({ at: segment.trace(0).at, message })
    }
  },
})

export const rule: Rule = {
  severity: 'error',
  summary: "The provider would reject a tool's name.",
  help: 'Rename the tool. Up to 64 ASCII letters, digits, "_" and "-", starting with a letter, are safe everywhere.',
  checks,
}

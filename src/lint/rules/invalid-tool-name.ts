import { toolNameProblem } from '../../providers/rules.js'
import type { Rule } from '../rule.js'

export const invalidToolName: Rule = ({ report }) => ({
  async scope({ rendered, cost }) {
    // A request's built-in tools are named by the provider, and are not among `tools`.
    const functions = new Set(rendered.tools.map(({ name }) => name))
    for (const segment of rendered.parts.tools) {
      const message = functions.has(segment.name) && toolNameProblem(cost.rules.provider, segment.name)
      if (message) await report({ at: segment.trace(0).at, message })
    }
  },
})

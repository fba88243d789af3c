import { overCaps, readingsOf } from '../../instructions/caps.js'
import type { InstructionsTarget } from '../../instructions/target.js'
import type { Rule } from '../rule.js'

const checks: Rule['checks'] = ({ target, report }) => {
  const { loads = [] } = target as Partial<InstructionsTarget>
  const readings = new Map([...loads].map(([{ source }, ways]) => [source, ways]))
  return {
    async passage({ body, section }) {
      const source = body?.origin?.body.source
      if (!source) return
      for (const finding of overCaps(source, readings.get(source) ?? readingsOf(source)))
        await report({ ...finding, section })
    },
  }
}

export const rule: Rule = {
  severity: 'warning',
  summary: "A coding agent's instruction file is over the size that the agent takes.",
  help: 'Shorten it, or move parts to files that are read only when needed.',
  checks,
}

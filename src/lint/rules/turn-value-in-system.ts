import { factsOf } from '../../evaluate/view.js'
import type { Rule } from '../rule.js'

const CURE = 'Move it to a section with "kind: context".'

const checks: Rule['checks'] = ({ target, report }) => ({
  use({ name, at, role }, { section, missed }, { view }) {
    if (section.kind === 'context' || factsOf(view.environment, name)?.changes !== 'turn') return undefined
    const does =
      role === 'switch' ? 'switches this section of' : role === 'test' ? 'switches this text of' : 'is in'
    const message = async (): Promise<string> =>
      `"${name}" changes every turn and ${does} ${section.kind === 'tool' ? 'the tools' : 'the system prompt'}, so each change costs a cache miss on ` +
      `${await missed()}. ${CURE}`
    return report({ at, section, message, cause: name })
  },

  async scope({ rendered, cost }) {
    if (target.kind !== 'saved') return
    for (const [index, segment] of rendered.parts.system.entries()) {
      if (segment.changes !== 'turn') continue
      const message = async (): Promise<string> =>
        `The section "${segment.name}" was built with a turn value or "cacheable: false", so each change costs a ` +
        `cache miss on ${await cost.missed(index)}. ${CURE}`
      await report({ at: segment.trace(0).at, message, unsure: true })
    }
  },
})

export const rule: Rule = {
  severity: 'error',
  summary: 'A value that changes every turn is in the system prompt.',
  help: 'Move it to a section with "kind: context", which goes after the cached prefix.',
  checks,
}

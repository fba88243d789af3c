import { declaredLifetime } from '../../evaluate/lifetime.js'
import type { Rule } from '../rule.js'

const CURE = 'Move it to a section with "kind: context".'

export const turnValueInSystem: Rule = ({ target, report }) => ({
  use({ name, at, offset }, candidate, view) {
    const { entry } = candidate
    if (entry.kind !== 'section' || declaredLifetime(view, name) !== 'turn') return undefined
    const role = offset === undefined ? 'switches this section of' : 'is in'
    const message = async (): Promise<string> =>
      `"${name}" changes every turn and ${role} the system prompt, so each change costs a cache miss on ` +
      `${await view.cost.missedBy(candidate)}. ${CURE}`
    return report({ at, entry, message })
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

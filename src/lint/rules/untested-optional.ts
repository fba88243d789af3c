import { declarationOf } from '../../evaluate/check.js'
import { GLOBAL } from '../../program/scope.js'
import {
  formatSubject,
  ITEM,
  stepSpan,
  walkDefinition,
  type Guard,
  type Step,
  type Subject,
} from '../../program/walk.js'
import type { Rule } from '../rule.js'

/** Any test may imply a value, as a mode implies its plan, so only the loops that lead to the subject count as none. */
function isTested(guard: Guard | undefined, subject: Subject): boolean {
  if (!guard) return false
  const leadsThere =
    guard.isLoop && guard.holds && formatSubject(subject).startsWith(formatSubject(guard.terms[0]!) + ITEM)
  return !leadsThere || isTested(guard.outer, subject)
}

const checks: Rule['checks'] = ({ report }) => ({
  async scope({ rendered, view, candidates }) {
    // What is optional for the folder may be certain in one scope, so only the global one is judged.
    if (rendered.scope !== GLOBAL || !view?.declarations.size) return
    const { environment, defaults } = view
    const owners = [
      ...candidates.flatMap(({ section, obstacle }) => (obstacle ? [] : section)),
      ...view.tools,
    ]
    for (const owner of owners) {
      const steps: (Step & Subject)[] = []
      walkDefinition(owner, environment.partials, step => {
        if (step.role === 'print' && step.variable && !isTested(step.guard, step)) steps.push(step)
      })
      for (const step of steps) {
        const { variable, path } = step
        const optional = Array.from({ length: path.length + 1 }, (_, end) => ({
          variable,
          path: path.slice(0, end),
        })).find(subject => {
          const { declared } = declarationOf(subject, environment)
          // An absent list is an empty one to a loop.
          if (!declared?.optional || path.includes(ITEM, subject.path.length)) return false
          return (subject.path.length > 0 ? declared.default : defaults[variable!]) === undefined
        })
        if (!optional) continue
        const name = formatSubject(optional)
        const message =
          `"${name}" is optional, but is printed with no test around it, so rendering fails when it has no value. ` +
          'Put it inside {{#if}}, or declare a "default" in place of "optional".'
        await report({ at: stepSpan(step), section: owner, message, cause: name })
      }
    }
  },
})

export const rule: Rule = {
  severity: 'warning',
  summary: 'An optional value is printed under no test, so rendering fails without it.',
  help: 'Put it inside a test, give it a "default", or take away "optional".',
  checks,
}

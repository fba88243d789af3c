import { goalOf, solve, toolGoal } from '../../evaluate/solve.js'
import { filterOf } from '../../evaluate/tool-set.js'
import { stepSpan, walkDefinition, type Step } from '../../program/walk.js'
import { fixedIn, winsGoal } from '../candidates.js'
import type { Rule } from '../rule.js'

const checks: Rule['checks'] = ({ report }) => ({
  async scope({ rendered: { selection, scope }, candidates }) {
    if (!selection) return
    const { view, tools } = selection
    const { partials, knownTools } = view.environment
    const isFixed = fixedIn(selection)
    const whyHidden = filterOf(view)
    // Code registers those that no file of the folder defines, so only the settings can be seen to hide them.
    const isCertain = (name: string): boolean =>
      !whyHidden(name) &&
      (view.tools.some(tool => tool.name === name && tool.switches.length === 0) ||
        (!!view.program.settings.knownTools?.includes(name) && !view.tools.some(tool => tool.name === name)))
    if (knownTools.every(isCertain)) return

    const owners = [
      ...candidates.flatMap(({ section, stack, obstacle }) =>
        obstacle ? [] : { owner: section, sent: winsGoal(section, stack) },
      ),
      ...view.tools.map(owner => ({ owner, sent: toolGoal(owner.name, true) })),
    ]
    for (const { owner, sent } of owners) {
      const steps: Step[] = []
      walkDefinition(owner, partials, step => steps.push(step))
      for (const step of steps) {
        if (step.role !== 'tool') continue
        const { name } = step.node
        if (!knownTools.includes(name) || isCertain(name)) continue
        const isLacking = { all: [sent, goalOf(step.guard), toolGoal(name, false)] }
        if (typeof solve(isLacking, selection, isFixed) === 'string') continue
        const why =
          whyHidden(name) ??
          (tools.hidden.some(({ tool }) => tool.name === name) || tools.names.includes(name)
            ? 'off by its condition'
            : 'not in that scope')
        const message =
          `This can go out in scope "${scope}" while the tool "${name}" is ${why}, so the model is told of a tool that it lacks. ` +
          `Wrap it in {{#if tool:${name}}}…{{/if}}, or give the file "requires: ${name}".`
        await report({ at: stepSpan(step), section: owner, message, cause: name })
      }
    }
  },
})

export const rule: Rule = {
  severity: 'warning',
  summary: 'A text names a tool that may be hidden when the text is sent.',
  help: 'Put the text under a test of that tool, or give its file "requires".',
  checks,
}

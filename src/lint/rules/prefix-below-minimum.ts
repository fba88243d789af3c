import { isStable } from '../../program/lifetime.js'
import { formatNumber } from '../../syntax/numbers.js'
import type { Finding, Rule } from '../rule.js'

/** Text this many times the minimum in length is over it for any tokenizer, which then need not load. */
const LONGEST_TOKEN = 128

const checks: Rule['checks'] = ({ target, report }) => {
  const short: (Finding & { message: string; scope: string })[] = []
  return {
    async scope({ rendered, cost, broken }) {
      const { model, modelKnown, minTokens, provider } = cost.rules
      const [first] = rendered.parts.system.length > 0 ? rendered.parts.system : rendered.parts.tools
      const section = first?.definition
      if (!model || !minTokens || !first || broken || section?.lintIgnore.includes('prefix-below-minimum'))
        return
      const { cutBefore, prefixTokens } = await import('../../cache/reuse.js')
      const stable = rendered.request
        ? rendered
        : cutBefore(rendered, cost.rules, ({ prefix }) => !isStable(prefix))
      const length = stable.parts.system.reduce((sum, { text }) => sum + text.length, 0)
      if (!rendered.request && length >= minTokens * LONGEST_TOKEN) return
      const tokens = prefixTokens(stable, { rules: cost.rules, counter: await cost.counter })
      if (tokens >= minTokens) return

      const isSet = target.folder?.program.settings.model === model
      const setting = isSet ? rendered.options.locate?.('model') : rendered.request?.model?.at
      const who = modelKnown
        ? model
        : `${provider} (whose current rules stand in for the unknown model ${model})`
      const message =
        `The stable prefix is ${cost.figure(tokens)}, but ${who} caches no prefix under ` +
        `${formatNumber(minTokens)}, so it is not cached on its own. ` +
        'Put all stable text before what changes, or turn this rule off if the prompt is meant to be short.'
      short.push({ at: setting ?? first.trace(0).at, message, scope: rendered.scope })
    },

    async end() {
      const [first, ...others] = short
      if (!first) return
      const names = others.slice(0, 5).map(({ scope }) => `"${scope}"`)
      if (others.length > names.length) names.push(`${others.length - names.length} more`)
      const also = others.length > 0 ? ` It is too short in these scopes too: ${names.join(', ')}.` : ''
      await report({ at: first.at, message: first.message + also })
    },
  }
}

export const rule: Rule = {
  severity: 'warning',
  summary: 'The stable prefix is too short for the model to cache.',
  help: 'Put all stable text before what changes, or turn the rule off if the prompt is meant to be short.',
  checks,
}

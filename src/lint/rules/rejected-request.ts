import { callRejections, toolRejections } from '../../providers/rejections/requests.js'
import { rejectionChecks } from '../rejections.js'
import type { Rule } from '../rule.js'

export const rule: Rule = {
  severity: 'error',
  summary: 'The provider would reject the request, for its tools, cache markers or messages.',
  help: 'Change the request as the message says. A warning means that the rejection is reported but not confirmed.',
  checks: rejectionChecks((tools, policy, call) => [
    ...toolRejections(tools, policy),
    ...(call ? callRejections(call, policy) : []),
  ]),
}

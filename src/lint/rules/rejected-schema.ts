import { schemaRejections } from '../../providers/rejections/schemas.js'
import { rejectionChecks } from '../rejections.js'
import type { Rule } from '../rule.js'

export const rule: Rule = {
  severity: 'error',
  summary: "The provider would reject a tool's JSON Schema.",
  help: 'Change the schema as the message says. A warning means that the rejection is reported but not confirmed.',
  checks: rejectionChecks(schemaRejections),
}

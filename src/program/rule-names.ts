/** The lint rules, which the settings and a section's `lintIgnore` may name. */
export const RULE_NAMES = [
  'turn-value-in-system',
  'looks-volatile',
  'volatile-before-stable',
  'prefix-below-minimum',
  'secret-in-prompt',
  'unclosed-reference',
  'invisible-character',
  'duplicate-content',
  'unused-variable',
  'unreachable-section',
  'invalid-tool-name',
] as const
export type RuleName = (typeof RULE_NAMES)[number]

export const RULE_LEVELS = ['off', 'warn', 'warning', 'error'] as const
export type RuleLevel = (typeof RULE_LEVELS)[number]

// Written by scripts/rule-index.js.
export const RULE_NAMES = [
  'duplicate-content',
  'invalid-tool-name',
  'invisible-character',
  'looks-volatile',
  'prefix-below-minimum',
  'secret-in-prompt',
  'turn-value-in-system',
  'unclosed-reference',
  'unreachable-section',
  'unused-variable',
  'volatile-before-stable',
] as const
export type RuleName = (typeof RULE_NAMES)[number]

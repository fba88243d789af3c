// Written by scripts/rule-index.js.
export const RULE_NAMES = [
  'comment-sent',
  'duplicate-content',
  'hidden-tool',
  'invalid-tool-name',
  'invisible-character',
  'looks-volatile',
  'prefix-below-minimum',
  'rejected-request',
  'rejected-schema',
  'secret-in-prompt',
  'size-cap',
  'turn-value-in-system',
  'unclosed-reference',
  'unfilled-placeholder',
  'unreachable-section',
  'untested-optional',
  'unused-variable',
  'volatile-before-stable',
] as const
export type RuleName = (typeof RULE_NAMES)[number]

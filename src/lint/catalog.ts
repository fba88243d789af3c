import type { Severity } from '../syntax/diagnostic.js'
import type { RuleName } from '../program/rule-names.js'

/** Each rule's default severity and what it finds. Apart from the rules, so that a reporter need not load them. */
export const CATALOG: Record<RuleName, readonly [severity: Severity, summary: string]> = {
  'turn-value-in-system': ['error', 'A value that changes every turn is in the system prompt.'],
  'looks-volatile': ['warning', 'An undeclared value in the system prompt looks like a clock or an id.'],
  'volatile-before-stable': ['warning', 'Changing text keeps the stable text after it out of the cache.'],
  'prefix-below-minimum': ['warning', 'The stable prefix is too short for the model to cache.'],
  'secret-in-prompt': ['error', 'A credential would be sent to the model.'],
  'unclosed-reference': ['warning', 'A reference without its closing braces would go out as text.'],
  'invisible-character': ['warning', 'The model would read a character that people cannot see.'],
  'duplicate-content': ['warning', 'A long passage is in two sections of one prompt.'],
  'unused-variable': ['warning', "A variable is in no scope's output."],
  'unreachable-section': ['warning', "A section is in no scope's output."],
  'invalid-tool-name': ['error', "The provider would reject a tool's name."],
}

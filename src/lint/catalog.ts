// Written by scripts/rule-index.js.
import type { RuleName } from '../program/rule-names.js'
import type { Rule } from './rule.js'
import { rule as commentSent } from './rules/comment-sent.js'
import { rule as duplicateContent } from './rules/duplicate-content.js'
import { rule as hiddenTool } from './rules/hidden-tool.js'
import { rule as invalidToolName } from './rules/invalid-tool-name.js'
import { rule as invisibleCharacter } from './rules/invisible-character.js'
import { rule as looksVolatile } from './rules/looks-volatile.js'
import { rule as prefixBelowMinimum } from './rules/prefix-below-minimum.js'
import { rule as rejectedRequest } from './rules/rejected-request.js'
import { rule as rejectedSchema } from './rules/rejected-schema.js'
import { rule as secretInPrompt } from './rules/secret-in-prompt.js'
import { rule as sizeCap } from './rules/size-cap.js'
import { rule as turnValueInSystem } from './rules/turn-value-in-system.js'
import { rule as unclosedReference } from './rules/unclosed-reference.js'
import { rule as unfilledPlaceholder } from './rules/unfilled-placeholder.js'
import { rule as unreachableSection } from './rules/unreachable-section.js'
import { rule as untestedOptional } from './rules/untested-optional.js'
import { rule as unusedVariable } from './rules/unused-variable.js'
import { rule as volatileBeforeStable } from './rules/volatile-before-stable.js'

export const RULES: Record<RuleName, Rule> = {
  'comment-sent': commentSent,
  'duplicate-content': duplicateContent,
  'hidden-tool': hiddenTool,
  'invalid-tool-name': invalidToolName,
  'invisible-character': invisibleCharacter,
  'looks-volatile': looksVolatile,
  'prefix-below-minimum': prefixBelowMinimum,
  'rejected-request': rejectedRequest,
  'rejected-schema': rejectedSchema,
  'secret-in-prompt': secretInPrompt,
  'size-cap': sizeCap,
  'turn-value-in-system': turnValueInSystem,
  'unclosed-reference': unclosedReference,
  'unfilled-placeholder': unfilledPlaceholder,
  'unreachable-section': unreachableSection,
  'untested-optional': untestedOptional,
  'unused-variable': unusedVariable,
  'volatile-before-stable': volatileBeforeStable,
}

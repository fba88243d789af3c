import type { RuleName } from '../../program/rule-names.js'
import type { Rule } from '../rule.js'
import { duplicateContent } from './duplicate-content.js'
import { invalidToolName } from './invalid-tool-name.js'
import { invisibleCharacter } from './invisible-character.js'
import { looksVolatile } from './looks-volatile.js'
import { prefixBelowMinimum } from './prefix-below-minimum.js'
import { secretInPrompt } from './secret-in-prompt.js'
import { turnValueInSystem } from './turn-value-in-system.js'
import { unclosedReference } from './unclosed-reference.js'
import { unreachableSection } from './unreachable-section.js'
import { unusedVariable } from './unused-variable.js'
import { volatileBeforeStable } from './volatile-before-stable.js'

export const RULES: Record<RuleName, Rule> = {
  'duplicate-content': duplicateContent,
  'invalid-tool-name': invalidToolName,
  'invisible-character': invisibleCharacter,
  'looks-volatile': looksVolatile,
  'prefix-below-minimum': prefixBelowMinimum,
  'secret-in-prompt': secretInPrompt,
  'turn-value-in-system': turnValueInSystem,
  'unclosed-reference': unclosedReference,
  'unreachable-section': unreachableSection,
  'unused-variable': unusedVariable,
  'volatile-before-stable': volatileBeforeStable,
}

import { BANDS } from '../program/order.js'
import { RULE_NAMES } from '../program/rule-names.js'
import { KINDS, type SECTION_KEYS } from '../program/section.js'

type Key = (typeof SECTION_KEYS)[number] | 'parameters' | 'strict'
const FLAG = ['true', 'false']

/** Each frontmatter key, with what it means and the words that it takes. */
const KEYS: Record<Key, [meaning: string, choices?: readonly string[]]> = {
  name: ['Unique in its scope and kind. The same name in a nearer scope shadows it. Default: from the path.'],
  order: ['Ascending, ties by name: a number or a band.', Object.keys(BANDS)],
  scope: ['The scopes that it is in. Default: global.'],
  complete: ['This section is the whole system prompt.', FLAG],
  kind: [
    'A context goes outside the system prompt. The body of a tool is its description.',
    [...KINDS, 'tool'],
  ],
  interpolate: ['false makes the body literal.', FLAG],
  when: ['On only while this test holds.'],
  unless: ['Off while this test holds.'],
  requires: ['Tools that must all be visible for it to be on.'],
  cacheable: ['false treats it as changing every turn.', FLAG],
  priority: ['Below the default of 10, it may be dropped to meet a budget.'],
  description: ['For people. It is never sent.'],
  lintIgnore: ['Lint rules to turn off for this file.', RULE_NAMES],
  parameters: ['With "kind: tool", its JSON Schema.'],
  strict: ['With "kind: tool", asks the provider to hold calls to the schema.', FLAG],
}

export const FRONTMATTER_KEYS = Object.entries(KEYS).map(([key, [meaning, choices = []]]) => ({
  key,
  meaning,
  choices,
}))

export function keyNamed(word: string): (typeof FRONTMATTER_KEYS)[number] | undefined {
  return FRONTMATTER_KEYS.find(({ key }) => key.toLowerCase() === word.toLowerCase())
}

/** Whether the end of `before` lies in frontmatter, which need not be valid or closed yet. */
export function endsInFrontmatter(before: string): boolean {
  const opening = /^\s*---[ \t]*\n/.exec(before)
  return !!opening && !/^---/m.test(before.slice(opening[0].length))
}

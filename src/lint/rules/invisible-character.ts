import { textsAt } from '../../program/uses.js'
import { MOST_IN_PASSAGE, remembering } from '../passages.js'
import type { Rule } from '../rule.js'

/** A variation selector counts only after another, since a run of them can spell a message. */
const SUSPECT =
  /[\p{Bidi_Control}\p{Join_Control}\u180e\u200b\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]|(?<=\p{Variation_Selector})\p{Variation_Selector}/gu
/** What can be deleted with no effect on how a line looks. */
const RUN = /[\u200b\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]+/uy
const FLAG_TAGS = /(?<=\u{1f3f4})[\u{e0030}-\u{e0039}\u{e0061}-\u{e007a}]{3,7}\u{e007f}/uy

/** Whether the script or emoji around it needs the character. */
function isNeeded(character: string, text: string, index: number): boolean {
  // These are slow to make, so they wait until there is such a character.
  const joins =
    /(?![\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}])[\p{L}\p{M}\p{Extended_Pictographic}\p{Emoji_Modifier}]/u
  const unspaced = /[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}\p{sc=Mongolian}]/u
  const rightToLeft = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u
  // V8 14 misses a surrogate pair in a class that is followed by `$`, so the character is cut out first.
  const before = [...text.slice(Math.max(0, index - 2), index)].at(-1) ?? ''
  if (/\p{Join_Control}/u.test(character)) return joins.test(before)
  if (/[\u180e\u200b]/.test(character)) return unspaced.test(before)
  const isMark = /[\u061c\u200e\u200f]/.test(character)
  return isMark && rightToLeft.test(text.slice(Math.max(0, index - 40), index + 40))
}

/** The first invisible character of each line, with its description. */
function findInvisible(text: string): { index: number; length: number; what: string }[] {
  const found = []
  SUSPECT.lastIndex = 0
  for (let match; found.length < MOST_IN_PASSAGE && (match = SUSPECT.exec(text));) {
    const { 0: character, index } = match
    FLAG_TAGS.lastIndex = index
    if (FLAG_TAGS.test(text)) SUSPECT.lastIndex = FLAG_TAGS.lastIndex
    else if (!isNeeded(character, text, index)) {
      const code = character.codePointAt(0)!
      const kind = /\p{Bidi_Control}/u.test(character)
        ? 'a bidirectional control, which can show text in another order than the model reads it'
        : code >= 0xe0000
          ? 'which can spell out text that only the model sees'
          : 'a zero-width character, which people cannot see but which changes the tokens'
      const what = `U+${code.toString(16).toUpperCase().padStart(4, '0')}, ${kind}`
      found.push({ index, length: character.length, what })
      SUSPECT.lastIndex = text.indexOf('\n', index) + 1 || text.length
    }
  }
  return found
}

const invisibleIn = remembering(({ text }) => findInvisible(text))

const checks: Rule['checks'] = ({ report }) => {
  const inValues = new Map<unknown, string | undefined>()
  return {
    async passage(passage) {
      const { text, part, section, body, at } = passage
      // What users and tools said is not the prompt's author's to change.
      if (part === 'messages') return
      for (const { index, length, what } of invisibleIn(passage)) {
        const message = `Here is ${what}. Delete it, and any others on this line.`
        RUN.lastIndex = index
        // In JSON and YAML, it may be written as an escape.
        const run = body && !body.origin?.offsets ? RUN.exec(text)?.[0] : undefined
        await report({ at: at(index, run?.length ?? length), section, message, fix: run && '' })
      }
    },

    use({ name, at, role, path }, { section }, { view }) {
      if (role !== 'print') return undefined
      const text = textsAt(view.variables.get(name)?.value, path).join('\n')
      const what = inValues.getOrInsertComputed(text, () => findInvisible(text)[0]?.what)
      if (!what) return undefined
      return report({
        at,
        section,
        cause: name,
        message: `The value of "${name}" holds ${what}. Delete it from the value.`,
      })
    },
  }
}

export const rule: Rule = {
  severity: 'warning',
  summary: 'The model would read a character that people cannot see.',
  help: 'Delete it. Characters that a script or an emoji needs are passed over.',
  checks,
}

import { templateIn } from '../candidates.js'
import { MOST_IN_PASSAGE } from '../passages.js'
import type { Rule } from '../rule.js'

/** After a space it takes a closing brace to tell a reference from prose about braces. */
const OPENING = /\{\{(?: (?=\w{1,64} ?\}))?([a-z][a-z0-9_]{0,63})\}?/g

export const unclosedReference: Rule = ({ report }) => ({
  async passage({ text, entry, at }) {
    const from = entry && templateIn(entry).unclosed
    if (from === undefined) return
    let count = 0
    for (const { 0: written, 1: name, index } of text.slice(from).matchAll(OPENING)) {
      if (++count > MOST_IN_PASSAGE) break
      const message =
        `This reference is never closed, so it goes out as literal text. Write {{${name}}}, ` +
        'or wrap it in {{#raw}}…{{/raw}} if the braces are meant.'
      await report({ at: at(from + index, written.length), entry, message })
    }
  },
})

import { MOST_IN_PASSAGE } from '../passages.js'
import type { Rule } from '../rule.js'

/** After a space it takes a closing brace to tell a reference from prose about braces. */
const OPENING = /\{\{(?: (?=\w{1,64} ?\}))?([a-z][a-z0-9_]{0,63})\}?/g

const checks: Rule['checks'] = ({ report }) => ({
  async passage({ text, section, body, at }) {
    const from = body?.template.unclosed
    if (from === undefined) return
    let count = 0
    for (const { 0: written, 1: name, index } of text.slice(from).matchAll(OPENING)) {
      if (++count > MOST_IN_PASSAGE) break
      const message =
        `This reference is never closed, so it goes out as literal text. Write {{${name}}}, ` +
        'or wrap it in {{#raw}}…{{/raw}} if the braces are meant.'
      // Closing a later one would make an error of the first, and a name that goes on may have a field.
      const end = from + index + written.length
      const fix = index === 0 && !/^[.:-]?\w/.test(text.slice(end, end + 2)) ? `{{${name}}}` : undefined
      await report({ at: at(from + index, written.length), section, message, fix })
    }
  },
})

export const rule: Rule = {
  severity: 'warning',
  summary: 'A reference without its closing braces would go out as text.',
  help: 'Close it, or wrap it in a raw block if the braces are meant.',
  checks,
}

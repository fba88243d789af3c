import type { Section } from '../../program/section.js'
import { MOST_IN_PASSAGE, proseOf } from '../passages.js'
import type { Rule } from '../rule.js'

/** A comment with a note for people. Others are mostly markup that the prompt teaches, or marks for tools. */
const NOTE =
  /\b(?:TODO|FIXME|HACK|XXX)\b|\b(?:maintainers?|internal|note to self|do not (?:send|ship)|not for the model|for (?:humans|people|editors|authors))\b/i

const checks: Rule['checks'] = ({ target, report }) => ({
  async passage(passage) {
    const { text, part, section, body, at } = passage
    if (!body || part === 'tools' || !text.includes('<!--')) return
    let found = 0
    for (const { offset, text: prose } of proseOf(passage)) {
      for (let start = prose.indexOf('<!--'), end; start >= 0; start = prose.indexOf('<!--', end)) {
        if ((end = prose.indexOf('-->', start) + 3) < 3) break
        const inside = prose.slice(start + 4, end - 3)
        const standsAlone =
          /^$|\n/.test(text[offset + start - 1] ?? '') && /^$|\n/.test(text[offset + end] ?? '')
        const isProse = standsAlone && /[a-z]+ [a-z]+ [a-z]+/i.test(inside)
        if (!(isProse || NOTE.test(inside)) || ++found > MOST_IN_PASSAGE) continue
        const canFix = target.kind !== 'text' && (section as Section | undefined)?.interpolate !== false
        const cure = canFix
          ? 'Write it as {{!-- … --}}, which is never sent.'
          : 'Remove it if it is only for people.'
        const fix = canFix && !inside.includes('}}') ? `{{!--${inside}--}}` : undefined
        await report({
          at: at(offset + start, end - start),
          section,
          message: `The model reads this comment like any other text. ${cure}`,
          fix,
        })
      }
    }
  },
})

export const rule: Rule = {
  severity: 'warning',
  summary: 'An HTML comment that is meant for people would be sent to the model.',
  help: 'Write it as {{!-- … --}}, which is never sent. One in code is passed over.',
  checks,
}

import { definitionsOf } from '../../program/program.js'
import type { Section } from '../../program/section.js'
import { MOST_IN_PASSAGE, proseOf } from '../passages.js'
import type { Rule } from '../rule.js'

/** How shells, JavaScript, Python and others write a placeholder. */
const FOREIGN = /\$\{(\w{1,64})\}|(?<![{$\w/])\{(\w{1,64})\}(?!\})|%\((\w{1,64})\)s/g
const OURS = /\{\{(\w{1,64})\}\}/g

const checks: Rule['checks'] = ({ target: { folder }, report }) => {
  if (!folder) return {}
  const { program } = folder
  const given = [...definitionsOf(program).filter(({ kind }) => kind === 'variable'), ...program.overrides]
  const names = new Set([...Object.keys(program.settings.variables ?? {}), ...given.map(({ name }) => name)])
  if (names.size === 0) return {}
  return {
    async passage(passage) {
      const { text, part, section, body, at } = passage
      if ((section as Section | undefined)?.interpolate === false || (!body && part !== 'tools')) return
      let found = 0
      for (const prose of body ? proseOf(passage) : [{ offset: 0, text }]) {
        for (const { 0: written, index } of prose.text.matchAll(body ? FOREIGN : OURS)) {
          const name = /\w+/.exec(written)![0].toLowerCase()
          if (!names.has(name) || ++found > MOST_IN_PASSAGE) continue
          const message = body
            ? `This goes out as it stands. For the value of "${name}", write {{${name}}}.`
            : `A tools file is literal, so this goes out as it stands. For the value of "${name}", write the tool as Markdown with "kind: tool".`
          await report({
            at: at(prose.offset + index, written.length),
            section,
            message,
            fix: body && `{{${name}}}`,
          })
        }
      }
    },
  }
}

export const rule: Rule = {
  severity: 'warning',
  summary: "A variable's name stands in a placeholder that nothing fills in.",
  help: 'Write {{name}} in Markdown. In code, and around a name that is no variable, braces are passed over.',
  checks,
}

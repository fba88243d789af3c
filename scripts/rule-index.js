// A lint rule is one file in src/lint/rules, named as the rule. This derives the two lists of them.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'

const HEAD = '// Written by scripts/rule-index.js.\n'

function update(path, text) {
  if (readFileSync(path, 'utf8') !== text) writeFileSync(path, text)
}

export function writeRuleIndex() {
  const names = readdirSync('src/lint/rules')
    .map(file => file.replace(/\.ts$/, ''))
    .sort()
  const lines = format =>
    names
      .map(name =>
        format(
          name,
          name.replace(/-(.)/g, (_, next) => next.toUpperCase()),
        ),
      )
      .join('')
  update(
    'src/program/rule-names.ts',
    `${HEAD}export const RULE_NAMES = [\n${lines(name => `  '${name}',\n`)}] as const\nexport type RuleName = (typeof RULE_NAMES)[number]\n`,
  )
  update(
    'src/lint/catalog.ts',
    `${HEAD}import type { RuleName } from '../program/rule-names.js'\nimport type { Rule } from './rule.js'\n` +
      lines((name, id) => `import { rule as ${id} } from './rules/${name}.js'\n`) +
      `\nexport const RULES: Record<RuleName, Rule> = {\n${lines((name, id) => `  '${name}': ${id},\n`)}}\n`,
  )
}

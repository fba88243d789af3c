import { RULES } from '../lint/catalog.js'
import type { RuleName } from '../program/rule-names.js'
import type { Diagnostic } from '../syntax/diagnostic.js'
import { VERSION } from '../syntax/version.js'
import { toJson } from './json.js'
import { visible } from './terminal.js'

function describeRule(id: string): object {
  const rule = Object.hasOwn(RULES, id) ? RULES[id as RuleName] : undefined
  return rule
    ? { id, shortDescription: { text: rule.summary }, defaultConfiguration: { level: rule.severity } }
    : { id }
}

function locationsOf({ file, line, column }: Diagnostic): object[] | undefined {
  if (file === undefined) return undefined
  const uri = file.split('/').map(encodeURIComponent).join('/')
  return [
    { physicalLocation: { artifactLocation: { uri }, region: { startLine: line, startColumn: column } } },
  ]
}

/** Even a plain SARIF message can hold a link, as `[text](target)`. */
function plainText(message: string): string {
  return visible(message.includes('](') ? message.replace(/[\\[\]]/g, '\\$&') : message)
}

/** A SARIF 2.1.0 log. It quotes no source, and its paths lead from the working directory. */
export function sarifLog(diagnostics: readonly Diagnostic[]): string {
  const ids = [...new Set([...Object.keys(RULES), ...diagnostics.map(({ code }) => code)])]
  const results = diagnostics.map(diagnostic => ({
    ruleId: diagnostic.code,
    ruleIndex: ids.indexOf(diagnostic.code),
    level: diagnostic.severity,
    message: { text: plainText(diagnostic.message) },
    locations: locationsOf(diagnostic),
  }))
  const driver = { name: 'dsh-prompt', version: VERSION, rules: ids.map(describeRule) }
  return toJson({
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver }, columnKind: 'utf16CodeUnits', results }],
  })
}

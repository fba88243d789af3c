import { RULES } from '../../lint/catalog.js'
import type { RuleName } from '../../program/rule-names.js'
import type { Diagnostic } from '../../syntax/diagnostic.js'
import { VERSION } from '../../syntax/version.js'
import { toJson } from '../json.js'
import { visible } from '../terminal.js'
import { CODES } from './codes.js'

function describeRule(id: string): object {
  const rule = Object.hasOwn(RULES, id) ? RULES[id as RuleName] : undefined
  const summary = rule?.summary ?? CODES[id] ?? id
  const help = rule?.help ?? 'The message gives the cure. This check cannot be turned off.'
  return {
    id,
    shortDescription: { text: summary },
    fullDescription: { text: `${summary} ${help}` },
    help: { text: help },
    defaultConfiguration: rule && { level: rule.severity },
  }
}

type Region = Pick<Diagnostic, 'line' | 'column' | 'endLine' | 'endColumn'> & { file: string }

function physicalLocation({ file, line = 1, column = 1, endLine = line, endColumn = column }: Region): {
  artifactLocation: object
  region: object
} {
  return {
    artifactLocation: { uri: file.split('/').map(encodeURIComponent).join('/') },
    region: { startLine: line, startColumn: column, endLine, endColumn },
  }
}

/** Even a plain SARIF message can hold a link, as `[text](target)`. */
function plainText(message: string): string {
  return visible(message.includes('](') ? message.replace(/[\\[\]]/g, '\\$&') : message)
}

function toResult(diagnostic: Diagnostic, ids: readonly string[], anchor: string): object {
  const { code, severity, message, file = anchor, related, fix } = diagnostic
  const place = physicalLocation({ ...diagnostic, file })
  const replacements = [{ deletedRegion: place.region, insertedContent: { text: fix } }]
  return {
    ruleId: code,
    ruleIndex: ids.indexOf(code),
    level: severity,
    message: { text: plainText(message) },
    locations: [{ physicalLocation: place }],
    relatedLocations: related?.map((each, id) => ({
      id,
      physicalLocation: physicalLocation(each),
      message: { text: plainText(each.message) },
    })),
    fixes:
      fix === undefined
        ? undefined
        : [{ artifactChanges: [{ artifactLocation: place.artifactLocation, replacements }] }],
  }
}

/** A SARIF 2.1.0 log, which quotes no source. GitHub takes no result without a place, so such a one goes to `anchor`. */
export function sarifLog(diagnostics: readonly Diagnostic[], anchor: string): string {
  const ids = [...new Set([...Object.keys(RULES), ...diagnostics.map(({ code }) => code)])]
  const results = diagnostics.map(diagnostic => toResult(diagnostic, ids, anchor))
  const driver = { name: 'dsh-prompt', version: VERSION, rules: ids.map(describeRule) }
  return toJson({
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver }, columnKind: 'utf16CodeUnits', results }],
  })
}

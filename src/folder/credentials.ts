import { lintSource } from '@secretlint/core'
import { rules } from '@secretlint/secretlint-rule-preset-recommend'

/** One lets the text switch the check off, and the other reads files that the text names. */
const UNWANTED = /filter-comments|rule-gcp/
const config = {
  rules: rules.filter(rule => !UNWANTED.test(rule.meta.id)).map(rule => ({ id: rule.meta.id, rule })),
}

export interface Credential {
  start: number
  end: number
  /** Whose it seems to be, such as `github`. */
  kind: string
}

/** The stretches of a text that look like credentials. The rule set is large, so import this only when needed. */
export async function findCredentials(text: string): Promise<Credential[]> {
  const source = { content: text, filePath: 'value.txt', contentType: 'text' } as const
  const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } })
  return messages.map(({ range: [start, end], ruleId }) => ({
    start,
    end,
    kind: ruleId.replace(/.*secretlint-rule-/, ''),
  }))
}

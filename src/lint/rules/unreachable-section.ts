import { keySpan } from '../../program/body.js'
import type { Section, SectionFields } from '../../program/section.js'
import type { Obstacle } from '../candidates.js'
import type { Rule } from '../rule.js'

type Reason = Obstacle | 'empty'

/** The key to point at, and what to say. */
const REASONS: Record<Reason, readonly [keyof SectionFields, string]> = {
  shadowed: ['name', 'a nearer section of the same name shadows it. Rename one'],
  complete: ['name', 'a "complete" section replaces it. Give that one a scope or a condition'],
  requires: [
    'requires',
    'no scope that has it sees all the tools that it requires. Change "requires" or the tool lists',
  ],
  contradiction: ['unless', 'its conditions can never all hold. Change one of them'],
  'no-context': ['kind', 'every scope that has it sets "context": false. Give it another scope'],
  empty: [
    'name',
    'it is empty and shadows nothing. Give it text, or the name of the section that it should remove',
  ],
}

const checks: Rule['checks'] = ({ exhaustive, report }) => {
  if (!exhaustive) return {}
  /** For each file, why it is left out of the first scope that has it; null once any scope can use it. */
  const files = new Map<unknown, { section: Section; reason: Reason } | null>()
  return {
    scope({ candidates, broken }) {
      for (const { section, obstacle, shadows } of candidates) {
        const reason =
          obstacle ?? (section.template.text === '' && !shadows && !section.complete ? 'empty' : undefined)
        // A misspelt value in a condition has an error of its own.
        if (!reason || (broken && reason === 'contradiction')) files.set(section.origin, null)
        else if (!files.has(section.origin)) files.set(section.origin, { section, reason })
      }
    },

    async end() {
      for (const file of files.values()) {
        if (!file) continue
        const { section, reason } = file
        const [key, why] = REASONS[reason]
        const message = `"${section.name}" is in no scope's output: ${why}, or delete this file.`
        await report({ at: keySpan(section, key), section, message })
      }
    },
  }
}

export const rule: Rule = {
  severity: 'warning',
  summary: "A section is in no scope's output.",
  help: 'Change what keeps it out, or delete the file.',
  checks,
}

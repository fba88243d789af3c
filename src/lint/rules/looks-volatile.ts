import { factsOf } from '../../evaluate/view.js'
import type { Variable } from '../../program/variable.js'
import { linesOf } from '../../syntax/code.js'
import { memo } from '../../syntax/memo.js'
import type { Rule } from '../rule.js'

const CLOCK_NAME =
  /(?:^|_)(?:now|today|todays|timestamp|datetime|clock)(?:_|$)|^(?:(?:current|local|utc|system|iso)_?)?(?:date|time|date_time|weekday)(?:_(?:utc|iso|local))?$/
const ID_NAME =
  /(?:^|_)(?:uuid|guid|nonce)$|(?:^|_)(?:request|req|trace|span|session|conversation|message|turn|run|correlation)_?id$/
const CLOCK =
  /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d|\b\d{4},? (?:at )?\d\d?:\d\d:\d\d|\b\d\d:\d\d:\d\d (?:[AP]M )?[\w+-]{1,6} \d{4}\b/
const UUID = /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/i
const UNIX_TIME = /^1[5-9]\d{8}(?:\d{3})?$/
const DATE = /^\d{4}-\d\d-\d\d$/
const TODAY = /\b(?:today(?:['\u2019]s date)?|current (?:date|time|date and time))(?: is|:) [\w ,]{0,20}?\d/i

function resemblance({ name, value, own }: Variable): string | undefined {
  if (CLOCK_NAME.test(name)) return 'is named like a clock'
  if (ID_NAME.test(name)) return 'is named like an id'
  if (typeof value !== 'string') return undefined
  // A date kept in the folder's own files is a fact, such as a release date.
  if (CLOCK.test(value) || UNIX_TIME.test(value) || (!own && DATE.test(value)))
    return 'holds a time or a date'
  return UUID.test(value) ? 'holds an id' : undefined
}

/** The first clock or id in rendered text. One in a code block is taken for an example. */
function findInText(text: string): { offset: number; what: string } | undefined {
  for (const { line, offset, fenced } of linesOf(text)) {
    if (fenced) continue
    const clock = CLOCK.exec(line) ?? TODAY.exec(line)
    const match = clock ?? UUID.exec(line)
    if (match) return { offset: offset + match.index, what: clock ? 'a clock' : 'an id' }
  }
  return undefined
}

const checks: Rule['checks'] = ({ target, report }) => {
  const verdictOn = memo((variable: Variable) => resemblance(variable) ?? '')
  return {
    use({ name, at, role }, { section, missed }, { view }) {
      const variable = view.variables.get(name)
      // Settings that failed to load may declare it.
      if (!variable || role !== 'print' || section.kind === 'context' || target.folder!.incomplete)
        return undefined
      const verdict = verdictOn(variable)
      if (!verdict || factsOf(view.environment, name)?.changes) return undefined
      const message = async (): Promise<string> =>
        `"${name}" ${verdict}, and each change would cost a cache miss on ${await missed()}. ` +
        `Move it to a section with "kind: context", or declare its "changes" under "variables" in dsh-prompt.json.`
      return report({ at, section, message, cause: name })
    },

    async scope({ rendered, cost }) {
      if (target.folder) return
      for (const [index, segment] of rendered.parts.system.entries()) {
        // Only a request hides which text is literal.
        if (target.kind === 'saved' && segment.changes !== 'conversation') continue
        const found = findInText(segment.text)
        if (!found) continue
        const message = async (): Promise<string> =>
          `This looks like ${found.what}. If it differs between requests, each change costs a cache miss on ` +
          `${await cost.missed(index + 1, segment.text.slice(cost.rules.markers ? 0 : found.offset))}. ` +
          'Move it to the last user message.'
        await report({ at: segment.trace(found.offset).at, message })
      }
    },
  }
}

export const rule: Rule = {
  severity: 'warning',
  summary: 'An undeclared value in the system prompt looks like a clock or an id.',
  help: 'Move it to a section with "kind: context", or declare its "changes" in the settings.',
  checks,
}

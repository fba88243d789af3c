export interface Credential {
  start: number
  end: number
  /** Whose it seems to be, such as `github`. */
  kind: string
}

/** All that secretlint finds holds one of these. Its rules are slow to load and compile, and most text has none. */
export const SIGNS =
  /secret_?access_?key|npm_\w{36}|(?:xox.|xapp)-|hooks\.slack\.|:\/\/[\w-]{1,256}:[\w-]{1,256}@|(?:mongodb(?:\+srv)?|mysqlx?|postgres(?:ql)?):\/\/|T3BlbkFJ|sk-ant-|lin_api_|PRIVATE KEY(?: BLOCK)?-|SG\.\w{1,128}\.|shp\w\w_|gh[pousr]_\w{36}|ghs_\d|github_pat_|ops_ey|k_(?:live|test)_|glpat-|gl(?:c|sa)_|gsk_|hf_\w{34}|ntn_|hv[sbr]\.|vc[piark]_|dapi[\da-f]{32}|dckr_pat_|figd_|cf(?:k|ut|at)_|tskey-/i

/** One lets the text switch the check off, and the other reads files that the text names. */
const UNWANTED = /filter-comments|rule-gcp/

/** Some of secretlint's patterns backtrack, so they see a window at a time. Its longest match fits the overlap. */
const WINDOW = 64 * 1024
const OVERLAP = 12 * 1024

const SAME_KINDS: Record<string, string> = {
  basicauth: 'url-password',
  'database-connection-string': 'url-password',
}

type Scanner = { file?(source: { content: string; filePath: string; ext: string }): unknown }
let scanners: Scanner[] | undefined
let reported: Credential[] = []

// The rules are run directly: secretlint's own runner keeps a profile of every call, and compares all findings in pairs.
function createScanners(): Scanner[] {
  const { rules } =
    require('@secretlint/secretlint-rule-preset-recommend') as typeof import('@secretlint/secretlint-rule-preset-recommend')
  return rules
    .filter(rule => !UNWANTED.test(rule.meta.id))
    .map(rule => {
      const name = rule.meta.id.replace(/.*secretlint-rule-/, '')
      const kind = SAME_KINDS[name] ?? name
      const context = {
        createTranslator: () => () => undefined,
        report: ({ range: [start, end] }: { range: [number, number] }) => reported.push({ start, end, kind }),
      }
      return rule.create(context as never, {}) as Scanner
    })
}

export function bySecretlint(text: string): Credential[] {
  scanners ??= createScanners()
  const found: Credential[] = []
  for (let base = 0; base < text.length; base += WINDOW) {
    const source = { content: text.slice(base, base + WINDOW + OVERLAP), filePath: 'value.txt', ext: '.txt' }
    reported = []
    for (const scanner of scanners) scanner.file?.(source)
    for (const { start, end, kind } of reported) {
      // Its range for an AWS secret key starts at the name but has only the key's length.
      const named =
        kind === 'aws' ? /^.{0,80}?[\w+/=]{40}/s.exec(source.content.slice(start, start + 120)) : null
      found.push({ start: base + start, end: base + (named ? start + named[0].length : end), kind })
    }
  }
  return found
}

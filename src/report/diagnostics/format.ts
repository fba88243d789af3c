import { tidy, type Diagnostic } from '../../syntax/diagnostic.js'
import { githubAnnotations } from './github.js'
import { toJson } from '../json.js'
import { prettyDiagnostics } from './pretty.js'
import { redact } from './redact.js'
import type { Reporter } from './reporters.js'
import type { Style } from '../terminal.js'

/** The public fields of diagnostics, as every JSON report gives them. Like every report, it shows no credential. */
export function plainDiagnostics(diagnostics: readonly Diagnostic[]): Omit<Diagnostic, 'frame'>[] {
  return redact(tidy(diagnostics)).map(diagnostic => {
    const { code, severity, message, file, line, column, endLine, endColumn, related, fix } = diagnostic
    return { code, severity, message, file, line, column, endLine, endColumn, related, fix }
  })
}

/** What a code host needs to put a diagnostic on a file. */
export interface Hosting {
  /** A path from the top of the repository. */
  fromTop(file: string): string
  /** The file that stands for the whole target. */
  anchor(): string
}

export async function formatDiagnostics(
  diagnostics: readonly Diagnostic[],
  reporter: Reporter,
  style: Style,
  { fromTop, anchor }: Hosting,
): Promise<string> {
  if (reporter === 'json') return toJson({ diagnostics: plainDiagnostics(diagnostics) })
  const safe = redact(tidy(diagnostics))
  if (reporter === 'pretty') return prettyDiagnostics(safe, style)
  const hosted = safe.map(each => ({
    ...each,
    file: each.file && fromTop(each.file),
    related: each.related?.map(place => ({ ...place, file: fromTop(place.file) })),
  }))
  if (reporter === 'github') return githubAnnotations(hosted)
  // It loads every lint rule, for their descriptions.
  return (await import('./sarif.js')).sarifLog(hosted, fromTop(anchor()))
}

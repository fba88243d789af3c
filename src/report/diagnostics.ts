import { tidy, type Diagnostic } from '../syntax/diagnostic.js'
import { githubAnnotations } from './github.js'
import { toJson } from './json.js'
import { prettyDiagnostics } from './pretty-diagnostics.js'
import { redact } from './redact.js'
import type { Reporter } from './reporters.js'
import { sarifLog } from './sarif.js'
import type { Style } from './terminal.js'

/** The public fields of diagnostics, as every JSON report gives them. Like every report, it shows no credential. */
export function plainDiagnostics(diagnostics: readonly Diagnostic[]): Omit<Diagnostic, 'frame'>[] {
  return redact(tidy(diagnostics)).map(({ code, severity, message, file, line, column }) => ({
    code,
    severity,
    message,
    file,
    line,
    column,
  }))
}

export function formatDiagnostics(
  diagnostics: readonly Diagnostic[],
  reporter: Reporter,
  style: Style,
): string {
  if (reporter === 'json') return toJson({ diagnostics: plainDiagnostics(diagnostics) })
  const safe = redact(tidy(diagnostics))
  if (reporter === 'github') return githubAnnotations(safe)
  return reporter === 'sarif' ? sarifLog(safe) : prettyDiagnostics(safe, style)
}

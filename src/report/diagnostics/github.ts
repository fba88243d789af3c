import type { Diagnostic } from '../../syntax/diagnostic.js'
import { notesOf } from './pretty.js'
import { finish, visible } from '../terminal.js'

/** The runner decodes these, so a `%0A` in someone's text must not become a line of its own. */
function escapeData(text: string): string {
  return finish([visible(text)])
    .trimEnd()
    .replaceAll('%', '%25')
}

function escapeProperty(text: string): string {
  return escapeData(text).replaceAll(':', '%3A').replaceAll(',', '%2C')
}

/** One workflow command for each diagnostic, which GitHub Actions shows as an annotation on its line. */
export function githubAnnotations(diagnostics: readonly Diagnostic[]): string {
  const commands = diagnostics.map(diagnostic => {
    const { severity, code, message, file, line, column, endLine = line, endColumn = column } = diagnostic
    // GitHub takes columns only within one line.
    const columns = endLine === line ? `col=${column},endColumn=${endColumn},` : ''
    const place =
      file === undefined ? '' : `file=${escapeProperty(file)},line=${line},endLine=${endLine},${columns}`
    return `::${severity} ${place}title=${code}::${[message, ...notesOf(diagnostic)].map(escapeData).join('%0A')}\n`
  })
  return commands.join('')
}

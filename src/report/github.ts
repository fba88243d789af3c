import type { Diagnostic } from '../syntax/diagnostic.js'
import { finish, visible } from './terminal.js'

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
  const commands = diagnostics.map(({ severity, code, message, file, line, column }) => {
    const place = file === undefined ? '' : `file=${escapeProperty(file)},line=${line},col=${column},`
    return `::${severity} ${place}title=${code}::${escapeData(message)}\n`
  })
  return commands.join('')
}

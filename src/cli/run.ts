import { diagnosticsOf, type Diagnostic } from '../syntax/diagnostic.js'
import type { Reporter } from '../report/diagnostics/reporters.js'
import { withProgress } from './progress.js'

/**
 * Runs a command. What it notes in `problems`, or throws as a `PromptError`, goes to stderr and sets the exit
 * status, unless the command has set a higher one.
 */
export async function run(
  command: (problems: Diagnostic[]) => Promise<void>,
  reporter?: Reporter,
  target?: string,
): Promise<void> {
  let problems: Diagnostic[] = []
  try {
    await withProgress(() => command(problems))
  } catch (thrown) {
    problems = problems.concat(diagnosticsOf(thrown))
  }
  if (problems.length === 0) return
  const { exitStatus, printDiagnostics } = await import('./io.js')
  process.exitCode = Math.max(exitStatus(problems), Number(process.exitCode ?? 0))
  await printDiagnostics(problems, reporter, target)
}

import { diagnosticsOf, error, hasErrors, tidy, type Diagnostic } from '../../syntax/diagnostic.js'
import { plural } from '../../syntax/numbers.js'
import type { Target } from '../../workspace/target.js'
import { lintTarget, type LintResult } from '../../lint/lint.js'
import { nameList } from '../../report/assumptions.js'
import { plainDiagnostics } from '../../report/diagnostics/format.js'
import { toJson } from '../../report/json.js'
import type { Reporter } from '../../report/diagnostics/reporters.js'
import { finish, visible, wrap } from '../../report/terminal.js'
import type { InputFlags } from '../flags.js'
import { openInput } from '../inputs.js'
import { exitStatus, print, printDiagnostics, styleOf } from '../io.js'
import { unusedValues } from '../unused-values.js'

export interface LintFlags extends InputFlags {
  reporter: Reporter
  maxWarnings?: number
  fix?: boolean
}

function allClear(targets: readonly Target[], results: readonly LintResult[]): string {
  const what = targets.length === 1 ? visible(targets[0]!.path) : plural(targets.length, 'target')
  const scopes = results.reduce((sum, result) => sum + result.scopes, 0)
  return `No problems in ${what}${scopes > targets.length && !('loads' in targets[0]!) ? ` (${plural(scopes, 'scope')})` : ''}.`
}

/** The findings are the result, and go to stdout. Only a failed `--max-warnings` goes to `problems`. */
export async function lint(
  paths: readonly string[],
  flags: LintFlags,
  problems: Diagnostic[],
): Promise<void> {
  const targets: Target[] = []
  const results: LintResult[] = []
  const opening: Diagnostic[][] = []
  for (const path of paths) {
    const noted: Diagnostic[] = []
    opening.push(noted)
    try {
      if (flags.fix) await (await import('../fix.js')).fixTarget(path, flags)
      const target = flags.instructions
        ? (await import('../../instructions/target.js')).openInstructions(path, noted)
        : await openInput(path, flags, noted)
      targets.push(target)
      results.push(await lintTarget(target, { scope: flags.scope, broken: hasErrors(noted) }))
    } catch (thrown) {
      opening.push(diagnosticsOf(thrown))
    }
  }
  const found = [...opening, ...results.map(result => result.diagnostics)].flat()
  if (!hasErrors(found)) found.push(...unusedValues(flags, targets))

  const diagnostics = tidy(found)
  process.exitCode = exitStatus(diagnostics)
  const warnings = diagnostics.filter(({ severity }) => severity === 'warning').length
  if (warnings > (flags.maxWarnings ?? Infinity)) {
    const message = `Found ${plural(warnings, 'warning')}, and --max-warnings allows ${flags.maxWarnings}.`
    problems.push(error('too-many-warnings', message))
    // Set before printing, since a closed pipe ends the process there.
    process.exitCode ||= 1
  }
  const standIns = [...new Set(results.flatMap(result => result.standIns))]
  if (flags.reporter === 'json') {
    const report = {
      diagnostics: plainDiagnostics(diagnostics),
      ...(standIns.length > 0 && { standIns }),
    }
    return print('stdout', toJson(report))
  }
  if (flags.reporter !== 'pretty') return printDiagnostics(diagnostics, flags.reporter, paths[0], 'stdout')
  if (diagnostics.length > 0) await printDiagnostics(diagnostics, 'pretty', paths[0], 'stdout')
  const closing = [
    ...(diagnostics.length === 0 ? [allClear(targets, results)] : []),
    ...(standIns.length > 0
      ? [`Examples or placeholders stood in for: ${nameList(standIns, visible)}.`]
      : []),
  ]
  if (closing.length > 0) await print('stdout', finish(wrap(closing.join(' '), styleOf('stdout').width)))
}

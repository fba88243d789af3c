import { lintTarget, type LintResult } from '../../lint/lint.js'
import { unlessEmpty } from '../../providers/write.js'
import { nameList } from '../../report/assumptions.js'
import { plainDiagnostics } from '../../report/diagnostics/format.js'
import type { Reporter } from '../../report/diagnostics/reporters.js'
import { toJson } from '../../report/json.js'
import { finish, visible, wrap } from '../../report/terminal.js'
import { diagnosticsOf, error, hasErrors, note, tidy, type Diagnostic } from '../../syntax/diagnostic.js'
import { plural } from '../../syntax/numbers.js'
import type { Target } from '../../workspace/target.js'
import type { InputFlags } from '../flags.js'
import { openInput } from '../inputs.js'
import { exitStatus, print, printDiagnostics, styleOf } from '../io.js'
import { unusedValues } from '../unused-values.js'

export interface LintFlags extends InputFlags {
  reporter: Reporter
  maxWarnings?: number
  fix?: boolean
}

interface Linted {
  target: Target
  result: LintResult
}

function allClear(checked: readonly Linted[], { instructions }: LintFlags): string {
  const what = checked.length === 1 ? visible(checked[0]!.target.path) : plural(checked.length, 'target')
  const scopes = checked.reduce((sum, { result }) => sum + result.scopes, 0)
  return `No problems in ${what}${scopes > checked.length && !instructions ? ` (${plural(scopes, 'scope')})` : ''}.`
}

async function check(path: string, flags: LintFlags, found: Diagnostic[]): Promise<Linted> {
  if (flags.fix) await (await import('../fix.js')).fixTarget(path, flags)
  const target = await openInput(path, flags, found)
  return { target, result: await lintTarget(target, { scope: flags.scope, broken: hasErrors(found) }) }
}

async function report(
  diagnostics: readonly Diagnostic[],
  checked: readonly Linted[],
  path: string,
  flags: LintFlags,
): Promise<void> {
  const { reporter } = flags
  const standIns = unlessEmpty([...new Set(checked.flatMap(({ result }) => result.standIns))])
  if (reporter === 'json')
    return print('stdout', toJson({ diagnostics: plainDiagnostics(diagnostics), standIns }))
  if (reporter !== 'pretty') return printDiagnostics(diagnostics, reporter, path, 'stdout')
  const closing: string[] = []
  if (diagnostics.length > 0) await printDiagnostics(diagnostics, reporter, path, 'stdout')
  else closing.push(allClear(checked, flags))
  if (standIns) closing.push(`Examples or placeholders stood in for: ${nameList(standIns, visible)}.`)
  if (closing.length > 0) await print('stdout', finish(wrap(closing.join(' '), styleOf('stdout').width)))
}

/** The findings are the result, and go to stdout. Only a failed `--max-warnings` goes to `problems`. */
export async function lint(
  paths: readonly string[],
  flags: LintFlags,
  problems: Diagnostic[],
): Promise<void> {
  const checked: Linted[] = []
  const found: Diagnostic[] = []
  for (const path of paths) {
    const noted: Diagnostic[] = []
    try {
      checked.push(await check(path, flags, noted))
    } catch (thrown) {
      note(noted, diagnosticsOf(thrown))
    }
    note(found, noted)
  }
  for (const { result } of checked) note(found, result.diagnostics)
  const targets = checked.map(({ target }) => target)
  const diagnostics = tidy(hasErrors(found) ? found : found.concat(unusedValues(flags, targets)))
  const warnings = diagnostics.filter(({ severity }) => severity === 'warning').length
  if (warnings > (flags.maxWarnings ?? Infinity)) {
    const message = `Found ${plural(warnings, 'warning')}, and --max-warnings allows ${flags.maxWarnings}.`
    problems.push(error('too-many-warnings', message))
  }
  // Set before printing, since a closed pipe ends the process there.
  process.exitCode = exitStatus(diagnostics) || exitStatus(problems)
  await report(diagnostics, checked, paths[0]!, flags)
}

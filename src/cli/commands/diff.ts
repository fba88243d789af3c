import { GLOBAL } from '../../program/scope.js'
import { scopesJson } from '../../report/comparison/json.js'
import { markdownComparison } from '../../report/comparison/markdown.js'
import { prettyComparison } from '../../report/comparison/pretty.js'
import { isChanged, type ComparisonReport } from '../../report/comparison/report.js'
import { toJson } from '../../report/json.js'
import { finish } from '../../report/terminal.js'
import { fail, hasErrors, type Diagnostic } from '../../syntax/diagnostic.js'
import type { InputFlags } from '../flags.js'
import { failedGates, isGated, type GateFlags } from '../gates.js'
import { print, styleOf } from '../io.js'
import { isPath, loadRevision } from '../revision.js'
import { unusedValues } from '../unused-values.js'
import { checkScope, compareVersions, loadVersion } from '../versions.js'

export interface DiffFlags extends InputFlags, GateFlags {
  beforeVars?: string[]
  beforeScope?: string
  format: 'pretty' | 'markdown' | 'json'
}

function format(report: ComparisonReport, name: DiffFlags['format']): string {
  if (name === 'json') return toJson({ base: report.base, scopes: scopesJson(report) })
  return finish(
    name === 'markdown' ? markdownComparison(report) : prettyComparison(report, styleOf('stdout')),
  )
}

export async function diff(args: readonly string[], flags: DiffFlags, problems: Diagnostic[]): Promise<void> {
  const loneIsAfter = args.length === 1 && isPath(args[0]!)
  const afterPath = args[loneIsAfter ? 0 : 1] ?? 'prompts'
  // Other values, or another scope, are a BEFORE in themselves: the same target, seen differently.
  const varies = flags.beforeVars !== undefined || flags.beforeScope !== undefined
  const given = (loneIsAfter ? undefined : args[0]) ?? (varies ? afterPath : undefined)
  if (given === undefined && isGated(flags)) {
    fail(
      'usage',
      'A gate needs an explicit BEFORE, as in "diff origin/main", or a fresh checkout would always pass.',
    )
  }

  const scope = flags.scope ?? (flags.beforeScope === undefined ? undefined : GLOBAL)
  const beforeFlags = { ...flags, vars: flags.beforeVars ?? flags.vars, scope: flags.beforeScope ?? scope }
  const after = await loadVersion(afterPath, { ...flags, scope }, problems)
  const isRevision = given === undefined || !isPath(given)
  // A lone argument that is neither may be a mistyped path, which says more than a missing default folder.
  if (isRevision && hasErrors(problems) && (args.length !== 1 || after.target)) return
  const before = isRevision
    ? await loadRevision(given ?? 'HEAD', afterPath, beforeFlags, problems)
    : await loadVersion(given, beforeFlags, problems)
  if (flags.beforeScope !== undefined && !before.base) checkScope(flags.beforeScope, [before], problems)
  checkScope(scope, flags.beforeScope === undefined ? [before, after] : [after], problems)
  if (hasErrors(problems)) return

  if (flags.beforeScope !== undefined) {
    before.label += ` (${flags.beforeScope})`
    after.label += ` (${scope})`
    before.scopes = new Map([...before.scopes.values()].map(rendered => [scope!, rendered]))
  } else if (flags.beforeVars) before.label += ` (${flags.beforeVars.join(', ')})`
  const report = await compareVersions(before, after)
  problems.push(...unusedValues(flags, [after.target!, ...(before.target ? [before.target] : [])]))

  const failures = failedGates(report, before, flags)
  // Set before printing, so that a reader that stops early cannot turn a failure into a pass.
  const differs = flags.exitCode && report.scopes.some(isChanged)
  if (differs || failures.length > 0) process.exitCode = 1
  problems.push(...failures)
  await print('stdout', format(report, flags.format))
}

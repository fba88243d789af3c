import type { ScopeComparison } from '../../cache/comparison.js'
import { GLOBAL } from '../../program/scope.js'
import { casesOf, isChanged, scopesJson, type ComparisonReport } from '../../report/comparison/report.js'
import { toJson } from '../../report/json.js'
import { markdownComparison } from '../../report/comparison/markdown.js'
import { prettyComparison } from '../../report/comparison/pretty.js'
import { finish } from '../../report/terminal.js'
import { error, fail, hasErrors, type Diagnostic } from '../../syntax/diagnostic.js'
import { formatNumber } from '../../syntax/numbers.js'
import type { InputFlags } from '../flags.js'
import { print, styleOf } from '../io.js'
import { isPath, loadRevision } from '../revision.js'
import { unusedValues } from '../unused-values.js'
import { checkScope, compareVersions, loadVersion } from '../versions.js'

export interface DiffFlags extends InputFlags {
  beforeVars?: string[]
  beforeScope?: string
  format: 'pretty' | 'markdown' | 'json'
  exitCode?: boolean
  allowBrokenBase?: boolean
  minShared?: number
  minReused?: number
}

function format(report: ComparisonReport, name: DiffFlags['format']): string {
  if (name === 'json') return toJson({ base: report.base, scopes: scopesJson(report) })
  return finish(
    name === 'markdown' ? markdownComparison(report) : prettyComparison(report, styleOf('stdout')),
  )
}

/** For each gate on a share of the earlier tokens: its flag, what it counts, and how to say so. */
const GATES = [
  {
    key: 'minShared',
    flag: 'min-shared',
    what: 'of its prefix',
    share: ({ tokens }) => [tokens.shared, tokens.before],
  },
  {
    key: 'minReused',
    flag: 'min-reused',
    what: "in the provider's cache",
    share: ({ reuse }) => [reuse.reusable, reuse.earlier],
  },
] as const satisfies {
  key: keyof DiffFlags
  flag: string
  what: string
  share(scope: ScopeComparison): [kept: number, of: number]
}[]

function failedGates({ scopes }: ComparisonReport, flags: DiffFlags): Diagnostic[] {
  return GATES.flatMap(({ key, flag, what, share }) =>
    casesOf(scopes)
      .filter(
        each =>
          (each.changed || each.after?.request) && share(each)[0] * 100 < (flags[key] ?? 0) * share(each)[1],
      )
      .map(each => {
        const { scope, change } = each
        const [kept, of] = share(each)
        const percent = Math.floor((1000 * kept) / of) / 10
        const amount = `${formatNumber(kept)} of ${formatNumber(of)} tokens (${percent}%)`
        const message = `Scope ${scope.replace(/^\S+/, '"$&"')} keeps ${amount} ${what}, under --${flag} ${flags[key]}.`
        const at = change?.side === 'after' ? change.at : undefined
        return { ...error(`below-${flag}`, message, at), frame: undefined }
      }),
  )
}

export async function diff(args: readonly string[], flags: DiffFlags, problems: Diagnostic[]): Promise<void> {
  const loneIsAfter = args.length === 1 && isPath(args[0]!)
  const afterPath = args[loneIsAfter ? 0 : 1] ?? 'prompts'
  // Other values, or another scope, are a BEFORE in themselves: the same target, seen differently.
  const varies = flags.beforeVars !== undefined || flags.beforeScope !== undefined
  const given = (loneIsAfter ? undefined : args[0]) ?? (varies ? afterPath : undefined)
  const isGated = flags.exitCode || GATES.some(({ key }) => flags[key] !== undefined)
  if (given === undefined && isGated) {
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

  // Set before printing, so that a reader that stops early cannot turn a failure into a pass.
  const failures = report.base ? [] : failedGates(report, flags)
  if (isGated && before.isUnknown && !flags.allowBrokenBase) {
    const cure = 'If this change repairs the base, or adds a new prompt, pass --allow-broken-base.'
    failures.push(error('gate-undecided', `The gate has nothing in ${before.label} to judge by. ${cure}`))
  }
  const unreached = report.scopes.flatMap(each => each.unreached)
  if (unreached.length > 0 && GATES.some(({ key }) => flags[key]))
    failures.push(
      error(
        'gate-undecided',
        'The gate cannot judge this edit: no values that turn it on were found within the bounds of the search.',
        unreached[0],
      ),
    )
  const differs = flags.exitCode && report.scopes.some(isChanged)
  if (differs || failures.length > 0) process.exitCode = 1
  problems.push(...failures)
  await print('stdout', format(report, flags.format))
}

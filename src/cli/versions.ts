import { compareScope, type Pair, type Yardstick } from '../cache/comparison.js'
import { findVariants } from '../cache/variants.js'
import type { Rendered } from '../evaluate/rendered.js'
import type { VariableDeclaration } from '../program/declaration.js'
import { definitionsOf, placeKey } from '../program/program.js'
import { scopeName } from '../program/scope.js'
import { Masks } from '../report/comparison/masking.js'
import { casesOf, type ComparisonReport, type ScopeReport } from '../report/comparison/report.js'
import { diagnosticsOf, fail, hasErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { suggest } from '../syntax/suggest.js'
import { reevaluator, type Target } from '../workspace/target.js'
import type { InputFlags } from './flags.js'
import { gaugeFor } from './gauge.js'
import { openInput, type Readers } from './inputs.js'
import { setStatus } from './progress.js'

/** One side of a comparison, rendered with stand-ins for run-time values. */
export interface Version {
  label: string
  /** Absent for a base that could not serve. */
  target?: Target
  scopes: Map<string, Rendered>
  base?: ComparisonReport['base']
  /** The base has a prompt, or may have, that there is no comparing with. */
  isUnknown?: boolean
}

/** Evaluates every scope, or just the flags' scope if the target has it. Errors go to `problems`. */
export async function loadVersion(
  path: string,
  flags: InputFlags,
  problems: Diagnostic[],
  readers?: Readers,
): Promise<Version> {
  const version: Version = { label: path, scopes: new Map() }
  try {
    const target = (version.target = await openInput(path, flags, problems, readers))
    version.label = target.path
    if (flags.scope !== undefined) scopeName(flags.scope)
    // A finished prompt or a request has no scopes of its own, and stands for whichever is asked for.
    const isScoped = target.kind !== 'text' && target.kind !== 'request'
    for (const scope of target.scopes) {
      if (isScoped && flags.scope !== undefined && flags.scope !== scope) continue
      version.scopes.set(
        isScoped ? scope : (flags.scope ?? scope),
        await target.evaluate(scope, { standIns: true }, problems),
      )
    }
  } catch (thrown) {
    problems.push(...diagnosticsOf(thrown))
  }
  return version
}

/** `before` with the examples that `after` declares. An example is never built, so editing one changes nothing. */
async function withExamplesOf(after: Version, before: Version): Promise<Version> {
  const [old, examples] = [before, after].map(({ target }) => target?.folder?.program.settings.variables)
  const differs = ([name, { example }]: [string, VariableDeclaration]): boolean =>
    !!old?.[name] && JSON.stringify(old[name].example) !== JSON.stringify(example)
  if (!Object.entries(examples ?? {}).some(differs)) return before
  const scopes = new Map<string, Rendered>()
  for (const [name, rendered] of before.scopes) {
    const problems: Diagnostic[] = []
    const again = await before.target!.evaluate(rendered.scope, { standIns: true, examples }, problems)
    scopes.set(name, hasErrors(problems) ? rendered : again)
  }
  return { ...before, scopes }
}

/** Fails for a scope that neither version has. */
export function checkScope(
  scope: string | undefined,
  versions: readonly Version[],
  problems: Diagnostic[],
): void {
  if (scope === undefined || hasErrors(problems) || versions.some(({ scopes }) => scopes.has(scope))) return
  const known = new Set(versions.flatMap(({ target }) => target?.scopes ?? []))
  fail('unknown-scope', `No scope is named "${scope}". ${suggest(scope, known)}`)
}

/** Scopes pair up by name. A file that holds one scope is compared with that scope alone. */
export async function pairScopes(earlier: Version, after: Version): Promise<Pair[]> {
  const before = await withExamplesOf(after, earlier)
  const [old, now] = [before, after].map(({ target, scopes }) =>
    target && target.kind !== 'folder' && target.kind !== 'section' ? [...scopes.keys()] : undefined,
  )
  if (old?.[0] && now?.[0])
    return [{ scope: now[0], before: before.scopes.get(old[0]), after: after.scopes.get(now[0]) }]
  const names = old ?? now ?? [...new Set([...after.scopes.keys(), ...before.scopes.keys()])]
  return names.map(scope => ({ scope, before: before.scopes.get(scope), after: after.scopes.get(scope) }))
}

/** Targets of one family name their sections alike. */
function familyOf({ kind, folder }: Target): string {
  if (kind === 'section') return `section ${definitionsOf(folder!.program)[0]?.name}`
  return kind === 'saved' ? 'folder' : kind
}

/** Both versions are measured by the later one's rules and tokenizer, unless only the earlier names any. */
export async function yardstickFor(before: Version, after: Version): Promise<Yardstick> {
  const [old, now] = [before.target, after.target!]
  const names = ({ options }: Target): boolean =>
    !!(options.provider ?? options.model ?? options.tokenizer ?? options.chatTemplate)
  const hasSettings = !!now.folder?.program.places[placeKey([])]
  const takesOld = old && !names(now) && !hasSettings && old.kind !== now.kind
  const gauge = await gaugeFor((takesOld ? old : now).options)
  return { ...gauge, byText: !!old && familyOf(old) !== familyOf(now) }
}

export async function compareVersions(before: Version, after: Version): Promise<ComparisonReport> {
  const pairs = await pairScopes(before, after)
  const yardstick = await yardstickFor(before, after)
  const examples = after.target?.folder?.program.settings.variables
  const scopes: ScopeReport[] = []
  for (const pair of before.base === 'broken' ? [] : pairs) {
    setStatus(`Comparing scope ${scopes.length + 1} of ${pairs.length}`)
    const again = {
      before: reevaluator(before.target, pair.before?.scope, examples),
      after: reevaluator(after.target, pair.after?.scope),
    }
    scopes.push({ ...compareScope(pair, yardstick), ...(await findVariants(pair, again, yardstick)) })
  }
  const masks = new Masks(casesOf(scopes))
  return {
    before: before.label,
    after: after.label,
    base: before.base,
    scopes,
    rules: yardstick.rules,
    masks,
  }
}

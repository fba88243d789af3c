import { breakDown, type Outline } from '../../cache/breakdown.js'
import { comparePrefix } from '../../cache/comparison.js'
import type { Gauge } from '../../cache/reuse.js'
import { findSwitches } from '../../cache/variants.js'
import { omissionsOf, type Omission } from '../../evaluate/omissions.js'
import type { Rendered } from '../../evaluate/rendered.js'
import { withPrices } from '../../providers/prices.js'
import { explanationJson } from '../../report/explanation/json.js'
import { prettyExplanation } from '../../report/explanation/pretty.js'
import type { Explanation } from '../../report/explanation/report.js'
import { toJson } from '../../report/json.js'
import { finish } from '../../report/terminal.js'
import { hasErrors, type Diagnostic } from '../../syntax/diagnostic.js'
import { reevaluator, type Target } from '../../workspace/target.js'
import type { InputFlags } from '../flags.js'
import { gaugeFor } from '../gauge.js'
import { openInput } from '../inputs.js'
import { print, styleOf } from '../io.js'
import { unusedValues } from '../unused-values.js'

export interface ExplainFlags extends InputFlags {
  json?: boolean
}

/** A text's headings name the rows of the table, which may show no credential. */
async function maskedOutline(): Promise<Outline> {
  const { headingsOf } = await import('../../syntax/outline.js')
  const { maskCredentials } = await import('../../secrets/credentials.js')
  const { headerOf } = await import('../../instructions/file.js')
  return text => {
    // Markdown would take the line of dashes that closes frontmatter for the underline of a heading.
    const { end } = headerOf({ file: '', text }, [])
    const headings = headingsOf(text.slice(end)).map(({ offset, level, title }) => ({
      offset: end + offset,
      level,
      title: maskCredentials(title),
    }))
    if (end === 0) return headings
    const hasLead = text.slice(end, headings[0]?.offset).trim() !== ''
    const lead = { offset: end, title: headings[0] ? '(before the first heading)' : '(text)' }
    return [{ offset: 0, title: '(frontmatter)' }, ...(hasLead ? [lead] : []), ...headings]
  }
}

/** What each other scope that builds has in common with this one. */
async function sharedTokens(target: Target, after: Rendered, gauge: Gauge): Promise<Explanation['shared']> {
  const shared: Explanation['shared'] = []
  for (const scope of target.scopes.filter(name => name !== after.scope)) {
    const broken: Diagnostic[] = []
    const before = await target.evaluate(scope, { standIns: true }, broken)
    if (!hasErrors(broken))
      shared.push({ scope, tokens: comparePrefix({ scope, before, after }, gauge).tokens.shared })
  }
  return shared
}

export async function explain(path: string, flags: ExplainFlags, problems: Diagnostic[]): Promise<void> {
  const target = await openInput(path, flags, problems)
  const found: Diagnostic[] = []
  const rendered = await target.evaluate(flags.scope ?? target.scopes[0]!, { standIns: true }, found)
  // A prompt over its budget is just the one whose tokens need explaining.
  for (const problem of found)
    problems.push(problem.code === 'budget-exceeded' ? { ...problem, severity: 'warning' } : problem)
  if (hasErrors(problems)) return
  problems.push(...unusedValues(flags, [target]))

  const gauge = await gaugeFor(target.options)
  const [rules, counter] = [withPrices(gauge.rules), gauge.counter]
  const isLone = target.kind === 'section' || target.kind === 'text'
  const outline = isLone ? await maskedOutline() : undefined
  const skipped = (target.folder?.skipped ?? []).map(({ path, reason }): Omission => ({
    file: path,
    state: 'skipped',
    reason,
  }))
  const omissions = target.folder ? [...omissionsOf(rendered), ...skipped] : []
  const explanation = {
    ...breakDown(rendered, { ...gauge, rules }, outline),
    path: target.path,
    rendered,
    rules,
    shared: await sharedTokens(target, rendered, { rules, counter }),
    omissions,
    layers: target.folder?.layers ?? [],
    switches: await findSwitches(rendered, reevaluator(target, rendered.scope), { rules, counter }),
  }
  if (flags.json) return print('stdout', toJson(explanationJson(explanation)))
  await print('stdout', finish(prettyExplanation(explanation, styleOf('stdout'))))
}

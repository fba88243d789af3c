import type { Breakdown } from '../../cache/breakdown.js'
import type { SwitchCost } from '../../cache/variants.js'
import type { Omission } from '../../evaluate/omissions.js'
import type { Rendered } from '../../evaluate/rendered.js'
import type { CacheRules } from '../../providers/types.js'

export interface Explanation extends Breakdown {
  /** The target, as reports show it. */
  path: string
  rendered: Rendered
  rules: CacheRules
  /** The leading tokens that each other scope has in common with this one. */
  shared: { scope: string; tokens: number }[]
  omissions: Omission[]
  /** The folders that the target is made of, the base first. */
  layers: readonly string[]
  switches: SwitchCost[]
}

export function savingAssumptions({ saving, rules, rendered }: Explanation): string {
  const read = rules.readPrice === undefined ? '' : ` and reads at ${rules.readPrice}×`
  const write =
    rules.writePrice === undefined ? '' : `, writes at ${rules.writePrice}×${read} the input price`
  const rest = rendered.request ? 'what later turns add' : 'the history'
  return `It assumes ${saving.requests} requests from a cold cache that does not expire${write}, and leaves ${rest} out.`
}

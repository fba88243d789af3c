import type { ScopeComparison } from '../../cache/comparison.js'
import { unlessEmpty } from '../../providers/write.js'
import { positionOf } from '../../syntax/source.js'
import { standInsOf, tokenizerName } from '../assumptions.js'
import { groupBy } from '../group.js'
import { reuseJson } from '../verdict.js'
import type { Masks } from './masking.js'
import { changesOf, isChanged, promptsOf, type ComparisonReport } from './report.js'

function firstChangeJson(scope: ScopeComparison, masks: Masks): object | null {
  if (!scope.change) return null
  const { part, token, byte, section = null, at, variable = null, field, cause, path, side } = scope.change
  const [before, after] = masks.tokens(scope)
  const position = at ? positionOf(at) : { file: null, line: null, column: null }
  const origin = { section, ...position, variable, field, cause, path }
  return { part, token, byte, before, after, ...origin, side: side === 'before' ? side : undefined }
}

/** The `scopes` of `diff --format json` and of `watch --json`. */
export function scopesJson({ scopes, rules, masks }: ComparisonReport): object[] {
  const figures = (each: ScopeComparison): object => ({
    firstChange: firstChangeJson(each, masks),
    tokens: { tokenizer: tokenizerName(rules), exact: rules.tokenizerExact, ...each.tokens },
    cache: { provider: rules.provider, ...reuseJson(each.reuse), modelKnown: rules.modelKnown && undefined },
  })
  return scopes.map(each => {
    const { scope, unassessed, before, after, variants, unreached } = each
    const changes = groupBy(changesOf(each), ({ part, name, change }) => [part, name, change].join('\0')).map(
      ([first]) => first!,
    )
    const list = (parts: string[]): object[] =>
      changes
        .filter(({ part }) => parts.includes(part))
        .map(({ name, change, part, off }) => ({
          name,
          change,
          kind: part === 'context' ? part : undefined,
          off,
        }))
    return {
      scope,
      changed: isChanged(each),
      status: !before ? 'added' : !after ? 'removed' : undefined,
      sections: list(['system', 'context']),
      tools: unlessEmpty(list(['tools'])),
      ...figures(each),
      variants: unlessEmpty(
        variants.map(variant => ({
          values: variant.values,
          tools: unlessEmpty(variant.tools),
          ...figures(variant),
        })),
      ),
      unreached: unlessEmpty(unreached.map(at => (at ? positionOf(at) : null))),
      unassessed: unlessEmpty(unassessed),
      standIns: unlessEmpty(standInsOf(promptsOf([each]))),
    }
  })
}

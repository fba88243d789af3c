import type { Row } from '../../cache/breakdown.js'
import type { PartName } from '../../evaluate/segment.js'
import { unlessEmpty } from '../../providers/write.js'
import { positionOf } from '../../syntax/source.js'
import { tokenizerName } from '../assumptions.js'
import { reuseJson } from '../verdict.js'
import { savingAssumptions, type Explanation } from './report.js'

/** The folder that a row comes from, where there are several. */
function layerOf({ at }: Row, layers: readonly string[]): string | undefined {
  const holds = (layer: string): boolean =>
    layer === '.' ? !at!.source.file.startsWith('../') : at!.source.file.startsWith(`${layer}/`)
  return at && layers.length > 1 ? layers.toSorted((a, b) => b.length - a.length).find(holds) : undefined
}

export function explanationJson(explanation: Explanation): object {
  const { rendered, rules, rows, total, lifetimes, saving, shared, omissions } = explanation
  const list = (part: PartName): object[] =>
    rows
      .filter(row => row.part === part)
      .map(row => {
        const { name, level, tokens, bytes, at, changes = null, marker = null } = row
        const { file = null, line = null } = at ? positionOf(at) : {}
        const [share, layer] = [tokens / (total || 1), layerOf(row, explanation.layers)]
        return { name, level, tokens, share, bytes, file, line, layer, changes, marker }
      })
  const { provider, model, modelKnown, asOf, minTokens, readPrice, writePrice } = rules
  const { fraction, requests, dollars } = saving
  return {
    scope: rendered.scope,
    tokens: {
      tokenizer: tokenizerName(rules),
      exact: rules.tokenizerExact,
      total,
      stable: lifetimes ? lifetimes.never + lifetimes.variant : null,
      changing: lifetimes ? lifetimes.conversation + lifetimes.turn : null,
      conversation: lifetimes?.conversation ?? null,
      turn: lifetimes?.turn ?? null,
    },
    tools: list('tools'),
    sections: list('system'),
    contexts: list('context'),
    messages: rendered.request && list('messages'),
    cache: { provider, model, modelKnown, asOf, minTokens, ...reuseJson(saving) },
    saving:
      fraction === undefined || (saving.reusable === 0 && readPrice === undefined)
        ? null
        : {
            estimate: true,
            fraction,
            requests,
            readPrice,
            writePrice,
            dollars: dollars && { ...dollars, inputPrice: rules.inputPrice, asOf: rules.pricesAsOf },
            assumptions: savingAssumptions(explanation),
          },
    variants: unlessEmpty(
      explanation.switches.map(({ name, worst }) => ({
        name,
        ...(worst && {
          values: worst.values,
          ...(worst.change!.at && positionOf(worst.change!.at)),
          token: worst.tokens.shared,
        }),
        lost: worst ? worst.reuse.earlier - worst.reuse.reusable : 0,
        cache: worst && reuseJson(worst.reuse),
      })),
    ),
    shared,
    omitted: omissions,
    standIns: rendered.standIns,
  }
}

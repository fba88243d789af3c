import { isAbsolute } from 'node:path'
import type { Rendered } from '../evaluate/rendered.js'
import { displayPath } from '../host/reader.js'
import { framingOf } from '../providers/framing.js'
import { TOKENIZER_TITLES } from '../providers/options.js'
import type { CacheRules } from '../providers/types.js'

/** How a format shows someone's text, such as a name, within a sentence. */
export type Quote = (text: string) => string

const MOST_NAMES = 20

export function tokenizerName({ tokenizer }: CacheRules): string {
  return isAbsolute(tokenizer) ? displayPath(tokenizer) : tokenizer
}

export function nameList(names: readonly string[], quote: Quote): string {
  return names.slice(0, MOST_NAMES).map(quote).join(', ') + (names.length > MOST_NAMES ? ' and more' : '')
}

export function standInsOf(prompts: readonly Rendered[]): Rendered['standIns'] {
  return [...new Map(prompts.flatMap(({ standIns }) => standIns).map(each => [each.name, each])).values()]
}

/** The sentences that say where a report's figures for these prompts are estimates. */
export function assumptions(rules: CacheRules, prompts: readonly Rendered[], quote: Quote): string[] {
  const { provider, model, modelKnown, tokenizerExact, asOf, order } = rules
  const notes: string[] = []
  if (!tokenizerExact) {
    const whose = model === undefined ? provider : quote(model)
    const used = TOKENIZER_TITLES.get(rules.tokenizer) ?? quote(tokenizerName(rules))
    notes.push(`Token counts are estimates: ${used} stands in for the tokenizer of ${whose}.`)
  }
  const { text: scale } = framingOf(rules)
  if (scale > 1.2)
    notes.push(`This model counts about ${scale.toFixed(1)} times as many, and so do the cache figures.`)
  const template = rules.chatTemplate
  if (template?.doubts.size)
    notes.push(
      `Reuse under the chat template in ${quote(template.file)} is an estimate: ${[...template.doubts].map(quote).join('; ')}.`,
    )
  if (provider === 'unknown')
    notes.push(
      `Nothing identifies the cache of ${model ? quote(model) : 'this model'}. Name it with --provider, such as vllm or llama.cpp.`,
    )
  else if (!modelKnown)
    notes.push(`The model ${quote(model!)} is unknown, so ${provider}'s rules of ${asOf} stand in.`)
  if (model === undefined && rules.minTokens)
    notes.push(`No model is set, so a minimum of ${rules.minTokens} tokens is assumed.`)
  if (rules.orderAssumed && prompts.some(({ parts }) => parts.tools.length > 0))
    notes.push(`That ${provider} reads ${order[0]} before ${order[1]} is an assumption.`)
  if (prompts.some(({ request }) => request?.continues))
    notes.push(
      'A request continues a history that the provider holds, which is neither counted nor compared.',
    )
  if (prompts.some(({ request }) => request?.call.body.cachedContent))
    notes.push(
      "A request names cached content that the provider holds, for which the model's minimum stands in.",
    )
  if (prompts.some(({ request }) => request?.hasData))
    notes.push('Base64 data, such as an image, is shown as a digest, and its own tokens are not counted.')
  const standIns = standInsOf(prompts)
  for (const by of ['example', 'placeholder']) {
    const names = standIns.filter(standIn => standIn.by === by).map(({ name }) => `{{${name}}}`)
    if (names.length > 0)
      notes.push(
        `${by === 'example' ? 'An example' : 'A placeholder'} stands in for ${nameList(names, quote)}.`,
      )
  }
  return notes
}

import { isAbsolute } from 'node:path'
import type { Compiled } from '../cache/compiled.js'
import { displayPath } from '../folder/reader.js'
import type { CacheRules } from '../providers/types.js'

const MOST_NAMES = 20

export function tokenizerName({ tokenizer }: CacheRules): string {
  return isAbsolute(tokenizer) ? displayPath(tokenizer) : tokenizer
}

/** The sentences that say where a report's figures are estimates. `quote` shows someone's text. */
export function assumptions(
  rules: CacheRules,
  standIns: Compiled['standIns'],
  quote: (text: string) => string,
): string[] {
  const { provider, model, modelKnown, tokenizerExact, asOf } = rules
  const notes: string[] = []
  if (!tokenizerExact) {
    const whose = model === undefined ? provider : quote(model)
    const used = rules.tokenizer === 'deepseek' ? "DeepSeek V3's" : quote(tokenizerName(rules))
    notes.push(`Token counts are estimates: ${used} stands in for the tokenizer of ${whose}.`)
  }
  if (!modelKnown)
    notes.push(`The model ${quote(model!)} is unknown, so ${provider}'s rules of ${asOf} stand in.`)
  if (model === undefined && rules.minTokens)
    notes.push(`No model is set, so a minimum of ${rules.minTokens} tokens is assumed.`)
  for (const by of ['example', 'placeholder']) {
    const names = standIns.filter(standIn => standIn.by === by).map(({ name }) => quote(`{{${name}}}`))
    const shown = names.length > MOST_NAMES ? [...names.slice(0, MOST_NAMES), 'and more'] : names
    if (names.length > 0)
      notes.push(`${by === 'example' ? 'An example' : 'A placeholder'} stands in for ${shown.join(', ')}.`)
  }
  return notes
}

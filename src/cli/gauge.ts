import type { Gauge } from '../cache/reuse.js'
import type { ProviderOptions } from '../providers/options.js'
import { cacheRules, isOwnServer, onOwnServer } from '../providers/rules.js'
import { loadCounter } from '../tokens/load.js'
import { readChatTemplate } from '../tokens/model-files.js'

/** How prompts are measured under these options. Naming a chat template says that the server is one's own. */
export async function gaugeFor(options: ProviderOptions): Promise<Gauge> {
  const named = options.chatTemplate
  const rules = cacheRules(named ? onOwnServer(options) : options)
  const counter = await loadCounter(rules.tokenizer)
  const mayHaveOne = isOwnServer(rules.provider) || rules.provider === 'unknown'
  const template = mayHaveOne ? readChatTemplate(named, rules.tokenizer) : undefined
  if (!template) return { rules, counter }
  return (await import('./chat-template.js')).templateGauge(template, !!named, rules, counter)
}

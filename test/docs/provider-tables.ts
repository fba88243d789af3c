import { behaviourOf } from '../../src/providers/behaviour.js'
import { withPrices } from '../../src/providers/prices.js'
import { cacheRules } from '../../src/providers/rules.js'
import { code, table } from './markdown.js'

/** At least one model for each rule that says more than its provider's current ones. */
const MODELS = {
  anthropic: `claude-fable-5-1 claude-opus-5-5 claude-opus-5 claude-opus-4-8 claude-sonnet-4-6 claude-opus-4-7
    claude-opus-4-6 claude-haiku-4-5 claude-sonnet-4-0 claude-3-5-haiku-latest claude-3-haiku-20240307`,
  bedrock:
    'global.anthropic.claude-opus-4-7 us.amazon.nova-pro-v1:0 qwen.qwen3-32b-v1:0 meta.llama3-70b-instruct-v1:0',
  openai: `gpt-6.1-sol gpt-6-sol gpt-5.6-sol gpt-5.5-pro gpt-5.5 gpt-5 gpt-4.1 gpt-4o o4-mini computer-use-preview
    gpt-4-turbo`,
  deepseek: 'deepseek-flash deepseek-v4-pro deepseek-r1',
  gemini: 'gemini-2.5-pro gemini-3-flash-preview',
  xai: 'grok-4',
  mistral: 'mistral-large-latest',
  zai: 'glm-4.7',
  vllm: 'qwen3-32b',
  'llama.cpp': 'qwen3-32b gemma-4',
}
export const modelsOf = provider => MODELS[provider].split(/\s+/)
const number = value => value?.toLocaleString('en', { maximumFractionDigits: 3 }) ?? '?'

/** How a model's cache works, as a phrase that many models share. */
function habitOf(rules) {
  const { stores, step, promised, minutes } = behaviourOf(rules)
  if (stores === 'nothing') return 'no cache'
  const longer = Object.entries(rules.markers ? rules.ttls : {})
    .slice(1)
    .filter(([, each]) => each.writePrice)
    .map(([ttl, each]) => `${number(each.writePrice)} for ${code(ttl)}`)
  return [
    stores === 'markers' ? 'to a marker' : step > 1 ? `steps of ${number(step)}` : 'any prefix',
    !promised && 'no promise',
    minutes && `${minutes} minutes`,
    rules.writePrice > 1 && `write ${number(rules.writePrice)}`,
    ...longer,
  ]
    .filter(Boolean)
    .join(', ')
}

export function modelTable() {
  const { asOf, pricesAsOf } = withPrices(cacheRules({ model: 'gpt-4o' }))
  let last
  const rows = Object.keys(MODELS).flatMap(provider =>
    modelsOf(provider).map(model => {
      const rules = withPrices(cacheRules({ provider, model }))
      const habit = `**${provider}**: ${habitOf(rules)}`
      const isNew = habit !== last
      last = habit
      return [
        isNew ? habit : '',
        code(model),
        ...[rules.minTokens, rules.inputPrice, rules.readPrice].map(number),
      ]
    }),
  )
  return table([`rules of ${asOf}`, 'for example', 'minimum', `$ a million, ${pricesAsOf}`, 'read'], rows)
}

function settingRows(label, model) {
  const names = new Map()
  for (const [path, { loses, perhaps, unsure }] of Object.entries(
    behaviourOf(cacheRules({ model })).settings,
  )) {
    const from = { tools: 'everything', system: 'system text and messages', messages: 'messages' }[loses]
    const lost = unsure ? 'up to everything' : from + (perhaps ? ', perhaps everything' : '')
    names.set(lost, [...(names.get(lost) ?? []), code(path)])
  }
  return [...names].map(([lost, paths]) => [label, paths.join(', '), lost])
}

export const parameterTable = () =>
  table(
    ['at', 'a change of', 'loses'],
    [...settingRows('Claude', 'claude-opus-5'), ...settingRows('OpenAI', 'gpt-5.6')],
  )

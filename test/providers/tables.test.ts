// The manual's tables are written from the data. `npx vitest run test/providers/tables.test.ts -u` renews them.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { behaviourOf } from '../../src/providers/behaviour.js'
import { withPrices } from '../../src/providers/prices.js'
import { cacheRules, DATA } from '../../src/providers/rules.js'
import { ROOT } from '../helpers.js'

const PAGE = join(ROOT, 'docs/caching.md')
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
const modelsOf = provider => MODELS[provider].split(/\s+/)
const number = value => value?.toLocaleString('en', { maximumFractionDigits: 3 }) ?? '?'
const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map(row => `| ${row.join(' | ')} |\n`).join('')

function ruleRow(provider, model) {
  const rules = withPrices(cacheRules({ provider, model }))
  const { stores, step, promised, minutes } = behaviourOf(rules)
  const reads = {
    markers: 'to a marker',
    prefix: step > 1 ? `steps of ${number(step)}` : 'any prefix',
    nothing: 'nothing',
  }
  const longer = rules.markers
    ? Object.entries(rules.ttls)
        .slice(1)
        .filter(([, each]) => each.writePrice)
    : []
  const writes = [
    number(rules.writePrice),
    ...longer.map(([ttl, each]) => `${number(each.writePrice)} for \`${ttl}\``),
  ]
  return [
    `${provider} \`${model}\``,
    reads[stores] + (promised || stores === 'nothing' ? '' : ', no promise'),
    ...[rules.minTokens, minutes, rules.inputPrice, rules.readPrice].map(number),
    writes.join('; '),
  ]
}

function settingRows(label, model) {
  const names = new Map()
  for (const [path, { loses, perhaps, unsure }] of Object.entries(
    behaviourOf(cacheRules({ model })).settings,
  )) {
    const from = { tools: 'everything', system: 'system text and messages', messages: 'messages' }[loses]
    const lost = unsure ? 'up to everything' : from + (perhaps ? ', perhaps everything' : '')
    names.set(lost, [...(names.get(lost) ?? []), `\`${path}\``])
  }
  return [...names].map(([lost, paths]) => [label, paths.join(', '), lost])
}

it('lists a model for each rule of the makers that have several', () => {
  for (const provider of ['anthropic', 'openai', 'deepseek', 'gemini']) {
    const { models } = DATA[provider]
    const shown = modelsOf(provider).map(model => models.find(([names]) => names.test(model)))
    expect(models.filter(rule => Object.keys(rule[1]).length > 0 && !shown.includes(rule))).toEqual([])
  }
})

it('has the tables in the manual up to date', async () => {
  const { asOf, pricesAsOf } = withPrices(cacheRules({ model: 'gpt-4o' }))
  const rules = table(
    [
      `rules of ${asOf}, for example`,
      'reads',
      'minimum',
      'idle minutes',
      `$ a million, ${pricesAsOf}`,
      'read',
      'write',
    ],
    Object.keys(MODELS).flatMap(provider => modelsOf(provider).map(model => ruleRow(provider, model))),
  )
  const settings = table(
    ['at', 'a change of', 'loses'],
    [...settingRows('Claude', 'claude-opus-5'), ...settingRows('OpenAI', 'gpt-5.6')],
  )
  const page = readFileSync(PAGE, 'utf8')
    .replace(/^\| rules of .*\n(\|.*\n)*/m, () => rules)
    .replace(/^\| at \| a change of .*\n(\|.*\n)*/m, () => settings)
  expect([page.includes(rules), page.includes(settings)]).toEqual([true, true])
  await expect(page).toMatchFileSnapshot(PAGE)
})

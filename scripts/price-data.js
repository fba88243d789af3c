// Writes `dist/prices.json` from the list that `@pydantic/genai-prices` bundles. Nothing is fetched.
import { readFileSync, writeFileSync } from 'node:fs'
import { findProvider } from '@pydantic/genai-prices'

/** The list carries no date, so each version's day of release is noted here. */
const RELEASED = { '0.1.13': '2026-10-15' }
/** Our names for providers, and the list's. */
const PROVIDERS = {
  anthropic: 'anthropic',
  openai: 'openai',
  deepseek: 'deepseek',
  gemini: 'google',
  bedrock: 'aws',
  xai: 'x-ai',
  mistral: 'mistral',
  zai: 'zai',
}

/** The list's test of a model's name, as a regular expression that is tried at the name's start. */
function pattern(match) {
  const [[kind, value]] = Object.entries(match)
  if (kind === 'or') return `(?:${value.map(pattern).join('|')})`
  if (kind === 'and') return value.map(each => `(?=${pattern(each)})`).join('')
  if (kind === 'regex') return `.*?(?:${value})`
  const text = value.toLowerCase().replace(/[^\w-]/g, '\\$&')
  return { equals: `${text}$`, starts_with: text, ends_with: `.*${text}$`, contains: `.*${text}` }[kind]
}

/** The base prices in force on a day, leaving out surcharges for long prompts and busy hours. */
function pricesOn(day, prices) {
  const inForce = ({ constraint }) => !constraint || constraint.start_date <= day
  const current = Array.isArray(prices) ? prices.findLast(inForce).prices : prices
  return ['input_mtok', 'cache_read_mtok', 'cache_write_mtok', 'cache_write_1h_mtok'].map(
    key => current[key]?.base ?? current[key] ?? null,
  )
}

export function writePriceData() {
  const { version } = JSON.parse(readFileSync('node_modules/@pydantic/genai-prices/package.json', 'utf8'))
  const asOf = RELEASED[version]
  if (!asOf)
    throw new Error(`Add the day on which genai-prices ${version} was released to scripts/price-data.js.`)
  const rows = providerId =>
    findProvider({ providerId })
      .models.map(({ match, prices }) => [`^${pattern(match)}`, ...pricesOn(asOf, prices)])
      .filter(([, input]) => input > 0)
  const providers = Object.fromEntries(Object.entries(PROVIDERS).map(([name, id]) => [name, rows(id)]))
  writeFileSync('dist/prices.json', JSON.stringify({ asOf, providers }))
}

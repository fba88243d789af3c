import { createRequire } from 'node:module'
import type { ProviderName } from './options.js'
import { bareModel } from './rules.js'
import type { CacheRules } from './types.js'

/** A pattern of names, and dollars for a million tokens: of input, read, written, and written for an hour. */
type PriceRow = [names: string, input: number, read: number | null, write: number | null, hour: number | null]

interface PriceList {
  asOf: string
  providers: Partial<Record<ProviderName, PriceRow[]>>
}

/**
 * The rules with the model's list price, and with the prices of reads and writes that only the list knows.
 * What the settings give wins.
 */
export function withPrices(rules: CacheRules): CacheRules {
  if (rules.model === undefined) return rules
  // `scripts/price-data.js` writes it; `imports` in package.json finds it from any folder.
  const { asOf, providers } = createRequire(import.meta.url)('#prices') as PriceList
  // The list has Bedrock's ids without a route or an ARN, and Claude's versions with a hyphen.
  const name = bareModel(rules.model).replace(/.*\//, '')
  const spellings = [name, name.replace(/(?<=\d)\.(?=\d)/g, '-')]
  const row = providers[rules.provider]?.find(([names]) =>
    spellings.some(each => new RegExp(names).test(each)),
  )
  if (!row) return rules
  const [, input, ...prices] = row
  const [read, write, hour] = prices.map(price => (price === null ? undefined : +(price / input).toFixed(4)))
  const isUnpriced = rules.writePrice === undefined
  return {
    ...rules,
    inputPrice: rules.inputPrice ?? input,
    pricesAsOf: rules.inputPrice === undefined ? asOf : undefined,
    readPrice: rules.readPrice ?? read,
    writePrice: rules.writePrice ?? (rules.ttl === '1h' ? hour : (write ?? 1)),
    ttls: isUnpriced && hour ? { '5m': { writePrice: write }, '1h': { writePrice: hour } } : rules.ttls,
  }
}

// A call's tokens in dollars, at its model's prices.
import { TTL_MINUTES } from '../providers/behaviour.js'
import type { CacheRules, CallBlock, Ttl } from '../providers/types.js'
import type { Usage } from '../providers/usage.js'
import { MINUTE, type Loss } from './losses.js'

export interface Bill {
  paid: number
  /** For each loss, what its tokens cost above the price of reading them. */
  lost: number[]
  /** What the next longer lifetime would have saved on this call, which is less than nothing unless it expired. */
  longer?: { ttl: Ttl; saving: number }
}

/** Undefined without a price. `simulated` is the simulator's own bill, in tokens, for a call with no usage. */
export function billOf(
  { input, read, written, writtenForHour }: Usage,
  losses: readonly Loss[],
  blocks: readonly CallBlock[],
  { inputPrice, readPrice, writePrice = 1, ttls }: CacheRules,
  simulated?: number,
): Bill | undefined {
  if (inputPrice === undefined || (readPrice === undefined && (read > 0 || losses.length > 0)))
    return undefined
  const [dollars, reading] = [inputPrice / 1e6, readPrice ?? 1]
  const lifetimes = Object.keys(ttls) as Ttl[]
  const ttl = blocks.findLast(({ marker }) => marker)?.marker!.ttl ?? lifetimes[0]
  const priceOf = (lifetime: Ttl | undefined): number =>
    (lifetime && ttls[lifetime]?.writePrice) ?? writePrice
  const share = Math.min(1, writtenForHour! / written)
  const writing = share >= 0 ? share * priceOf('1h') + (1 - share) * priceOf('5m') : priceOf(ttl)
  const tokens = simulated ?? Math.max(0, input - read - written) + read * reading + written * writing
  const rewritten = ({ from, to }: Loss): number => Math.max(0, Math.min(to, read + written) - from)
  const lost = losses.map(
    loss => dollars * ((loss.to - loss.from) * (1 - reading) + rewritten(loss) * (writing - 1)),
  )

  const next = ttl && lifetimes[lifetimes.indexOf(ttl) + 1]
  if (!next) return { paid: dollars * tokens, lost }
  const premium = dollars * (priceOf(next) - writing)
  let saving = -premium * written
  losses.forEach((loss, index) => {
    if (loss.cause === 'expired' && loss.idle! <= TTL_MINUTES[next] * MINUTE)
      saving += lost[index]! + premium * rewritten(loss)
  })
  return { paid: dollars * tokens, lost, longer: { ttl: next, saving } }
}

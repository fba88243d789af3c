// `--map`: where a log of an unknown shape keeps each part of a call.
import { readCall } from '../providers/call.js'
import type { Exchange } from '../providers/log-shapes.js'
import { field } from '../providers/fields.js'
import { readUsage } from '../providers/usage.js'
import { fail } from '../syntax/diagnostic.js'
import { isRecord } from '../syntax/json.js'
import { suggest } from '../syntax/suggest.js'
import { decodeBody, timeOf } from './values.js'

const KEYS = ['request', 'usage', 'time', 'url', 'model'] as const
type MapKey = (typeof KEYS)[number]
export type FieldMap = Partial<Record<MapKey, string[]>>

const MOST_DEPTH = 5
const MOST_FIELDS = 2000
/** A suggestion shows keys, so it takes only those that are plainly names. */
const PLAIN_KEY = /^[A-Za-z_@][A-Za-z_.@-]{0,40}\d{0,2}$|^\d{1,3}$/

export function parseMap(text: string): FieldMap {
  const map: FieldMap = {}
  for (const pair of text.split(',')) {
    const [, key, path] = /^\s*(\w+)\s*=\s*(\S.*)$/.exec(pair) ?? []
    if (!key) fail('usage', '--map takes request=PATH,usage=PATH,time=PATH, where a PATH is like data.body.')
    if (!KEYS.includes(key as MapKey)) fail('usage', `--map has no "${key}". ${suggest(key, KEYS)}`)
    map[key as MapKey] = path!
      .trim()
      .split(/[.[\]]+/)
      .filter(Boolean)
  }
  return map
}

/** A path goes on into JSON that is stored as text, and a key may have dots of its own. */
function follow(value: unknown, path: readonly string[]): unknown {
  if (path.length === 0) return value
  const holder = decodeBody(value) as Record<string, unknown>
  if (typeof holder !== 'object' || !holder) return undefined
  for (let count = 1; count <= path.length; count++) {
    const key = path.slice(0, count).join('.')
    const found = Object.hasOwn(holder, key) ? follow(holder[key], path.slice(count)) : undefined
    if (found !== undefined) return found
  }
  return undefined
}

/** Without a path for the request, the map only amends what the record's own shape gives. */
export function applyMap(record: unknown, map: FieldMap, known: Exchange | undefined): Exchange {
  const exchange: Exchange = { answers: [], ...(map.request ? {} : known) }
  for (const key of KEYS) {
    if (!map[key]) continue
    const value = follow(record, map[key])
    if (key === 'usage') exchange.answers = [value]
    else exchange[key] = value
  }
  return exchange
}

/** The `--map` that would read this record, if it holds a request anywhere. */
export function suggestMap(record: unknown): string | undefined {
  const found: Partial<Record<MapKey, string>> = {}
  const queue: [unknown, string[]][] = [[record, []]]
  for (const [stored, path] of queue) {
    const [value, name, key] = [decodeBody(stored), path.join('.') || '.', path.at(-1) ?? '']
    if (readCall(value)?.blocks.length) {
      found.request ??= name
      if (path.length > 0) continue
    } else if (readUsage(value) && !field(value, 'usage')) found.usage ??= name
    else if (/time|date|^ts$|created|start|at$/i.test(key) && timeOf(value)) found.time ??= name
    else if (/ur[li]$|endpoint/i.test(key) && typeof value === 'string') found.url ??= name
    if (path.length === MOST_DEPTH || !(isRecord(value) || Array.isArray(value))) continue
    for (const [key, item] of Object.entries(value))
      if (queue.length < MOST_FIELDS && PLAIN_KEY.test(key) && !/header/i.test(key))
        queue.push([item, [...path, key]])
  }
  return found.request && KEYS.flatMap(key => (found[key] ? `${key}=${found[key]}` : [])).join(',')
}

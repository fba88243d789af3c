// Bodies and times, in the forms that logs store them.
import { gunzipSync } from 'node:zlib'
import { field } from '../providers/fields.js'
import { parseJson } from '../syntax/json.js'
import { WHOLE_BYTES } from './records.js'

/** A body as JSON if it is JSON, and else as text. Undefined when it cannot be unzipped. */
export function decodeBody(stored: unknown): unknown {
  const encoded = field(stored, 'base64')
  let body = typeof encoded === 'string' ? Buffer.from(encoded, 'base64') : stored
  if (body instanceof Uint8Array) {
    try {
      body = Buffer.from(
        body[0] === 0x1f ? gunzipSync(body, { maxOutputLength: WHOLE_BYTES }) : body,
      ).toString()
    } catch {
      return undefined
    }
  }
  return (typeof body === 'string' && /^\s*[{[]/.test(body) && parseJson(body)) || body
}

const ISO = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i
const HTTP_DATE = /^\w{3}, \d\d? \w{3} \d{4} [\d:]{8} GMT$/

/** Milliseconds, from an ISO or HTTP date, or from seconds or a finer unit since 1970. No zone means UTC. */
export function timeOf(value: unknown): number | undefined {
  let time = NaN
  if (typeof value === 'number' || (typeof value === 'string' && /^\d+(\.\d+)?$/.test(value))) {
    time = Number(value) * 1000
    while (time >= 1e14 && time < Infinity) time /= 1000
  } else if (typeof value === 'string') {
    const [, day, clock, zone = 'Z'] = ISO.exec(value.trim()) ?? []
    const offset = /\d/.test(zone) ? zone.replace(':', '').padEnd(5, '0') : 'Z'
    if (day) time = Date.parse(`${day}T${clock!.replace(',', '.')}${offset}`)
    else if (HTTP_DATE.test(value)) time = Date.parse(value)
  }
  return time >= 0 && time < 1e14 ? time : undefined
}

// Records of any known shape as calls.
import { displayPath } from '../host/reader.js'
import { readChunks, STDIN } from '../host/stream.js'
import { readCall, type CallOrigin } from '../providers/call.js'
import { exchangeOf, isOtherEndpoint, type Exchange } from '../providers/log-shapes.js'
import type { Call } from '../providers/types.js'
import { readUsage, type Usage } from '../providers/usage.js'
import { fail } from '../syntax/diagnostic.js'
import { isRecord } from '../syntax/json.js'
import { applyMap, suggestMap, type FieldMap } from './map.js'
import { readRecords, refuseSize, WHOLE_BYTES, type LogPlace, type LogRecord } from './records.js'
import { decodeBody, timeOf } from './values.js'

export interface LoggedCall {
  at: LogPlace
  call: Call
  usage?: Usage
  time?: number
  size: number
}

export interface ReadOptions extends Pick<CallOrigin, 'model' | 'provider'> {
  map?: FieldMap
  onRead?(bytes: number): void
}

/** Why a record that overflows the stack is skipped. */
export const TOO_DEEP = 'nested too deeply'
const MOST_NAMED = 10
/** A log is refused once this many records have shown no call. */
const MOST_UNKNOWN = 1000

export function logName(path: string): string {
  return path === STDIN ? 'stdin' : displayPath(path)
}

function usageOf({ answers }: Exchange): Usage | undefined {
  for (const answer of answers) {
    const usage = answer != null && readUsage(decodeBody(answer))
    if (usage) return usage
  }
  return undefined
}

/** Reads any number of logs, and keeps count of what it could not use. */
export class LogReader {
  /** Records that should have been calls, and the first few of them. */
  skipped = 0
  readonly faults: (LogPlace & { reason: string })[] = []
  /** Failed calls and other traffic. */
  ignored = 0
  /** The calls of batches wait for their results, which may be in any file. */
  readonly #requests: (LoggedCall & { id: string })[] = []
  readonly #results = new Map<string, { at: LogPlace; usage?: Usage; unbilled?: boolean }[]>()
  #heldSize = 0

  constructor(readonly options: ReadOptions) {}

  skip(at: LogPlace, reason: string): undefined {
    if (this.skipped++ < MOST_NAMED) this.faults.push({ ...at, reason })
  }

  /** One log's calls. Those of a document come in the order of their times. */
  async *read(path: string): AsyncGenerator<LoggedCall> {
    const file = logName(path)
    const seen = { known: false, unknown: 0, map: undefined as string | undefined }
    for await (const records of readRecords(readChunks(path, this.options.onRead), file)) {
      const calls: LoggedCall[] = []
      for (const record of records) {
        let found
        try {
          found = this.#callOf(record)
          if (typeof found === 'string' && !seen.known && seen.unknown++ < MOST_UNKNOWN)
            seen.map ??= suggestMap(record.value)
        } catch (thrown) {
          if (!(thrown instanceof RangeError)) throw thrown
          found = TOO_DEEP
        }
        if (typeof found === 'string') this.skip(record.at, found)
        else seen.known = true
        if (typeof found === 'object') calls.push(found)
      }
      if (!seen.known && seen.map && seen.unknown >= MOST_UNKNOWN) break
      if (calls[0]?.at.entry && calls.every(({ time }) => time)) calls.sort((a, b) => a.time! - b.time!)
      yield* calls
    }
    // A file with no body at all, such as one of many from Bedrock, is only skipped.
    if (seen.known || !seen.map) return
    const where = this.options.map ? 'where --map says' : 'in a known place'
    fail('invalid-log', `No record here has a request ${where}. Try --map ${seen.map}`, file)
  }

  /** The calls of the batches, once every log has been read. */
  *batched(): Generator<LoggedCall> {
    for (const request of this.#requests) {
      const result = this.#results.get(request.id)?.shift()
      if (result?.unbilled) this.ignored++
      else yield { ...request, usage: result?.usage }
    }
    for (const { at } of [...this.#results.values()].flat())
      this.skip(at, "a batch's result without its request")
  }

  /** A text says what is wrong. Undefined is a record that is understood, and gives no call now. */
  #callOf({ at, value, size }: LogRecord): LoggedCall | string | undefined {
    if (!isRecord(value)) return value === undefined ? 'not JSON' : 'not an object'
    const { map, provider } = this.options
    const known = exchangeOf(value)
    const exchange = map
      ? applyMap(value, map, known)
      : (known ?? { request: value, answers: [value.usage], time: value.time ?? value.timestamp })
    const { batchId: id, unbilled } = exchange
    if (id !== undefined && !exchange.request)
      return void this.#results.getOrInsert(id, []).push({ at, usage: usageOf(exchange), unbilled })
    const url =
      typeof exchange.url === 'string' ? exchange.url.replace(/[?#][^]*/, '').replace(/\/\/[^/]*@/, '//') : ''
    if (unbilled || isOtherEndpoint(url)) return void this.ignored++
    const model = this.options.model ?? ((typeof exchange.model === 'string' && exchange.model) || undefined)
    const call = readCall(decodeBody(exchange.request), { url, model, provider })
    if (!call?.blocks.length) return exchange.mixed ? void this.ignored++ : 'no request body'
    const logged = { at, call, usage: usageOf(exchange), time: timeOf(exchange.time), size }
    if (id === undefined) return logged
    if ((this.#heldSize += size) > WHOLE_BYTES) refuseSize('A batch', WHOLE_BYTES, at.file)
    return void this.#requests.push({ ...logged, id })
  }
}

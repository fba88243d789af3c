// Where each kind of log keeps a call. No header is looked at, but for a cassette's date.
import { isRecord } from '../syntax/json.js'
import { field, fieldAt, list, textField, type Fields } from './fields.js'

/** The parts of one record, as they are stored: a body may be JSON, text or bytes. */
export interface Exchange {
  request?: unknown
  /** Whatever may hold the usage, the most trusted first. */
  answers: unknown[]
  time?: unknown
  url?: unknown
  model?: unknown
  /** It is other traffic, or a call that failed or never reached the provider. */
  unbilled?: boolean
  /** The log has all kinds of requests, so one that is no call to a model is no fault. */
  mixed?: boolean
  /** Joins the two halves of a call in a batch. */
  batchId?: string
}

/** These take a body like a call's, and use no cache. */
const OTHER_ENDPOINT =
  /\/(count[_-]tokens|input_tokens|embeddings|moderations|tokenize|speech)$|:(countTokens|\w*embed\w*)$/i

export function isOtherEndpoint(url: string): boolean {
  return OTHER_ENDPOINT.test(url)
}

function isFailure(status: unknown): boolean {
  const code = Number(field(status, 'code') ?? status ?? 200)
  return code < 200 || code >= 300
}

/** A body as the recorders of HTTP wrap it. */
function bodyOf(message: unknown): unknown {
  const holder = field(message, 'postData') ?? field(message, 'content') ?? field(message, 'body')
  const encoded =
    field(holder, 'encoding') === 'base64' ? field(holder, 'text') : field(holder, 'base64_string')
  if (typeof encoded === 'string') return { base64: encoded }
  const text = [field(holder, 'string'), field(holder, 'text')].find(
    each => typeof each === 'string' || each instanceof Uint8Array,
  )
  return field(message, 'parsed_body') ?? text ?? holder
}

/** HAR, claude-trace and the cassettes. */
function http(record: Fields): Exchange | undefined {
  const request = record.request ?? record.when
  const response = 'response' in record ? record.response : record.then
  const url = field(request, 'url') ?? field(request, 'uri') ?? field(request, 'path')
  if (typeof url !== 'string') return undefined
  const date = fieldAt(response, 'headers', 'Date') ?? fieldAt(response, 'headers', 'date')
  const status = field(response, 'status') ?? field(response, 'status_code') ?? field(response, 'code')
  return {
    request: bodyOf(request),
    answers: [bodyOf(response), field(response, 'body_raw'), field(response, 'events')],
    time:
      record.startedDateTime ?? field(request, 'timestamp') ?? record.recorded_at ?? list(date)[0] ?? date,
    url,
    unbilled: response === null || isFailure(status),
    mixed: true,
  }
}

function batch(record: Fields): Exchange | undefined {
  const { custom_id: batchId, response, result } = record
  if (typeof batchId !== 'string') return undefined
  const request = record.body ?? record.params
  if (request) return { batchId, request, url: record.url, answers: [] }
  const answer = field(response, 'body') ?? field(result, 'message')
  return { batchId, answers: [answer], unbilled: !answer || isFailure(field(response, 'status_code')) }
}

function bedrock({ input, output, modelId, timestamp, errorCode }: Fields): Exchange | undefined {
  if (typeof modelId !== 'string' || !isRecord(input)) return undefined
  return {
    request: input.inputBodyJson,
    answers: [field(output, 'outputBodyJson'), input],
    time: timestamp,
    url: 'https://bedrock-runtime',
    model: modelId,
    unbilled: !!errorCode,
    // A body that is only a path in S3 is a call that cannot be read.
    mixed: input.inputBodyJson != null,
  }
}

function liteLlm(record: Fields): Exchange | undefined {
  const { model, messages, model_parameters: parameters } = record
  if (!('startTime' in record && 'messages' in record)) return undefined
  const isWithheld = field(list(messages)[0], 'content') === 'redacted-by-litellm'
  const route = textField(record, 'custom_llm_provider')
  const isRouted =
    /^(bedrock|azure|vertex_ai)/.test(route) && typeof model === 'string' && !model.startsWith(`${route}/`)
  const name = isRouted ? `${route}/${model}` : model
  return {
    request: isWithheld ? undefined : { ...(parameters as Fields), model: name, messages },
    answers: [fieldAt(record, 'metadata', 'usage_object'), record.response],
    time: record.startTime,
    unbilled:
      record.status === 'failure' || record.cache_hit === true || /embedding/.test(`${record.call_type}`),
  }
}

function helicone(record: Fields): Exchange | undefined {
  if (!('request_created_at' in record)) return undefined
  return {
    request: record.request_body,
    // Its CSV has a count of the prompt alone, which says nothing of the cache.
    answers: [record.response_body, 'prompt_cache_read_tokens' in record && record],
    time: record.request_created_at,
    url: record.target_url,
    model: record.request_model,
    unbilled: isFailure(record.response_status || undefined),
  }
}

function own({ request, usage, response, time, timestamp, url }: Fields): Exchange | undefined {
  return request == null ? undefined : { request, answers: [usage, response], time: time ?? timestamp, url }
}

/** Undefined for a record of no known shape. */
export function exchangeOf(record: Fields): Exchange | undefined {
  return (
    http(record) ?? batch(record) ?? bedrock(record) ?? liteLlm(record) ?? helicone(record) ?? own(record)
  )
}

/** The records of a document that holds many. */
export function recordsIn(document: unknown): readonly unknown[] | undefined {
  if (Array.isArray(document)) return document
  const keys = ['interactions', 'http_interactions', 'requests', 'data']
  return [fieldAt(document, 'log', 'entries'), ...keys.map(key => field(document, key))].find(Array.isArray)
}

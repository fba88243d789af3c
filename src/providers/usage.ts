// What a provider says that a call's input came to.
import { isRecord } from '../syntax/json.js'
import { field, type Fields } from './fields.js'

/** In tokens. `input` is the whole prompt, with what was read and written. */
export interface Usage {
  input: number
  read: number
  written: number
  /** The part of `written` that is stored for an hour, where the provider says. */
  writtenForHour?: number
  /** The provider ran tools itself, so the figures are sums over several passes. */
  summed?: boolean
  /** It has no cache figure at all, which may or may not mean a miss. */
  silent?: boolean
  /** Its source does not say whether `input` has the cached tokens in it. */
  ambiguous?: boolean
}

/** Some exports give numbers as text. */
function count(value: unknown): number | undefined {
  const number = typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value
  return Number.isSafeInteger(number) && (number as number) >= 0 ? (number as number) : undefined
}

function usageOf(input: number, read: unknown, written: unknown, isApart: boolean): Usage {
  const usage: Usage = { input, read: count(read) ?? 0, written: count(written) ?? 0 }
  if (isApart) usage.input += usage.read + usage.written
  if (count(read ?? written) === undefined) usage.silent = true
  return usage
}

function writtenForHour({ cache_creation: split, cacheDetails }: Fields): number | undefined {
  if (!Array.isArray(cacheDetails)) return count(field(split, 'ephemeral_1h_input_tokens'))
  const hour: unknown = cacheDetails.find(each => field(each, 'ttl') === '1h')
  return count(field(hour, 'inputTokens')) ?? 0
}

function readFields(usage: Fields): Usage | undefined {
  const gemini = count(usage.promptTokenCount ?? usage.prompt_token_count)
  if (gemini !== undefined)
    return usageOf(gemini, usage.cachedContentTokenCount ?? usage.cached_content_token_count ?? 0, 0, false)

  const details = usage.prompt_tokens_details ?? usage.input_tokens_details
  const whole = count(usage.prompt_tokens ?? (details ? usage.input_tokens : undefined))
  if (whole !== undefined) {
    const { prompt_cache_read_tokens: reads, prompt_cache_write_tokens: writes } = usage
    // Helicone's own columns.
    if ((reads ?? writes) != null) return { ...usageOf(whole, reads, writes, false), ambiguous: true }
    const read =
      usage.prompt_cache_hit_tokens ??
      field(details, 'cached_tokens') ??
      usage.num_cached_tokens ??
      usage.cache_read_input_tokens
    const written = field(details, 'cache_write_tokens')
    const found = usageOf(whole, read, written ?? usage.cache_creation_input_tokens, false)
    // LiteLLM may leave writes out of the prompt's count.
    if (written == null && found.written > 0 && found.read + found.written > whole)
      found.input += found.written
    return found
  }

  const plain = count(usage.input_tokens)
  if (plain !== undefined)
    return usageOf(plain, usage.cache_read_input_tokens, usage.cache_creation_input_tokens, true)

  const input = count(usage.inputTokens)
  const sdk = usage.inputTokenDetails
  if (input !== undefined) {
    return isRecord(sdk)
      ? usageOf(input, sdk.cacheReadTokens, sdk.cacheWriteTokens, false)
      : usageOf(input, usage.cacheReadInputTokens, usage.cacheWriteInputTokens, true)
  }

  const logged = count(usage.inputTokenCount)
  if (logged === undefined) return undefined
  const { cacheReadInputTokenCount: read, cacheWriteInputTokenCount: written } = usage
  return { ...usageOf(logged, read, written, false), ambiguous: true }
}

const USAGE_KEY = /"usage(?:Metadata)?"\s*:\s*(?=\{)/g
/** Bedrock's InvokeModel wraps each event of a stream. */
const WRAPPED_EVENT = /"bytes":"([A-Za-z0-9+/]{16}[A-Za-z0-9+/]*)=*"/g
const MOST_USAGE_CHARACTERS = 8192

/**
 * The usage objects in the text of a stream, be it server-sent events or binary frames. In the model's own words
 * the key's quotes are escaped, so they never match.
 */
function usagesInText(text: string): unknown[] {
  const found: unknown[] = []
  const wrapped = [...text.matchAll(WRAPPED_EVENT)].flatMap(([, data]) =>
    data!.length % 4 === 1 ? [] : atob(data!),
  )
  for (const events of [text, ...wrapped]) {
    let end = 0
    for (const { index, 0: key } of events.matchAll(USAGE_KEY)) {
      if (index < end) continue
      const start = (end = index + key.length)
      let depth = 0
      do depth += events[end] === '{' ? 1 : events[end] === '}' ? -1 : 0
      while (++end < start + MOST_USAGE_CHARACTERS && depth > 0)
      try {
        found.push(JSON.parse(events.slice(start, end)))
      } catch {
        // The stream was cut here, and the earlier events stand.
      }
    }
  }
  return found
}

function usageIn(event: unknown): unknown {
  const holders = [event, field(event, 'message'), field(event, 'response'), field(event, 'metadata')]
  for (const holder of holders) {
    const usage = field(holder, 'usage') ?? field(holder, 'usageMetadata')
    if (usage) return usage
  }
  return undefined
}

/** Reads a usage object, an answer that holds one, or a stream as text or as a list of events. */
export function readUsage(answer: unknown): Usage | undefined {
  const usages =
    typeof answer === 'string'
      ? usagesInText(answer)
      : Array.isArray(answer)
        ? answer.map(usageIn)
        : [usageIn(answer) ?? answer]
  // Later events override earlier ones.
  const merged: Fields = Object.create(null)
  for (const usage of usages)
    if (isRecord(usage)) for (const key in usage) merged[key] = usage[key] ?? merged[key]
  const usage = readFields(merged)
  if (usage?.written) usage.writtenForHour = writtenForHour(merged)
  const runs = [...Object.values(merged.server_tool_use ?? {}), merged.num_server_side_tools_used]
  if (usage && runs.some(count)) usage.summed = true
  return usage?.input ? usage : undefined
}

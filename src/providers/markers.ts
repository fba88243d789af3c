import { isRecord } from '../syntax/json.js'
import { textField } from './fields.js'
import { TTLS } from './options.js'
import type { Marker } from './types.js'

/** The marker on a block, message or tool, in any format's spelling. */
export function markerOn(value: unknown): Marker | undefined {
  if (!isRecord(value)) return undefined
  let found = value.cache_control ?? value.prompt_cache_breakpoint ?? value.cachePoint
  if (isRecord(value.providerOptions)) {
    for (const options of Object.values(value.providerOptions))
      if (isRecord(options))
        found ??= options.cacheControl ?? options.promptCacheBreakpoint ?? markerOn(options)
  }
  if (!isRecord(found)) return undefined
  const ttl = TTLS.find(each => each === found.ttl)
  return ttl ? { ttl } : {}
}

/** Every marker in a history, including those inside tool results. */
export function markersIn(value: unknown, found: Marker[] = []): Marker[] {
  if (Array.isArray(value)) {
    for (const item of value) markersIn(item, found)
  } else if (isRecord(value)) {
    const marker = markerOn(value)
    if (marker) found.push(marker)
    markersIn(value.content ?? value.output, found)
  }
  return found
}

/** Anthropic takes no marker on thinking, or on empty text. */
export function takesMarker(block: unknown): boolean {
  return isRecord(block)
    ? !/thinking|reasoning/.test(textField(block, 'type')) && block.text !== ''
    : block !== ''
}

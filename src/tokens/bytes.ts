/** Bytes as a string with one character for each. ASCII text is its own bytes. */
export type Bytes = string

export const NOT_ASCII = /[^\0-\x7f]/

/** Few enough to pass as arguments. */
const BATCH = 4096
const encoder = new TextEncoder()
const scratch = new Uint8Array(BATCH)

export function utf8(text: string): Bytes {
  if (!NOT_ASCII.test(text)) return text
  let bytes = ''
  for (let at = 0; at < text.length;) {
    const { read, written } = encoder.encodeInto(text.slice(at, at + BATCH), scratch)
    bytes += Reflect.apply(String.fromCharCode, null, scratch.subarray(0, written))
    at += read
  }
  return bytes
}

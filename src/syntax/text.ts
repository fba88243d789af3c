import { fail } from './diagnostic.js'
import type { Source } from './source.js'

const decoder = new TextDecoder('utf-8', { fatal: true })

/** The bytes of each file that had a BOM or a CR. */
const originals = new WeakMap<Source, Uint8Array>()

/** A source as it is on disk. */
export function savedBytes(source: Source): Uint8Array {
  return originals.get(source) ?? new TextEncoder().encode(source.text)
}

/** A file's text as it was saved, less a BOM. */
function decode(bytes: Uint8Array, file: string): string {
  try {
    return decoder.decode(bytes)
  } catch {
    return fail('invalid-encoding', 'This file is not UTF-8. Save it as UTF-8.', file)
  }
}

/** A file's text with LF line ends. */
export function toSource(bytes: Uint8Array, file: string, confidential = false): Source {
  const saved = decode(bytes, file)
  const source = { file, text: saved.includes('\r') ? saved.replace(/\r\n?/g, '\n') : saved, confidential }
  if (source.text !== saved || bytes[0] === 0xef) originals.set(source, bytes)
  const offset = source.text.indexOf('\0')
  if (offset >= 0) {
    fail('invalid-encoding', 'This file holds a NUL byte, so it is not plain text. Save it as UTF-8.', {
      source,
      offset,
    })
  }
  return source
}

export function lessFinalNewline(text: string): string {
  return text.endsWith('\n') ? text.slice(0, -1) : text
}

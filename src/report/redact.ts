import type { Diagnostic } from '../core/diagnostic.js'

const LONG_RUN = /[\w+/=-]{32,}/g

/** Keeps the length, so that a frame's carets stay in place. */
async function mask(text: string): Promise<string> {
  const { findCredentials } = await import('../folder/credentials.js')
  let masked = ''
  for (const { start, end } of await findCredentials(text))
    masked += text.slice(masked.length, start) + '*'.repeat(end - start)
  return masked + text.slice(masked.length)
}

/** A frame may hold only part of a secret, such as one line of a private key, which no pattern would know. */
function maskFragments(text: string): string {
  return text.replace(LONG_RUN, run => (/\d/.test(run) && /[a-z]/i.test(run) ? '*'.repeat(run.length) : run))
}

/** Masks credentials in messages and code frames, whichever rule or compile error they belong to. */
export async function redact(diagnostics: readonly Diagnostic[]): Promise<Diagnostic[]> {
  const safe: Diagnostic[] = []
  for (const diagnostic of diagnostics) {
    const { message, frame } = diagnostic
    if (!frame) {
      safe.push({ ...diagnostic, message: await mask(message) })
      continue
    }
    const text = maskFragments(await mask(frame.text))
    // A message may quote the fault lower-cased, and then no pattern knows it.
    const fault = (line: string): string => line.slice(frame.start, frame.start + frame.length)
    const quoting = message.replaceAll(fault(frame.text).toLowerCase(), quoted =>
      fault(text) === fault(frame.text) ? quoted : fault(text),
    )
    safe.push({ ...diagnostic, message: await mask(quoting), frame: { ...frame, text } })
  }
  return safe
}

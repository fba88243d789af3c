import type { Diagnostic } from '../syntax/diagnostic.js'
import { maskCredentials } from '../secrets/credentials.js'
import { isOpaque } from '../secrets/names.js'

const LONG_RUN = /[\w+/=-]{32,}/g

/** A frame may hold only part of a secret, such as one line of a private key, which no pattern would know. */
function maskFragments(text: string): string {
  return text.replace(LONG_RUN, run => (isOpaque(run) ? '*'.repeat(run.length) : run))
}

/** Masks credentials in messages and code frames, whichever rule or compile error they belong to. */
export function redact(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.map(diagnostic => {
    const { message, frame } = diagnostic
    if (!frame) return { ...diagnostic, message: maskCredentials(message) }
    const text = maskFragments(maskCredentials(frame.text))
    // A message may quote the fault lower-cased, and then no pattern knows it.
    const fault = (line: string): string => line.slice(frame.start, frame.start + frame.length)
    const quoting = message.replaceAll(fault(frame.text).toLowerCase(), quoted =>
      fault(text) === fault(frame.text) ? quoted : fault(text),
    )
    return { ...diagnostic, message: maskCredentials(quoting), frame: { ...frame, text } }
  })
}

import type { Diagnostic } from '../../syntax/diagnostic.js'
import { maskCredentials } from '../../secrets/credentials.js'
import { isOpaque } from '../../secrets/names.js'

const LONG_RUN = /[\w+/=-]{32,}/g

/** A frame may hold only part of a secret, such as one line of a private key, which no pattern would know. */
function maskFragments(text: string): string {
  return text.replace(LONG_RUN, run => (isOpaque(run) ? '*'.repeat(run.length) : run))
}

const mask = (text: string): string => maskFragments(maskCredentials(text))

function redactOne(diagnostic: Diagnostic): Diagnostic {
  const { message, frame, related, fix } = diagnostic
  const shown = frame && { ...frame, text: mask(frame.text) }
  const [fault = '', masked = ''] = [frame, shown].map(each =>
    each?.text.slice(each.start, each.start + each.length),
  )
  // A message may quote the fault lower-cased, and then no pattern knows it.
  const clean = (text: string): string =>
    maskCredentials(fault === masked ? text : text.replaceAll(fault.toLowerCase(), () => masked))
  return {
    ...diagnostic,
    message: clean(message),
    frame: shown,
    related: related?.map(each => ({ ...each, message: clean(each.message) })),
    // A fix may respell the fault, and one with asterisks in it would do harm when applied.
    fix: fix && (fault !== masked || mask(fix) !== fix) ? undefined : fix,
  }
}

/** Keeps credentials out of every field, whichever rule or compile error they belong to. */
export function redact(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.map(redactOne)
}

// Masking hides all that looks like a credential. Refusing a text takes one that is likely to be real.
import { findCredentials, mayHoldOthers } from './credentials.js'
import type { Credential } from './secretlint.js'

export const PLACEHOLDER = /example|your[_-]|placeholder|redacted|changeme|x{6}|0{12}/i

/** Instructions are full of sample connection strings, tokens and settings, which are no leak. */
export const COMMON_IN_SAMPLES = ['url-password', 'jwt', 'setting']

/** The credentials in a text that are neither placeholders nor of the kinds in `passedOver`. */
export function leaksIn(text: string, passedOver: readonly string[]): Credential[] {
  if (passedOver.includes('setting') && !mayHoldOthers(text, passedOver)) return []
  return findCredentials(text).filter(
    // A URL's host may well be example.com, and a long key may spell anything.
    ({ start, end, kind }) =>
      !passedOver.includes(kind) &&
      (kind === 'url-password' || end - start > 256 || !PLACEHOLDER.test(text.slice(start, end))),
  )
}

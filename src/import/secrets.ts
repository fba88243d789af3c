import { COMMON_IN_SAMPLES, leaksIn } from '../secrets/leaks.js'
import { error, throwIfErrors } from '../syntax/diagnostic.js'
import { MOST_FAULTS } from '../syntax/limits.js'
import type { Original } from './original.js'

/** Throws if the folder, which is meant to be committed, would hold a credential. */
export function refuseSecrets({ copied, firstLine }: Original): void {
  // JSON holds the values that code filled in, where a password is seldom a sample.
  const passedOver = firstLine === undefined ? [] : COMMON_IN_SAMPLES
  const found = copied.flatMap(({ text, trace, stretches }) => {
    const values = (stretches?.() ?? []).filter(({ start, end }) => end > start)
    return [
      ...values.map(({ start, variable }) => ({ start, kind: variable })),
      ...leaksIn(text, passedOver),
    ].map(leak => ({ ...leak, trace }))
  })
  throwIfErrors(
    found.slice(0, MOST_FAULTS).map(({ start, kind, trace }) => {
      const message =
        `This looks like a credential (${kind}), so nothing is written. Put a {{name}} in its place and ` +
        'give --keep-vars, or copy it as it is with --keep-secrets.'
      return { ...error('import-secret', message, trace(start).at), frame: undefined }
    }),
  )
}

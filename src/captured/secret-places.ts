// A saved build says where the values of secret variables stand, so that a comparison can hide them when no template does.
import type { Rendered } from '../evaluate/rendered.js'
import type { Segment } from '../evaluate/segment.js'
import { isSecretName } from '../secrets/names.js'
import { isRecord } from '../syntax/json.js'

export interface SecretPlace {
  part: 'system' | 'context'
  variable: string
  /** In UTF-16 units of that part. */
  start: number
  end: number
}

export function secretPlaces(parts: Rendered['parts']): SecretPlace[] | undefined {
  const places: SecretPlace[] = []
  for (const part of ['system', 'context'] as const) {
    let base = 0
    for (const segment of parts[part]) {
      base += segment.lead.length
      for (const { variable, start, end } of segment.stretches?.() ?? [])
        if (variable && isSecretName(variable))
          places.push({ part, variable, start: base + start, end: base + end })
      base += segment.text.length
    }
  }
  return places.length > 0 ? places : undefined
}

/** A part's segments, with what a saved build's `secrets` say of them. */
export function withSecrets(segments: Segment[], part: SecretPlace['part'], saved: unknown): Segment[] {
  if (!Array.isArray(saved)) return segments
  const places = (saved as SecretPlace[]).filter(each => isRecord(each) && each.part === part)
  let reached = 0
  return segments.map(segment => {
    const base = reached + segment.lead.length
    const limit = (reached = base + segment.text.length)
    const stretches: Segment['stretches'] = () =>
      places
        .filter(({ start, end }) => start >= base && end <= limit)
        .map(({ variable, start, end }) => ({
          variable: String(variable),
          start: start - base,
          end: end - base,
        }))
    return { ...segment, stretches }
  })
}

// Data as JavaScript source, in which any text stays text.

/** What could hide from a reader or end a line, or be taken for code by a tool that edits source as plain text. */
const UNSAFE =
  /[\x7f-\x9f\p{Cf}\p{Zl}\p{Zp}]|<(?=\/script|!--)|(?<=process)\.(?=env)|(?<=import)\.(?=meta)|=(?<=source(?:Mapping)?URL=)/giu

export function quote(text: string): string {
  return JSON.stringify(text).replace(UNSAFE, found =>
    found.replace(/[^]/g, unit => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  )
}

export function propertyName(key: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : quote(key)
}

/** One line. An object that a literal would reorder, or give a prototype, becomes a call of `_ordered`. */
export function literal(value: unknown): string {
  if (typeof value === 'string') return quote(value)
  if (typeof value !== 'object' || value === null) return String(value)
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`
  const entries = Object.entries(value).filter(([, field]) => field !== undefined)
  if (entries.some(([key]) => /^(?:\d+|__proto__)$/.test(key))) return `_ordered(${literal(entries)})`
  const fields = entries.map(([key, field]) => `${propertyName(key)}: ${literal(field)}`)
  return fields.length > 0 ? `{ ${fields.join(', ')} }` : '{}'
}

const REFERENCE = /(\{\{[a-z][a-z0-9_]*\}\})/

/** The names that a text holds as `{{name}}`, each once. */
export function namesIn(text: string): Set<string> {
  return new Set(text.split(REFERENCE).flatMap((piece, index) => (index % 2 ? [piece.slice(2, -2)] : [])))
}

/** Wraps each group of braces whole, so that it stays readable. A last `{` would run into the next reference. */
function protect(literal: string): string {
  return literal.replace(/\{{2,}(?:(?!\/raw\}\})[^{}\n]*\}{2,})?|\{$/g, '{{#raw}}$&{{/raw}}')
}

/** A template that renders as `text`, except that the `kept` names in it are references. */
export function toTemplate(text: string, kept: ReadonlySet<string>): { body: string; interpolate: boolean } {
  let body = ''
  let literal = ''
  text.split(REFERENCE).forEach((piece, index) => {
    if (index % 2 && kept.has(piece.slice(2, -2))) {
      body += protect(literal) + piece
      literal = ''
    } else literal += piece
  })
  if (body === '') return { body: text, interpolate: !text.includes('{{') }
  return { body: body + protect(literal), interpolate: true }
}

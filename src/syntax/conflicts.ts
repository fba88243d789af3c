import { fail } from './diagnostic.js'
import type { Source, Span } from './source.js'

/** Git's first and last marker. Edit formats for models borrow them, with labels of their own. */
const MARKER = /^(?:<{7}|>{7}) (?!(?:SEARCH|REPLACE|ORIGINAL|UPDATED)\b)[^<>\n]+$/
const MARKER_OR_FENCE = new RegExp(`${MARKER.source}|^[ \\t]*(\`{3,}(?=[^\`\\n]*$)|~{3,})(.*)`, 'gm')

/** Throws at the marker of an unresolved merge. One in a closed code block is a sample. */
export function refuseConflict(source: Source): void {
  if (!source.text.includes('<<<<<<< ') && !source.text.includes('>>>>>>> ')) return
  let open: string | undefined
  let marker: Span | undefined
  for (const { 0: line, 1: fence, 2: rest, index } of source.text.matchAll(MARKER_OR_FENCE)) {
    if (!fence) marker ??= { source, offset: index, length: line.length }
    else if (!open) open = fence
    else if (fence.startsWith(open) && rest!.trim() === '') open = marker = undefined
    if (marker && !open) break
  }
  const message =
    'This marks an unresolved merge conflict. Resolve it or, if it is a sample, put it in a code block.'
  if (marker) fail('merge-conflict', message, marker)
}

import { fail } from '../syntax/diagnostic.js'
import { LIMITS } from '../syntax/limits.js'
import type { Span } from '../syntax/source.js'

/** One stretch of rendered text and where it came from: together they are the source map. */
export interface Stretch {
  readonly start: number
  readonly end: number
  /** Where literal text starts, or the reference that a value fills. */
  readonly at?: Span
  readonly variable?: string
  /** The way from the variable to the value, such as `[2].name`. */
  readonly field?: string
}

export type Provenance = Pick<Stretch, 'at' | 'variable' | 'field'>

const INK = /\S|$/

export function checkRenderedSize(size: number): void {
  if (size <= LIMITS.totalBytes) return
  fail(
    'limit-exceeded',
    'The rendered prompt is over the limit of 256 MiB. Look for a large value that is used often.',
  )
}

function moved(at: Span | undefined, by: number): Span | undefined {
  return at && { source: at.source, offset: at.offset + by }
}

/** The text of one section or partial as it grows. It knows where its ink is, so that trimming spares every value. */
export class Writer {
  text = ''
  /** The start of the first line with ink, and the end of the last ink. */
  #start = -1
  #end = 0

  constructor(public map?: Stretch[]) {}

  /** `ink` is the length of the piece less any white space at its end that may be trimmed. */
  add(piece: string, ink: number, from?: Provenance, isLiteral = false): void {
    const { length } = this.text
    if (ink > 0) {
      if (this.#start < 0) {
        const blank = this.text + (isLiteral ? piece.slice(0, Math.min(ink, piece.search(INK))) : '')
        this.#start = blank ? blank.lastIndexOf('\n') + 1 : 0
      }
      this.#end = length + ink
    }
    if (length + piece.length > LIMITS.totalBytes) checkRenderedSize(Infinity)
    this.map?.push({ start: length, end: length + piece.length, ...from })
    this.text += piece
  }

  /** Takes off blank lines at the start and white space at the end, as from a file. */
  trim(atStart: boolean, atEnd: boolean): this {
    const to = atEnd || (atStart && this.#start < 0) ? this.#end : this.text.length
    const from = atStart ? Math.max(this.#start, 0) : 0
    if (from === 0 && to === this.text.length) return this
    this.text = this.text.slice(from, to)
    this.map &&= this.map
      .filter(({ start, end }) => end > from && start < to)
      .map(each => ({
        ...each,
        start: Math.max(each.start - from, 0),
        end: Math.min(each.end, to) - from,
        at: each.start < from ? moved(each.at, from - each.start) : each.at,
      }))
    return this
  }

  /** Adds a partial's text. Its own lines get `indent`, which stands at `indentAt`; those inside a value do not. */
  include({ text, map }: Writer, indent: string, indentAt: Provenance | undefined): void {
    if (!map) return this.add(text, text.length)
    if (indent) this.add(indent, 0, indentAt)
    for (const { start, end, ...from } of map) {
      const piece = text.slice(start, end)
      let offset = 0
      for (const line of indent && !from.variable ? piece.split(/(?<=\n)/) : [piece]) {
        this.add(line, line.length, offset > 0 ? { at: moved(from.at, offset) } : from)
        offset += line.length
        if (indent && !from.variable && line.endsWith('\n')) this.add(indent, 0, indentAt)
      }
    }
  }
}

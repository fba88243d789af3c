// Lays a text over the templates: of all paths through them, the one that matches the most literal text.
// It takes one pass, and keeps the best path to each place, so no template can make it backtrack.
import { ANCHOR, squeeze, type Atom, type Atoms } from './atoms.js'

/** An atom on a path. Offsets leave white space out. A value lasts until the next literal. */
export interface Piece {
  atom: Atom
  start: number
  /** It does not follow from the piece before, so text from elsewhere may lie between. */
  jumped: boolean
  previous: Piece | undefined
  score: number
}

/** In characters matched: the cost of starting a section, and of starting anywhere. */
const COSTS = { section: 2, anywhere: 6 }
/** A path this far behind the best is dropped. */
const BEAM = 200
/** Past this much work, the text is left without a source. */
const MOST_STEPS = 3_000_000

function paragraphStarts(text: string): Set<number> {
  let at = 0
  return new Set([0, ...text.split(/\n[ \t]*\n/).map(paragraph => (at += squeeze(paragraph).length))])
}

export function align(atoms: Atoms, whole: string): Piece[] {
  const [text, paragraphs] = [squeeze(whole), paragraphStarts(whole)]
  /** The literals that end at each offset, and the values that have begun. */
  const arrivals = new Map<number, Map<Atom, Piece>>()
  const open = new Map<Atom, Piece>()
  let best: Piece | undefined
  let steps = 0

  const match = (atom: Atom, start: number, previous: Piece | undefined, cost = 0): void => {
    steps++
    if (!atom.text || !text.startsWith(atom.text, start)) return
    const end = start + atom.text.length
    // Of two matches, the one that ends a paragraph wins: a value may hold the full stop that follows it.
    const score = (previous?.score ?? 0) - cost + atom.text.length + (paragraphs.has(end) ? 0.1 : 0)
    const here = arrivals.getOrInsertComputed(end, () => new Map())
    if (score > (here.get(atom)?.score ?? -Infinity))
      here.set(atom, { atom, start, jumped: cost > 0, previous, score })
  }
  /** A value scores a little, so that a path takes it rather than leave its text unexplained. */
  const begin = (next: readonly Atom[], start: number, previous: Piece | undefined, cost = 0): void => {
    const queue = next.map((atom): [Atom, Piece | undefined, number] => [atom, previous, cost])
    const seen = new Set<Atom>()
    for (const [atom, from, price] of queue) {
      if (++steps > MOST_STEPS) return
      if (atom.text || seen.has(atom)) continue
      seen.add(atom)
      const piece = {
        atom,
        start,
        jumped: price > 0,
        previous: from,
        score: (from?.score ?? 0) - price + 0.01,
      }
      if (piece.score >= (open.get(atom)?.score ?? -Infinity)) open.set(atom, piece)
      if (piece.score > (best?.score ?? 0)) best = piece
      for (const other of atoms.from(atom.index + 1).atoms) queue.push([other, piece, 0])
    }
  }

  for (let at = 0; at <= text.length; at++) {
    for (const piece of arrivals.get(at)?.values() ?? []) {
      if (piece.score > (best?.score ?? 0)) best = piece
      const next = atoms.from(piece.atom.index + 1).atoms
      for (const atom of next) match(atom, at, piece)
      begin(next, at, piece)
    }
    arrivals.delete(at)
    if (paragraphs.has(at)) {
      for (const atom of atoms.openers) match(atom, at, best, COSTS.section)
      begin(atoms.openers, at, best, COSTS.section)
    }
    for (const [value, piece] of open) {
      if (piece.score < (best?.score ?? 0) - BEAM) open.delete(value)
      else for (const atom of atoms.from(value.index + 1).atoms) match(atom, at, piece)
    }
    for (const atom of atoms.anchors.get(text.slice(at, at + ANCHOR)) ?? [])
      match(atom, at, best, COSTS.anywhere)
    if (steps > MOST_STEPS) return []
  }
  const path: Piece[] = []
  for (let piece = best; piece; piece = piece.previous) path.push(piece)
  return path.reverse()
}

// A folder's templates as one row of literal lines and values, with the ways to skip and repeat them.
import { spanIn, type Body } from '../program/body.js'
import { definitionsOf, isSection, type Program } from '../program/program.js'
import { stepSpan, walkDefinition, type Guard, type Subject } from '../program/walk.js'
import type { Span } from '../syntax/source.js'

/** White space is left out of all texts, since blocks and partials trim and indent it. */
export interface Atom {
  readonly index: number
  /** A literal's characters. A value has none, and stands for any text. */
  readonly text?: string
  readonly subject?: Subject
  readonly guard: Guard | undefined
  /** Its section's or tool's place among all, and the section's order. */
  readonly owner: number
  readonly order: number
  /** Where the literal's `nth` character, or the value's tag, stands. */
  at(nth: number): Span | undefined
}

/** A literal this long is found wherever it stands. A shorter one only follows its neighbour. */
export const ANCHOR = 10

export function squeeze(text: string): string {
  return text.replace(/\s+/g, '')
}

/** The offset of a text's `nth` character that is not white space. */
export function inkOffset(text: string, nth: number): number {
  for (const { index, 0: word } of text.matchAll(/\S+/g)) {
    if (nth < word.length) return index + nth
    nth -= word.length
  }
  return text.length
}

export class Atoms {
  /** Each section ends with a gap. */
  readonly all: (Atom | undefined)[] = []
  /** By their first characters. */
  readonly anchors = new Map<string, Atom[]>()
  /** What a section with literal text can start with, and the values of the sections that have none. */
  readonly openers: Atom[] = []
  readonly bare: Atom[] = []
  /** Where each test or loop stands, by its terms. */
  readonly tests = new Map<Guard['terms'], Span | undefined>()
  readonly #jumps = new Map<number, number[]>()
  readonly #following = new Map<number, { atoms: Atom[]; ends: boolean }>()

  constructor(program: Program) {
    const definitions = definitionsOf(program)
    const partials = Object.fromEntries(
      definitions.flatMap(each => (each.kind === 'partial' ? [[each.name, each]] : [])),
    )
    for (const definition of definitions) {
      if (definition.kind !== 'tool' && !isSection(definition)) continue
      const owner = this.all.length
      const order = isSection(definition) ? (definition.order ?? 0) : NaN
      const extents = new Map<Guard, [number, number]>()
      const tests = new Map<number, Span | undefined>()
      const add = (atom: Omit<Atom, 'index' | 'owner' | 'order'>): void => {
        const index = this.all.length
        this.all.push({ ...atom, index, owner, order })
        for (let { guard } = atom; guard; guard = guard.outer) {
          extents.set(guard, [extents.get(guard)?.[0] ?? index, index + 1])
          if (!this.tests.has(guard.terms))
            this.tests.set(guard.terms, tests.get(guard.terms[0]!.term.offset))
        }
      }
      const addLines = (text: string, body: Body, offset: number, guard: Guard | undefined): void => {
        for (const { index, 0: line } of text.matchAll(/\S[^\n]*/g))
          add({ text: squeeze(line), guard, at: nth => spanIn(body, offset + index + inkOffset(line, nth)) })
      }
      walkDefinition(definition, partials, step => {
        const { role, guard, body } = step
        if (role === 'text') addLines(step.node.text, body, step.node.offset, guard)
        else if (role === 'tool') add({ text: step.node.name, guard, at: () => stepSpan(step) })
        else if (role === 'print') add({ subject: step, guard, at: () => stepSpan(step) })
        else if (role !== 'fault' && role !== 'partial') tests.set(step.node.offset, stepSpan(step))
      })
      for (const [{ isLoop, holds }, [start, end]] of extents) {
        append(this.#jumps, start, end)
        if (isLoop && holds) append(this.#jumps, end, start)
      }
      const own = this.all.slice(owner) as Atom[]
      this.all.push(undefined)
      const isBare = own.every(({ text }) => !text)
      for (const atom of isBare ? own : this.from(owner).atoms) (isBare ? this.bare : this.openers).push(atom)
      for (const atom of own)
        if (atom.text && atom.text.length >= ANCHOR) append(this.anchors, atom.text.slice(0, ANCHOR), atom)
    }
  }

  /** What can come at a place in the row, and whether its section can end there. */
  from(place: number): { atoms: Atom[]; ends: boolean } {
    let found = this.#following.get(place)
    if (found) return found
    const places = new Set([place])
    for (const each of places) for (const target of this.#jumps.get(each) ?? []) places.add(target)
    const atoms = [...places].flatMap(each => this.all[each] ?? [])
    this.#following.set(place, (found = { atoms, ends: atoms.length < places.size }))
    return found
  }
}

function append<MapKey, Item>(lists: Map<MapKey, Item[]>, key: MapKey, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item])
}

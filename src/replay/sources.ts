// `--prompts`: the place in a folder that wrote the text at a break. Where two places could have, it names neither.
import { commonPrefix } from '../cache/first-change.js'
import { definitionsOf, type Program } from '../program/program.js'
import { formatSubject, type Guard, type Subject } from '../program/walk.js'
import { positionOf, type Span } from '../syntax/source.js'
import { align, type Piece } from './align.js'
import { Atoms, inkOffset, squeeze, type Atom } from './atoms.js'
import type { BlockEdit } from './break.js'
import type { PromptSource, SourceFinder } from './finding.js'

/** How far around a break to look. The next is tried while a long value hides the literal text. */
const REACHES = [1500, 20_000, 300_000]
const KEY_REACH = 80
const MOST_REMEMBERED = 5000
const BLANK_LINE = /\n[ \t]*\n/

/** One text around the break, laid over the templates. */
interface Alignment {
  text: string
  path: Piece[]
  /** The pieces that hold the break: one literal, or the values that stand side by side there. */
  here: Piece[]
  /** The nearest literals on either side. */
  last?: Piece
  next?: Piece
}

function read(atoms: Atoms, text: string, offset: number): Alignment {
  const path = align(atoms, text)
  const literals = path.filter(({ atom }) => atom.text)
  const last = literals.findLast(({ start }) => start <= offset)
  const next = literals.find(({ start }) => start > offset)
  if (last && offset < last.start + last.atom.text!.length) return { text, path, here: [last], last, next }
  const between = path.slice(path.indexOf(last!) + 1, next ? path.indexOf(next) : undefined)
  return { text, path, here: between.filter(({ start }) => start <= offset), last, next }
}

function sourceAt(at: Span | undefined, subject?: Subject): PromptSource | undefined {
  const field = subject?.variable && formatSubject(subject).slice(subject.variable.length)
  return at && { ...positionOf(at), variable: subject?.variable ?? null, field: field || undefined }
}

/** Values with only white space between are told apart when each is one line, or one word. */
function oneOf(values: readonly Atom[], lead: string, whole: string): PromptSource | undefined {
  const separator = [/\s*\n\s*/, /\s+/].find(each => whole.trim().split(each).length === values.length)
  const isClear =
    values.length === 1 || (separator && values.every(({ guard }) => guard === values[0]!.guard))
  const value = isClear ? values[values.length > 1 ? lead.split(separator!).length - 1 : 0] : undefined
  if (value) return sourceAt(value.at(0), value.subject)
  return values.every(({ owner }) => owner === values[0]!.owner) ? sourceAt(values[0]?.at(0)) : undefined
}

/** The value that the break lies in, if the literal text around it leaves no other. */
function valueAt(
  atoms: Atoms,
  { text, here, last, next }: Alignment,
  offset: number,
): PromptSource | undefined {
  if (here[0]?.atom.text || !(last ?? next)) return undefined
  const start = inkOffset(text, here[0]?.start ?? (last ? last.start + last.atom.text!.length : 0))
  const lead = text.slice(start, inkOffset(text, offset))
  const whole = text.slice(start, next ? inkOffset(text, next.start) : undefined)
  const values = here.map(({ atom }) => atom)
  if (values.length > 0 && next && !next.jumped) return oneOf(values, lead, whole)
  // Nothing of its own section closes the value, so it is sure only up to where other text could start.
  const end = (values.at(-1) ?? last?.atom)?.index
  const mayEnd = end === undefined || atoms.from(end + 1).ends
  const limit = mayEnd ? BLANK_LINE : /\n/
  if (values.length > 0 && !limit.test(lead)) return oneOf(values, lead, whole.split(limit, 1)[0]!)
  if (!mayEnd || (next && !atoms.openers.includes(next.atom))) return undefined
  const bare = atoms.bare.filter(
    ({ order }) => order >= (last?.atom.order ?? -Infinity) && order <= (next?.atom.order ?? Infinity),
  )
  const [only, other] = [...values, ...bare]
  return only && !other ? sourceAt(only.at(0), only.subject) : undefined
}

function guardsOf(atom: Atom | undefined): Guard[] {
  const guards: Guard[] = []
  for (let guard = atom?.guard; guard; guard = guard.outer) guards.unshift(guard)
  return guards
}

/** The outermost test that holds for one of two atoms and not for the other. Of two such, the earlier. */
function testBetween(atoms: Atoms, pair: (Atom | undefined)[]): PromptSource | undefined {
  const [a = [], b = []] = pair.sort((x, y) => x!.order - y!.order || x!.index - y!.index).map(guardsOf)
  const guard = a.find(each => !b.includes(each)) ?? b.find(each => !a.includes(each))
  if (!guard) return undefined
  const [first] = guard.terms
  const isOne = guard.terms.every(({ variable }) => variable === first!.variable)
  return sourceAt(atoms.tests.get(guard.terms), isOne ? first : undefined)
}

function locate(atoms: Atoms, { before, after, offset: shared }: BlockEdit): PromptSource | undefined {
  for (const reach of REACHES) {
    const start = Math.max(0, shared - reach)
    const offset = squeeze(after.slice(start, shared)).length
    const [old, now] = [before, after].map(text =>
      read(atoms, text.slice(start, shared + reach), offset),
    ) as [Alignment, Alignment]
    const isCut = (start > 0 && !now.last) || (shared + reach < after.length && !now.next)
    if (isCut && !now.here[0]?.atom.text) continue
    const [was, is] = [old.here[0], now.here[0]]
    // A value that only grew or shrank ends at the break in one of the texts.
    for (const [one, other] of [
      [now, old],
      [old, now],
    ] as const) {
      const [first] = one.here
      const isInBoth = other.path.some(({ atom, start }) => atom === first?.atom && start === first.start)
      // A value would also take in a literal line that was edited.
      const line = other.here[0]?.atom.text ? other.here[0] : undefined
      const isEdited = line && !one.path.some(({ atom, start }) => atom === line.atom && start >= line.start)
      const value = (isInBoth || (!was && !is)) && !isEdited && valueAt(atoms, one, offset)
      if (value) return value
    }
    const isAtEnd = ({ text }: Alignment): boolean => squeeze(text).length === offset
    const isKnown =
      (was ?? isAtEnd(old)) &&
      (is ?? isAtEnd(now)) &&
      [was, is].every(piece => !piece || piece.atom.text || piece.start === offset)
    const test = isKnown && was?.atom !== is?.atom && testBetween(atoms, [was?.atom, is?.atom])
    if (test) return test
    const literal = [is, was].find(piece => piece?.atom.text)
    return literal && sourceAt(literal.atom.at(offset - literal.start))
  }
  return undefined
}

/** The descriptions in a tool's line of JSON, each as a paragraph. */
function descriptionsIn(line: string): string {
  const found: unknown[] = []
  JSON.parse(
    line,
    (key, value) => (key === 'description' && typeof value === 'string' && found.push(value), value),
  )
  return found.join('\n\n')
}

export function sourceFinder(program: Program): SourceFinder {
  const atoms = new Atoms(program)
  const tools = new Map(
    definitionsOf(program).flatMap(each => (each.kind === 'tool' ? [[each.name, each]] : [])),
  )
  const known = new Map<string, PromptSource | undefined>()
  /** A clock breaks every call at one place. Several tags can meet there, so what follows counts too. */
  const remembered = (edit: BlockEdit): PromptSource | undefined => {
    const { before, after, offset } = edit
    const around = (text: string): string =>
      text.slice(Math.max(0, offset - KEY_REACH), offset + KEY_REACH).replace(/[\da-f-]{8,}|\d/g, '0')
    const lead = after.slice(Math.max(0, offset - KEY_REACH), offset).replace(/\w+$|\d/g, '0')
    const key = [Math.round(offset / KEY_REACH), lead, around(before), around(after)].join('\0')
    if (known.size > MOST_REMEMBERED) known.clear()
    return known.getOrInsertComputed(key, () => locate(atoms, edit))
  }
  return ({ cause, block, name, edit }) => {
    if (block.part !== 'tools') return edit && typeof block.value === 'string' ? remembered(edit) : undefined
    const tool = cause === 'tool' ? tools.get(name!) : undefined
    if (!tool) return undefined
    const [before, after] = edit && tool.texts.length > 0 ? [edit.before, edit.after].map(descriptionsIn) : []
    const found =
      before !== after &&
      remembered({ before: before!, after: after!, offset: commonPrefix(before!, after!) })
    return found || sourceAt(tool.origin?.at)
  }
}

import { dirname, extname, join, resolve } from 'node:path'
import { Buffers } from '../host/buffers.js'
import { isPartialPath } from '../host/listing.js'
import { displayPath, isInside, type Reader } from '../host/reader.js'
import { fail, type Diagnostic } from '../syntax/diagnostic.js'
import { VARIABLE_NAME, VARIABLE_NAME_RULE } from '../syntax/expression.js'
import { mention as describe, type Span } from '../syntax/source.js'
import { partialName } from '../syntax/tag.js'
import { isSame, textAt, type Mention } from './mention.js'
import { namesAt, readSource } from './names.js'
import { layersAt, takeSnapshot } from './project.js'

export interface Renaming {
  /** By file, in the order of their offsets. */
  readonly edits: Map<string, { at: Required<Span>; text: string }[]>
  /** The files that have the name as their own, each with its next path. They move after the edits. */
  readonly moves: Map<string, string>
}

export function refuse(message: string): never {
  return fail('usage', message)
}

export function checkRenamable({ kind, name, role }: Mention): void {
  if (
    role === 'alias' ||
    (kind !== 'variable' && kind !== 'tool' && kind !== 'partial') ||
    name.startsWith('@')
  )
    refuse('Only a variable, a tool or a partial can be renamed.')
}

function checkName(kind: Mention['kind'], name: string): void {
  if (kind === 'variable' && !VARIABLE_NAME.test(name)) refuse(VARIABLE_NAME_RULE)
  if (kind === 'tool' && !/^\w[\w.-]*$/.test(name))
    refuse('Name a tool with letters, digits, "_", "-" and ".".')
  const isPath = name.split('/').every(part => /^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u.test(part))
  if (kind === 'partial' && !(isPath && isPartialPath(name)))
    refuse('Give a path from the top of the folder, with no spaces. Some part of it must start with "_".')
}

/** Every mention in these folders, once. */
export function mentionsIn(folders: readonly string[], reader: Reader): Mention[] {
  const all = folders.flatMap(path => namesAt(path, reader).mentions)
  return [
    ...new Map(
      all.map(each => [`${placeOf(each)}\0${each.kind}\0${each.name}\0${each.role}`, each]),
    ).values(),
  ]
}

function spells(mention: Mention, named: Mention): boolean {
  return mention.role !== 'alias' && isSame(mention, named)
}

function placeOf({ at }: Mention): string {
  return `${at.offset}\0${at.length}\0${at.source.file}`
}

/** Refuses unless every use of the name is known, and means that alone. */
function findAll(old: Mention, next: string, folders: readonly string[], reader: Reader): Mention[] {
  const all = mentionsIn(folders, reader)
  const taken = all.find(each => isSame(each, { ...old, name: next }))
  if (taken) refuse(`"${next}" is in use already, at ${describe(taken.at)}.`)
  for (const file of folders.flatMap(path => [...namesAt(path, reader).doubtful]))
    if (readSource(file, reader)?.text.toLowerCase().includes(old.name.toLowerCase()) ?? true)
      refuse(`${file} has an error, and may hold "${old.name}". Mend it first.`)
  const found = all.filter(each => spells(each, old))
  const places = new Set(found.filter(({ at }) => at.length > 0).map(placeOf))
  const double = all.find(each => !spells(each, old) && places.has(placeOf(each)))
  if (double)
    refuse(`At ${describe(double.at)}, "${old.name}" also stands for a caller's loop item or argument.`)
  const odd = found.find(
    ({ at }) => at.length > 0 && textAt(at).normalize().toLowerCase() !== old.name.toLowerCase(),
  )
  if (odd) refuse(`At ${describe(odd.at)}, "${old.name}" is written with escapes. Write it plainly first.`)
  return found
}

function plan(found: readonly Mention[], next: string, layers: readonly string[], reader: Reader): Renaming {
  const { edits, moves }: Renaming = { edits: new Map(), moves: new Map() }
  /** Two links may lead to one file, which is edited once. */
  const owners = new Map<string | undefined, string>()
  for (const { kind, name, at } of found.toSorted((a, b) => a.at.offset - b.at.offset)) {
    const { file } = at.source
    const path = resolve(file)
    if (at.length === 0) {
      const homes = layers.filter(layer => isInside(path, layer)).sort((a, b) => b.length - a.length)
      const to = join(kind === 'partial' ? homes[0]! : dirname(path), next + extname(path))
      if (reader.resolve(to)) refuse(`${displayPath(to)} exists already.`)
      if (!reader.resolve(dirname(to))) refuse(`Make the folder ${displayPath(dirname(to))} first.`)
      moves.set(file, displayPath(to))
      continue
    }
    const real = reader.resolve(path)?.path
    if ((owners.get(real) ?? file) !== file) continue
    owners.set(real, file)
    // A file of values may spell a variable in capitals.
    const isUpper = kind === 'variable' && textAt(at) === name.toUpperCase()
    const edit = { at, text: isUpper ? next.toUpperCase() : next }
    if (!edits.get(file)?.push(edit)) edits.set(file, [edit])
  }
  return { edits, moves }
}

/** The files as they would be afterwards. */
function preview({ edits, moves }: Renaming, reader: Reader): Reader {
  const gone = [...moves.keys()].map(file => resolve(file))
  const list: Reader['list'] = directory =>
    reader.list(directory).filter(({ name }) => !gone.includes(join(directory, name)))
  const buffers = new Buffers({ ...reader, list })
  for (const file of new Set([...edits.keys(), ...moves.keys()])) {
    let { text } = readSource(file, reader)!
    for (const { at, text: next } of edits.get(file)?.toReversed() ?? [])
      text = text.slice(0, at.offset) + next + text.slice(at.offset + at.length)
    buffers.set(moves.get(file) ?? file, text)
  }
  return buffers
}

async function errorsIn(folders: readonly string[], reader: Reader): Promise<Diagnostic[]> {
  const snapshots = await Promise.all(folders.map(path => takeSnapshot(path, reader)))
  return snapshots.flatMap(({ diagnostics }) => diagnostics.filter(({ severity }) => severity === 'error'))
}

/** Renames in all of `folders`, or throws. The result is tried first: it must mean what the files mean now. */
export async function rename(
  old: Mention,
  written: string,
  folders: readonly string[],
  reader: Reader,
): Promise<Renaming> {
  const next = old.kind === 'partial' ? partialName(written) : written
  checkRenamable(old)
  checkName(old.kind, next)
  if (next === old.name) return { edits: new Map(), moves: new Map() }
  const found = findAll(old, next, folders, reader)
  const layers = folders.flatMap(path => layersAt(path, reader))
  const renaming = plan(found, next, layers, reader)

  const after = preview(renaming, reader)
  const [known, errors] = [await errorsIn(folders, reader), await errorsIn(folders, after)]
  const count = (all: Diagnostic[], code: string): number => all.filter(each => each.code === code).length
  const fresh = errors.find(({ code }) => count(errors, code) > count(known, code))
  if (fresh) refuse(`That would cause ${fresh.code}${fresh.file ? ` at ${fresh.file}:${fresh.line}` : ''}.`)
  const renamed = mentionsIn(folders, after).filter(each => spells(each, { ...old, name: next }))
  if (renamed.length !== found.length)
    refuse(`"${next}" would mean something else in places, such as a loop's item. Choose another name.`)
  return renaming
}

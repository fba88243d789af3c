// Where each name of a prompt is written. It goes by files, since a program leaves out what is replaced or broken.
import { join, resolve } from 'node:path'
import { SECTION_EXTENSION, SETTINGS_FILE, VARS_FILE } from '../host/listing.js'
import { displayPath, type Reader } from '../host/reader.js'
import { toPartial, type Body, type PartialBody } from '../program/body.js'
import type { Definition } from '../program/program.js'
import { GLOBAL } from '../program/scope.js'
import { readSectionFile } from '../program/section-file.js'
import { walkBody } from '../program/walk.js'
import { attempt, type Diagnostic } from '../syntax/diagnostic.js'
import type { Source, Span } from '../syntax/source.js'
import { toSource } from '../syntax/text.js'
import { loadLayer } from '../workspace/layer.js'
import { noteJson } from './json-mentions.js'
import { noteFrontmatter, noteStep } from './markdown-mentions.js'
import type { Mention, Note } from './mention.js'
import { layersAt } from './project.js'

export interface Names {
  readonly mentions: readonly Mention[]
  /** Every template but the partials. */
  readonly bodies: readonly Body[]
  readonly partials: Readonly<Record<string, PartialBody>>
  /** The files that could not be read whole, and so may hold more names. */
  readonly doubtful: ReadonlySet<string>
}

export function readSource(file: string, reader: Reader): Source | undefined {
  return attempt([], () => {
    const found = reader.resolve(resolve(file))
    return found?.kind === 'file' ? toSource(reader.read(found.path), file) : undefined
  })
}

/** What can be made out of a Markdown file that did not load. */
function salvage(source: Source): Body {
  const whole = { text: source.text, origin: { path: '', keys: {}, body: { source, offset: 0 } } }
  const file = attempt([], () => readSectionFile(source, '', []))
  const { text, origin } = file ?? whole
  return { ...toPartial('', text, GLOBAL, file?.interpolate), origin }
}

function noteDefinition(definition: Definition, note: Note): void {
  const top = ({ source }: Span): Span => ({ source, offset: 0, length: 0 })
  if (definition.kind === 'partial' && definition.origin)
    note('partial', definition.name, top(definition.origin.body), 'definition')
  if (definition.kind !== 'tool' || !definition.origin) return
  const { at, path } = definition.origin
  const inQuotes = { ...at, offset: at.offset + 1, length: at.length! - 2 }
  note('tool', definition.name, path ? inQuotes : at.length ? at : top(at), 'definition')
}

/** The names of one folder and of those that it extends. */
export function namesAt(path: string, reader: Reader): Names {
  const mentions = new Map<string, Mention>()
  const note: Note = (kind, name, { source, offset, length = 0 }, role = 'use') =>
    mentions.set([source.file, offset, kind, name, role].join('\0'), {
      kind,
      name,
      at: { source, offset, length },
      role,
    })
  const bodies: Body[] = []
  const partials: Record<string, PartialBody> = {}
  const unwalked = new Set<Body>()
  const problems: Diagnostic[] = []
  const doubtful = new Set<string>()
  const sources = new Map<string, Source>()
  const walk = (top: Body): void =>
    attempt(problems, () =>
      walkBody(top, partials, step => {
        unwalked.delete(step.body)
        if (step.role === 'fault' && step.body.origin) doubtful.add(step.body.origin.body.source.file)
        noteStep(step, note)
      }),
    )

  for (const layer of layersAt(path, reader)) {
    for (const name of [SETTINGS_FILE, VARS_FILE]) {
      const source = readSource(displayPath(join(layer, name)), reader)
      if (source) noteJson(source, note)
    }
    for (const each of attempt(problems, () => loadLayer(layer, reader, problems))?.definitions ?? []) {
      if (each.kind === 'variable') continue
      noteDefinition(each, note)
      const source = (each.kind === 'tool' ? each.origin?.at : each.origin?.body)?.source
      if (source && SECTION_EXTENSION.test(source.file)) sources.set(source.file, source)
      if (each.kind !== 'partial') bodies.push(...(each.kind === 'tool' ? each.texts : [each]))
      else {
        unwalked.add((partials[each.name] = each))
        problems.push(...(each.unreadable ?? []))
      }
    }
    // A later layer may replace a partial, in which a name can stand for the item of its caller's loop.
    bodies.forEach(walk)
  }
  for (const { file, severity } of [...problems]) {
    if (!file || severity !== 'error') continue
    doubtful.add(file)
    const source = SECTION_EXTENSION.test(file) && !sources.has(file) && readSource(file, reader)
    if (source && sources.set(file, source)) unwalked.add(salvage(source))
  }
  unwalked.forEach(walk)
  for (const source of sources.values()) noteFrontmatter(source, note)
  return { mentions: [...mentions.values()], bodies, partials, doubtful }
}

import { resolve } from 'node:path'
import type { Reader } from '../host/reader.js'
import { overlay, type Layer } from '../program/layers.js'
import { link } from '../program/link.js'
import type { Program } from '../program/program.js'
import { checkScopes } from '../program/scope-checks.js'
import { includedPartials } from '../program/uses.js'
import { error, fail, hasErrors, note, type Diagnostic } from '../syntax/diagnostic.js'
import type { Span } from '../syntax/source.js'
import type { Folder } from './folder.js'
import { loadLayer, type LoadedLayer } from './layer.js'

const MOST_LAYERS = 64

/** Each folder after those that it extends, and once. */
function loadLayers(paths: readonly string[], reader: Reader, problems: Diagnostic[]): LoadedLayer[] {
  const layers: LoadedLayer[] = []
  const isDone = new Map<string, boolean>()
  const visit = (path: string, at?: Span): void => {
    const real = reader.resolve(resolve(path))?.path ?? path
    if (isDone.get(real) === false)
      problems.push(
        error('invalid-settings', 'These folders extend each other in a cycle. Remove one "extends".', at),
      )
    if (isDone.has(real)) return
    if (isDone.set(real, false).size > MOST_LAYERS)
      fail('limit-exceeded', `A prompt may have at most ${MOST_LAYERS} layers.`, at)
    const layer = loadLayer(path, reader, problems)
    for (const base of layer.bases) visit(base.path, base.at)
    isDone.set(real, true)
    layers.push(layer)
  }
  for (const path of paths) visit(path)
  return layers
}

function folderOf(layers: readonly LoadedLayer[], program: Program): Folder {
  const hasPartials = layers.some(({ partialPaths }) => partialPaths.size > 0)
  const included = hasPartials ? includedPartials(program) : new Set<string>()
  const includedPaths = layers.flatMap(layer =>
    [...included].map(name => `${layer.path === '.' ? '' : `${layer.path}/`}${name}.md`),
  )
  return {
    path: layers.at(-1)!.path,
    program,
    layers: layers.map(layer => layer.path),
    skipped: layers
      .flatMap(({ skipped }) => skipped)
      .filter(each => !includedPaths.some(file => file.startsWith(each.path))),
    incomplete: layers.some(({ incomplete }) => incomplete),
    lacksTools: layers.some(({ lacksTools }) => lacksTools),
    reads: real => layers.some(layer => layer.reads(real) || included.has(layer.partialPaths.get(real)!)),
  }
}

/** Loads a folder, folders laid over each other, or one section file. It throws only when there is nothing to go on with. */
export function loadFolder(
  paths: string | readonly string[],
  reader: Reader,
  problems: Diagnostic[],
): Folder {
  const found: Diagnostic[] = []
  const layers = loadLayers([paths].flat(), reader, found)
  if (!layers.some(({ hasFiles }) => hasFiles) && !hasErrors(found)) {
    const cure = 'Add a .md file, or run "dsh-prompt init" for an example.'
    found.push(error('empty-folder', `${layers.at(-1)!.path} holds no section or tools file. ${cure}`))
  }
  const claims = layers.flatMap(layer => layer.claims)
  checkScopes(claims, found)
  const { settings, places, definitions } = (layers as Layer[]).reduce(overlay)
  const program = { ...link(settings, definitions, found), places }
  note(problems, found)
  return folderOf(layers, program)
}

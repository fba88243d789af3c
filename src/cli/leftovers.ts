import { dirname, extname, join } from 'node:path'
import { warning, type Diagnostic } from '../syntax/diagnostic.js'
import { disk, displayPath } from '../host/reader.js'
import type { OutputFile } from '../host/write-files.js'

/** A removed scope leaves its file behind, where a program could go on loading it. It may be someone else's, so it stays. */
export function leftovers(files: readonly OutputFile[]): Diagnostic[] {
  const written = new Set(files.map(({ path }) => path))
  const extension = extname(files[0]!.path)
  const folders = new Set([...written].flatMap(path => [dirname(path), path.slice(0, -extension.length)]))
  return [...folders]
    .flatMap(folder =>
      disk.resolve(folder)?.kind === 'directory'
        ? disk.list(folder).map(({ name }) => join(folder, name))
        : [],
    )
    .filter(path => extname(path) === extension && !written.has(path))
    .map(path =>
      warning(
        'stale-output',
        'No scope builds this file. If its scope was removed, delete it.',
        displayPath(path),
      ),
    )
}

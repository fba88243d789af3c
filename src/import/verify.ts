import { basename, resolve } from 'node:path'
import { commonPrefix } from '../cache/first-change.js'
import { evaluate } from '../evaluate/evaluate.js'
import { textOf } from '../evaluate/segment.js'
import { refuseLargeFile, type Reader } from '../host/reader.js'
import { GLOBAL } from '../program/scope.js'
import { toolLine } from '../providers/tool.js'
import { fail, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { LIMITS } from '../syntax/limits.js'
import { loadFolder } from '../workspace/load.js'
import type { Original } from './original.js'

/** A flat folder at `root` that exists only in memory. */
function memoryReader(root: string, files: ReadonlyMap<string, string>): Reader {
  return {
    list: () => [...files.keys()].map(name => ({ name, kind: 'file' })),
    resolve: path =>
      path === root
        ? { path, kind: 'directory' }
        : files.has(basename(path))
          ? { path, kind: 'file' }
          : undefined,
    read(path) {
      const bytes = Buffer.from(files.get(basename(path))!)
      return bytes.length > LIMITS.fileBytes ? refuseLargeFile(path) : bytes
    },
  }
}

/** Throws unless the files, loaded as the folder `out`, give the original back. Each kept name stands for itself. */
export function verify(
  original: Original,
  files: ReadonlyMap<string, string>,
  kept: readonly string[],
  out: string,
): void {
  const problems: Diagnostic[] = []
  const { program } = loadFolder(out, memoryReader(resolve(out), files), problems)
  const values = Object.fromEntries(kept.map(name => [name, `{{${name}}}`]))
  const { parts, tools } = evaluate(program, GLOBAL, values, {}, problems)
  throwIfErrors(problems)
  const lines = (tools: Original['tools']): string => tools.map(tool => toolLine(tool)).join('\n')
  const pairs = [
    ['text', original.text, textOf(parts.system)],
    ['tools', lines(original.tools), lines(tools)],
  ] as const
  for (const [part, wanted, rebuilt] of pairs) {
    if (wanted === rebuilt) continue
    const place = `character ${commonPrefix(wanted, rebuilt) + 1} of the ${part}`
    fail(
      'import-mismatch',
      `The folder would differ from the original at ${place}, so nothing is written. Look there for a broken character, such as half an emoji.`,
    )
  }
}

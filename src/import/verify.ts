import { basename, resolve } from 'node:path'
import { commonPrefix } from '../cache/first-change.js'
import { fail, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { LIMITS } from '../syntax/limits.js'
import { renderPrompt } from '../evaluate/render.js'
import { toolLine } from '../providers/tool.js'
import { loadFolder } from '../workspace/load.js'
import { refuseLargeFile, type Reader } from '../host/reader.js'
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
export async function verify(
  original: Original,
  files: ReadonlyMap<string, string>,
  kept: readonly string[],
  out: string,
): Promise<void> {
  const problems: Diagnostic[] = []
  const { prompt } = loadFolder(out, memoryReader(resolve(out), files), {}, problems)
  throwIfErrors(problems)
  const assembly = await prompt.assemble({
    variables: Object.fromEntries(kept.map(name => [name, `{{${name}}}`])),
  })
  const lines = (tools: Original['tools']): string => tools.map(tool => toolLine(tool)).join('\n')
  const pairs = [
    ['text', original.text, renderPrompt(assembly)],
    ['tools', lines(original.tools), lines(assembly.tools)],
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

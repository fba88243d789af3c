// The one way from finished text to output files, for every command that has `--out`.
import { resolve } from 'node:path'
import { commonPrefix } from '../cache/first-change.js'
import { gitHolds } from '../host/git.js'
import { isAsWritten, rememberWritten } from '../host/output-memory.js'
import { displayPath } from '../host/reader.js'
import {
  currentBytes,
  isReplaceable,
  realLocation,
  refuseGitFolder,
  writeFiles,
  type OutputFile,
} from '../host/write-files.js'
import { attempt, error, fail, note, throwIfErrors, warning, type Diagnostic } from '../syntax/diagnostic.js'
import { modelFiles } from '../tokens/model-files.js'
import type { Target } from '../workspace/target.js'
import type { InputFlags } from './flags.js'
import { isOurs, staleOutputs } from './out-dir.js'
import { valueFiles } from './values.js'

export interface DeliveryFlags extends InputFlags {
  check?: boolean
  force?: boolean
  outDir?: string
  allScopes?: boolean
}

/** Tells whether the run reads a path, or would once a file is there. */
function inputTest(targets: readonly Target[], flags: InputFlags): (path: string) => boolean {
  const named = [...targets.map(({ path }) => path), ...valueFiles(flags), ...modelFiles(flags)]
  if (flags.vars?.includes('-')) named.push('/dev/stdin')
  const inputs = new Set(named.map(path => realLocation(resolve(path))))
  return path => {
    const real = realLocation(path)
    return inputs.has(real) || targets.some(({ folder }) => folder?.reads(real))
  }
}

function describeDrift(saved: string, text: string): string {
  const squeeze = (each: string): string => each.replace(/\s+/g, '')
  if (saved.replaceAll('\r\n', '\n') === text)
    return 'This file differs from the build only by its CRLF line ends. Give it "eol=lf" in .gitattributes.'
  return squeeze(saved) === squeeze(text)
    ? 'This file differs from the build only in white space, first here. If a formatter rewrote it, list it in ' +
        "that formatter's ignore file, such as .prettierignore. Then run the same build without --check."
    : 'This file differs from the build, first here. Run the same build without --check.'
}

function outOfDate({ path, text }: OutputFile): Diagnostic[] {
  const current = currentBytes(path)
  if (current?.equals(Buffer.from(text))) return []
  const file = displayPath(path)
  if (!current)
    return [error('out-of-date', 'This file does not exist. Run the same build without --check.', file)]
  const source = { file, text: current.toString(), confidential: true }
  const at = { source, offset: commonPrefix(source.text, text) }
  return [error('out-of-date', describeDrift(source.text, text), at)]
}

/** What would be lost if this file were replaced. */
function losses(
  { path, text, header = '' }: OutputFile,
  { outDir, force, check }: DeliveryFlags,
): Diagnostic[] {
  const current = isReplaceable(path) ? currentBytes(path) : undefined
  const saved = current?.toString()
  if (!saved || saved === text) return []
  if (outDir && isOurs(path, saved) === false) {
    const message =
      'A scope has the name of this file, which is neither a saved build nor a request fragment, so it is never ' +
      'replaced. Choose another --out-dir, or move the file.'
    return [error('unwritable-path', message, displayPath(path))]
  }
  if (check || force) return []
  const isBuilt = isAsWritten(path, saved)
  if ((isBuilt ?? saved.includes(header)) || gitHolds(realLocation(path), current!)) return []
  const message =
    isBuilt === undefined
      ? 'This file is no compiled prompt, and git does not hold it. Choose another --out, or pass --force to replace it.'
      : 'This file was edited after the last build, and git does not hold the edit. Carry the edit over to the ' +
        'source, then pass --force to replace the file.'
  return [error('output-edited', message, displayPath(path))]
}

/** A build goes on where the cache folder is read-only, as in many containers. */
function remember(files: readonly OutputFile[]): Diagnostic[] {
  const failures: Diagnostic[] = []
  attempt(failures, () => {
    for (const { path, text } of files) if (isReplaceable(path)) rememberWritten(path, text)
  })
  const effect = 'So a later edit of the output would go unnoticed. Set XDG_CACHE_HOME to a writable folder.'
  return failures.map(({ message }) => warning('output-unguarded', `${message} ${effect}`))
}

/**
 * Writes the files that were made from `targets` or, with `check`, compares them. If any would replace an input,
 * git's data or someone's work, it throws and writes none.
 */
export function deliver(
  files: readonly OutputFile[],
  targets: readonly Target[],
  flags: DeliveryFlags,
  problems: Diagnostic[],
): void {
  const { check, outDir, allScopes } = flags
  const isInput = inputTest(targets, flags)
  for (const { path } of files) {
    refuseGitFolder(path)
    if (!isInput(path)) continue
    const shown = displayPath(path)
    fail('usage', `${shown} is an input of this run, or would be read as one. Write somewhere else.`)
  }
  throwIfErrors(files.flatMap(file => losses(file, flags)))
  if (!check) writeFiles(files)
  note(problems, check ? files.flatMap(outOfDate) : remember(files))
  if (allScopes) note(problems, staleOutputs(resolve(outDir!), files, { check, isInput }))
}

// In `--out-dir`, a scope's name picks the file, so what is there may well be someone else's.
import { dirname, extname, join } from 'node:path'
import { isAsWritten } from '../host/output-memory.js'
import { disk, displayPath } from '../host/reader.js'
import { currentBytes, type OutputFile } from '../host/write-files.js'
import { readRequest } from '../providers/captured.js'
import { attempt, error, warning, type Diagnostic } from '../syntax/diagnostic.js'
import { isRecord, parseJson } from '../syntax/json.js'

/** Whether text is a saved build or a request fragment. Undefined when it is not JSON at all. */
function hasOurShape(text: string): boolean | undefined {
  const value = parseJson(text.trimStart())
  if (value === undefined) return undefined
  if (!isRecord(value)) return false
  if ('formatVersion' in value) return typeof value.system === 'string' && Array.isArray(value.sections)
  // Unlike a fragment, a captured request has settings for the reply, or a history.
  const isBare = Object.entries(value).every(([key, each]) => typeof each === 'object' || /^model/.test(key))
  return isBare && !/"role":\s*"(?:assistant|model)"/.test(text) && !!attempt([], () => readRequest(value))
}

/** Whether a build wrote this file, though it may have been edited since. Undefined for text that could be anyone's. */
export function isOurs(path: string, text: string): boolean | undefined {
  const asWritten = isAsWritten(path, text)
  const isRemembered = asWritten !== undefined
  if (extname(path) !== '.json') return isRemembered || undefined
  return asWritten || (hasOurShape(text) ?? isRemembered)
}

/** The files that a scope's name could pick, at any depth. */
function filesBelow(folder: string, extension: string): string[] {
  return (attempt([], () => disk.list(folder)) ?? []).flatMap(({ name, kind }) => {
    if (name.startsWith('.') || name === 'node_modules') return []
    if (kind === 'directory') return filesBelow(join(folder, name), extension)
    return extname(name) === extension ? join(folder, name) : []
  })
}

/** A removed scope leaves its file behind, where a program could go on loading it. None is deleted. */
export function staleOutputs(
  folder: string,
  files: readonly OutputFile[],
  { check, isInput }: { check?: boolean; isInput(path: string): boolean },
): Diagnostic[] {
  const written = new Set(files.map(({ path }) => path))
  const extension = extname(files[0]!.path)
  const inUse = new Set([...written].flatMap(path => [dirname(path), path.slice(0, -extension.length)]))
  return filesBelow(folder, extension).flatMap(path => {
    if (written.has(path)) return []
    const ours = isOurs(path, attempt([], () => currentBytes(path)?.toString()) ?? '')
    if (!(ours ?? inUse.has(dirname(path))) || isInput(path)) return []
    const message = ours
      ? 'No scope builds this output any more. Delete it, or move it out of --out-dir.'
      : 'No scope builds this file. If an earlier build wrote it, it is out of date.'
    return (ours && check ? error : warning)('stale-output', message, displayPath(path))
  })
}

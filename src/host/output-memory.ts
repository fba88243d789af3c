// What was last written to each output: one small file for each, in the user's cache folder, that holds a hash.
import { hash } from 'node:crypto'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import envPaths from 'env-paths'
import { attempt } from '../syntax/diagnostic.js'
import { pathError } from './reader.js'
import { currentBytes, realLocation } from './write-files.js'

function recordOf(path: string): string {
  const { XDG_CACHE_HOME: home } = process.env
  const folder = home ? join(home, 'dsh-prompt') : envPaths('dsh-prompt', { suffix: '' }).cache
  return join(folder, 'outputs', hash('sha256', realLocation(path)))
}

/** Line ends that git or an editor converted are no edit. */
function hashOf(text: string): string {
  return hash('sha256', text.replaceAll('\r\n', '\n'))
}

/** Whether `text` is what was last written to `path`. Undefined when nothing is remembered. */
export function isAsWritten(path: string, text: string): boolean | undefined {
  const remembered = attempt([], () => currentBytes(recordOf(path))?.toString())
  return remembered === undefined ? undefined : remembered === hashOf(text)
}

export function rememberWritten(path: string, text: string): void {
  if (isAsWritten(path, text)) return
  const record = recordOf(path)
  try {
    mkdirSync(dirname(record), { recursive: true, mode: 0o700 })
    writeFileSync(record, hashOf(text))
  } catch (cause) {
    throw pathError('write', record, cause)
  }
}

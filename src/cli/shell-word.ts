import { resolve } from 'node:path'
import { displayPath } from '../host/reader.js'
import { visible } from '../report/terminal.js'

/** A path as one word of a command that is shown to be copied. */
export function shellWord(path: string): string {
  const shown = visible(displayPath(resolve(path))).replace(/^-/, './-')
  return /^[\p{L}\p{N}_./-]+$/u.test(shown) ? shown : `'${shown.replaceAll("'", `'\\''`)}'`
}

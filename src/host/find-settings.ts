import { dirname, resolve } from 'node:path'
import glob from 'fast-glob'
import { SETTINGS_FILE } from './listing.js'

/** The folders below these that hold settings. Hidden folders, node_modules and links are passed over. */
export async function findSettings(roots: readonly string[]): Promise<string[]> {
  const ignore = ['**/node_modules/**', '**/.*/**']
  const options = { ignore, absolute: true, followSymbolicLinks: false, suppressErrors: true }
  const found = await Promise.all(roots.map(cwd => glob(`**/${SETTINGS_FILE}`, { ...options, cwd })))
  return found.flat().map(path => dirname(resolve(path)))
}

import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** Keeps what the tests' builds remember out of the user's cache folder. */
export default function setup() {
  const folder = (process.env.XDG_CACHE_HOME = mkdtempSync(join(tmpdir(), 'dsh-prompt-cache-')))
  return () => rmSync(folder, { recursive: true, force: true })
}

import { readFileSync } from 'node:fs'
import { join } from 'node:path'

/** `#vocabularies` in the CLI's bundle. It takes the rank table from between the module's only double quotes. */
export function vocabularyOf(name: string): { rules: unknown; ranks: Uint8Array } {
  const path = join(__filename, '../tokenizers', name)
  const source = readFileSync(`${path}.cjs`)
  return {
    rules: JSON.parse(readFileSync(`${path}.json`, 'utf8')),
    ranks: source.subarray(source.indexOf('"') + 1, source.lastIndexOf('"')),
  }
}

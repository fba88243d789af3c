// The settings' schema becomes dist/schema.json for editors, and the validator that the loader calls.
import { mkdirSync, writeFileSync } from 'node:fs'
import Ajv from 'ajv'
import standaloneCode from 'ajv/dist/standalone/index.js'
import { build } from 'esbuild'

/** Ajv compiles here, so that no run pays for it. The result is imported as `#validate-settings`. */
export async function writeSettingsSchema() {
  const options = { bundle: true, format: 'esm' }
  const { outputFiles } = await build({
    ...options,
    entryPoints: ['src/program/settings-schema.ts'],
    write: false,
  })
  const { SETTINGS_SCHEMA } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`)
  const schema = { $schema: 'http://json-schema.org/draft-07/schema#', ...SETTINGS_SCHEMA }
  mkdirSync('dist', { recursive: true })
  writeFileSync('dist/schema.json', `${JSON.stringify(schema, null, 2)}\n`)

  const ajv = new Ajv({
    allErrors: true,
    allowUnionTypes: true,
    verbose: true,
    messages: false,
    code: { source: true, esm: true },
  })
  const stdin = { contents: standaloneCode(ajv, ajv.compile(schema)), resolveDir: '.' }
  return build({ ...options, stdin, outfile: 'dist/validate-settings.js', metafile: true })
}

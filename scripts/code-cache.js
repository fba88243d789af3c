// Saves V8's bytecode for the CLI, which bin/dsh-prompt.js starts from. Without it the CLI is only slower.
import { spawnSync } from 'node:child_process'
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'

/** V8 compiles a function when it is first called, so these runs decide what the cache holds. */
const RUNS = [
  ['build', 'prompts'],
  ['lint', 'prompts'],
  ['diff', 'prompts', '--before-scope', 'reviewer'],
  ['explain', 'prompts'],
  // These have findings to print, and text for secretlint to look at.
  ['lint', 'prompts', '--vars', 'package.json', '--var', 'cwd=mysql://host'],
]

export function writeCodeCache() {
  for (const name of ['cache', 'build.cache']) rmSync(`dist/cli.cjs.${name}`, { force: true })
  // V8 takes the cache only under the flags that made it, and users run with none.
  const env = { ...process.env, NODE_OPTIONS: undefined }
  // The example folder is there to be edited, so a run may well fail. It then adds less.
  for (const args of RUNS)
    spawnSync(process.execPath, [import.meta.filename, ...args], { env, stdio: 'ignore' })
}

// One of those runs: it starts from the cache so far, and adds what it compiled.
if (import.meta.main) {
  const { bundles } = createRequire(import.meta.url)('../bin/dsh-prompt.js')
  process.on('exit', () => {
    for (const { cacheFile, filename, script } of bundles.values()) {
      const temporary = `${cacheFile}.${process.pid}`
      writeFileSync(temporary, Buffer.concat([script.createCachedData(), readFileSync(filename)]))
      renameSync(temporary, cacheFile)
    }
  })
}

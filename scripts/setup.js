// Installs the development dependencies if they are missing, then builds `dist`.
import { execSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

process.chdir(fileURLToPath(new URL('..', import.meta.url)))

// A global install from git runs `prepare` without them, and with `global` set in the environment.
if (!existsSync('node_modules/esbuild')) {
  execSync('npm ci --include=dev --global=false --prefix=. --ignore-scripts --no-audit --no-fund', {
    stdio: ['ignore', 2, 2],
  })
}
await import('./build.js')

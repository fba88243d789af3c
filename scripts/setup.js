// Installs the development dependencies if they are missing, then builds `dist`.
import { execSync } from 'node:child_process'
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs'
import { basename, join } from 'node:path'

process.chdir(join(import.meta.dirname, '..'))

/**
 * To prepare its temporary clone, `npm install -g git+…` runs a second npm, which inherits `global` and so links
 * the clone into the global folder. The first would then unpack through that link and delete the clone. This puts
 * the empty folder back, once the second npm (which has `_PACOTE_NO_PREPARE_` set) is done.
 */
function unlinkTemporaryClone() {
  const {
    npm_config_global_prefix: prefix,
    npm_package_name: name,
    _PACOTE_NO_PREPARE_: nested,
  } = process.env
  if (!prefix || nested || !basename(process.cwd()).startsWith('git-clone')) return
  const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name)
  if (!existsSync(installed) || realpathSync(installed) !== realpathSync('.')) return
  unlinkSync(installed)
  mkdirSync(installed)
}

unlinkTemporaryClone()
// A global install from git runs `prepare` without them, and with `global` set in the environment.
if (!existsSync('node_modules/esbuild')) {
  execSync(
    'npm ci --include=dev --global=false --location=project --prefix=. --ignore-scripts --no-audit --no-fund --loglevel=error',
    {
      stdio: ['ignore', 2, 2],
    },
  )
}
await import('./build.js')

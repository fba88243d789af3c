// Bundles the CLI, the library and the Harness plugin into `dist`. `--no-types` skips the declarations.
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { build } from 'esbuild'
import { writeNotices } from './notices.js'
import { writeTokenData } from './token-data.js'

const { version } = JSON.parse(readFileSync('package.json', 'utf8'))
const entries = { cli: 'src/cli/main.ts', index: 'src/index.ts', harness: 'src/harness/index.ts' }

rmSync('dist/chunks', { recursive: true, force: true })
const { metafile } = await build({
  entryPoints: Object.fromEntries(Object.entries(entries).filter(([, path]) => existsSync(path))),
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  external: ['@deepseek-ai/*'],
  define: { PACKAGE_VERSION: JSON.stringify(version) },
  // Bundled CommonJS packages call `require` for Node's own modules.
  banner: {
    js: "import { createRequire as __cr } from 'node:module'; const require = __cr(import.meta.url);",
  },
  metafile: true,
  logLevel: 'warning',
})
await writeTokenData()
writeNotices(metafile)

if (!process.argv.includes('--no-types')) {
  rmSync('dist/types', { recursive: true, force: true })
  const flags = ['--declaration', '--emitDeclarationOnly', '--noCheck', '--outDir', 'dist/types']
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...flags], { stdio: ['ignore', 2, 2] })
}

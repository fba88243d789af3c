// Bundles the CLI, the library and the Harness plugin into `dist`. `--no-types` skips the declarations.
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { relative, resolve, sep } from 'node:path'
import { build } from 'esbuild'
import { writeCodeCache } from './code-cache.js'
import { writeNotices } from './notices.js'
import { writePriceData } from './price-data.js'
import { writeRuleIndex } from './rule-index.js'
import { writeSettingsSchema } from './settings-schema.js'
import { vocabulariesFromDisk, writeTokenData } from './token-data.js'

writeRuleIndex()
const validator = await writeSettingsSchema()

const { version } = JSON.parse(readFileSync('package.json', 'utf8'))
const entries = { index: 'src/index.ts', runtime: 'src/runtime.ts', harness: 'src/harness/index.ts' }

const common = {
  bundle: true,
  platform: 'node',
  target: 'node26',
  mainFields: ['module', 'main'],
  external: ['@deepseek-ai/*'],
  define: { PACKAGE_VERSION: JSON.stringify(version) },
  metafile: true,
  logLevel: 'warning',
}

// esbuild makes a chunk for each set of entries that share a file, and Node pays for each chunk that it imports.
// When every entry reaches the runtime, all of the runtime is one chunk.
const oneRuntimeChunk = {
  name: 'the runtime in one chunk',
  setup(bundler) {
    const namespace = 'entry'
    bundler.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
      if (kind !== 'dynamic-import') return undefined
      const file = relative('.', resolve(resolveDir, path)).replaceAll(sep, '/').replace(/\.js$/, '.ts')
      return file.startsWith('src/') ? { path: file, namespace } : undefined
    })
    bundler.onLoad({ filter: /./, namespace }, ({ path }) => ({
      contents: `export * from './${path}'; export { compiledPrompt } from './src/runtime.ts'`,
      resolveDir: '.',
    }))
  },
}

rmSync('dist/chunks', { recursive: true, force: true })
const library = await build({
  ...common,
  entryPoints: Object.fromEntries(Object.entries(entries).filter(([, path]) => existsSync(path))),
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  splitting: true,
  plugins: [oneRuntimeChunk],
  external: [...common.external, '#vocabularies'],
  format: 'esm',
  // Bundled CommonJS packages call `require` for Node's own modules.
  banner: { js: 'const require = id => process.getBuiltinModule(id);' },
})

const commonJs = {
  ...common,
  format: 'cjs',
  minify: true,
  lineLimit: 200,
  legalComments: 'none',
  supported: { 'dynamic-import': false },
}
const jinja = await build({
  ...commonJs,
  entryPoints: ['src/cli/jinja-process.ts'],
  outfile: 'dist/chunks/jinja.cjs',
})

// One function, which bin/dsh-prompt.js compiles and calls. A module behind `import()` still runs only on demand.
const launched = {
  ...commonJs,
  banner: { js: '(function (require, __filename, module, exports) {' },
  footer: { js: '})' },
}

// Every run reads all of the CLI's bundle, so code that is large or that few runs need gets a file of its own.
const APART = {
  '#validate-settings': 'validate-settings',
  '@huggingface/tokenizers': 'hugging-face',
  '@secretlint/secretlint-rule-preset-recommend': 'secretlint',
  'markdown-it': 'markdown-it',
  'csv-parse/sync': 'csv-parse',
  'js-yaml': 'js-yaml',
  chokidar: 'chokidar',
}
const apart = await build({
  ...launched,
  entryPoints: Object.entries(APART).map(([name, out]) => ({ in: name, out })),
  outdir: 'dist/chunks',
  outExtension: { '.js': '.cjs' },
  // A default import of a CommonJS file is its whole `exports`.
  footer: {
    js: 'if (module.exports.default) module.exports = Object.assign(module.exports.default, module.exports) })',
  },
})
const keptApart = {
  name: 'packages in files of their own',
  setup: bundler =>
    bundler.onResolve({ filter: new RegExp(`^(${Object.keys(APART).join('|')})$`) }, ({ path, importer }) =>
      // A package may depend on another version.
      relative('.', importer).startsWith('src')
        ? { path: `./chunks/${APART[path]}.cjs`, external: true }
        : undefined,
    ),
}

const command = {
  ...launched,
  define: { ...common.define, 'import.meta.url': '__filename' },
  plugins: [keptApart, vocabulariesFromDisk],
}

const server = await build({ ...command, entryPoints: ['src/cli/commands/lsp.ts'], outfile: 'dist/lsp.cjs' })
const serverApart = {
  name: 'the language server in a file of its own',
  setup: bundler =>
    bundler.onResolve({ filter: /\/commands\/lsp\.js$/ }, () => ({ path: './lsp.cjs', external: true })),
}

const cli = await build({
  ...command,
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/cli.cjs',
  plugins: [...command.plugins, serverApart],
})
await writeTokenData()
writePriceData()
writeNotices({
  outputs: {
    ...validator.metafile.outputs,
    ...library.metafile.outputs,
    ...jinja.metafile.outputs,
    ...apart.metafile.outputs,
    ...cli.metafile.outputs,
    ...server.metafile.outputs,
  },
})
writeCodeCache()

if (!process.argv.includes('--no-types')) {
  rmSync('dist/types', { recursive: true, force: true })
  const flags = ['--declaration', '--emitDeclarationOnly', '--noCheck', '--outDir', 'dist/types']
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...flags], { stdio: ['ignore', 2, 2] })
}

// Bundles the client. The settings schema and esbuild come from the project's own build, which must have run.
import { copyFileSync, writeFileSync } from 'node:fs'
import { build } from 'esbuild'
import { codeNotices } from '../../scripts/notices.js'

const { metafile } = await build({
  entryPoints: ['extension.js'],
  outfile: 'dist/extension.cjs',
  bundle: true,
  minify: true,
  platform: 'node',
  // The client runs in the editor's Node, which is 20 in VS Code 1.91.
  target: 'node20',
  external: ['vscode'],
  metafile: true,
})
copyFileSync('../../dist/schema.json', 'dist/schema.json')
copyFileSync('../../LICENSE', 'dist/LICENSE')
writeFileSync(
  'dist/THIRD-PARTY-NOTICES.md',
  `${['# Third-party notices', ...codeNotices(metafile)].join('\n\n')}\n`,
)

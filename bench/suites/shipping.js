// An application that ships a small prompt in a bundle: ours compiled, and the same through dotprompt.
import { deepStrictEqual } from 'node:assert'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { build } from 'esbuild'
import { benchFile, BIN, command, race } from '../contenders.js'
import { duration, table, verdict } from '../format.js'

const TEMPLATE = 'You help {{user}}.{{#if terse}} Be brief.{{/if}}{{#each skills}} Use {{this}}.{{/each}}'
const VALUES = "{ user: 'Ada', terse: true, skills: ['git', 'npm'] }"
const APPLICATIONS = {
  ours: `
    import { toRequest } from '@dsh-prompt/compiler/runtime'
    import { createPrompt } from './prompt.js'
    const { system } = toRequest(await createPrompt().assemble({ variables: ${VALUES} }), 'anthropic')
    console.log(system.map(({ text }) => text).join(''))`,
  dotprompt: `
    import { Dotprompt } from 'dotprompt'
    const { messages } = await new Dotprompt().render(${JSON.stringify(TEMPLATE)}, { input: ${VALUES} })
    console.log(messages[0].content[0].text)`,
  bare: "console.log('')",
}

export async function shipping({ root, rounds }) {
  const cwd = join(root, 'shipping')
  mkdirSync(join(cwd, 'prompts'), { recursive: true })
  writeFileSync(join(cwd, 'prompts/main.md'), TEMPLATE)
  writeFileSync(join(cwd, 'prompts/vars.json'), '{ "user": null, "terse": null, "skills": null }')
  command(cwd, [BIN, 'compile', '--out', 'prompt.js']).sample()
  for (const [name, contents] of Object.entries(APPLICATIONS))
    await build({
      stdin: { contents, resolveDir: cwd },
      outfile: join(cwd, `${name}.mjs`),
      bundle: true,
      minify: true,
      format: 'esm',
      // dotprompt calls `require` for this one module of Node's.
      external: ['path'],
      banner: { js: name === 'dotprompt' ? 'const require = process.getBuiltinModule;' : '' },
      alias: { '@dsh-prompt/compiler/runtime': benchFile('../dist/runtime.js') },
      nodePaths: [benchFile('../node_modules')],
    })
  const [ours, theirs, bare] = await race(
    Object.keys(APPLICATIONS).map(name => command(cwd, [`${name}.mjs`])),
    rounds,
  )
  deepStrictEqual(ours.output, theirs.output)

  const bundles = ['ours', 'dotprompt'].map(name => readFileSync(join(cwd, `${name}.mjs`)))
  const kilobytes = ({ length }) => `${Math.round(length / 1000)} KB`
  const [ourStart, theirStart] = [ours, theirs].map(({ time }) => time - bare.time)
  const row = table('A bundle that renders a small prompt', 'measure', 'ours', 'dotprompt', 'goal')
  row(
    'minified (and gzipped)',
    ...bundles.map(bytes => `${kilobytes(bytes)} (${kilobytes(gzipSync(bytes))})`),
    verdict('50 KB', bundles[0].length <= 50_000),
  )
  row(
    `cold start, over bare Node's ${duration(bare.time)}`,
    ...[ourStart, theirStart].map(time => `${time.toFixed(1)} ms`),
    verdict('10 ms', ourStart <= 10),
  )
}

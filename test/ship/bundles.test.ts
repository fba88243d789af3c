import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { loadPrompts, toRequest } from '@dsh-prompt/compiler'
import { build } from 'esbuild'
import { Miniflare } from 'miniflare'
import { expect, it, onTestFinished } from 'vitest'
import { ENV, project, section } from '../helpers.js'
import { app, compile } from './app.js'

const variables = { user: 'Zoë', skills: ['b', 'a'] }
const USE = `
  import { Conversation, toRequest } from '@dsh-prompt/compiler/runtime'
  import { createPrompt } from './prompt.js'
  const variables = ${JSON.stringify(variables)}
  async function answer() {
    const { assembly } = await new Conversation(createPrompt()).step({ variables })
    return JSON.stringify([createPrompt().render({ variables }), toRequest(assembly, 'anthropic')])
  }`

/** A compiled folder, and what `USE` must answer. */
async function compiled(settings) {
  const dir = app({
    'prompts/a.md': 'Help {{user}} with{{#each skills}} {{this}}{{/each}}.',
    'prompts/b.md': section({ priority: 1 }, 'More words. '.repeat(200)),
    'prompts/edit.md': section({ kind: 'tool' }, 'Edits for {{user}}.'),
    'prompts/dsh-prompt.json': { variables: { user: {}, skills: { sortBy: 'this' } }, ...settings },
  })
  compile(dir, '--out', 'prompt.ts')
  const prompt = await loadPrompts(join(dir, 'prompts'))
  const request = toRequest(await prompt.assemble({ variables }), 'anthropic')
  return { dir, expected: [prompt.render({ variables }), request] }
}

async function bundle(resolveDir, contents, options) {
  const stdin = { contents, resolveDir }
  const built = await build({
    stdin,
    bundle: true,
    minify: true,
    write: false,
    logLevel: 'error',
    ...options,
  })
  return built.outputFiles[0].text
}

it('runs as an ESM and a CommonJS bundle, with no folder and no node_modules', async () => {
  const { dir, expected } = await compiled({})
  for (const [format, file] of Object.entries({ esm: 'app.mjs', cjs: 'app.cjs' })) {
    const text = await bundle(dir, `${USE}\nanswer().then(console.log)`, { format, platform: 'node' })
    expect(text).not.toMatch(/"node:|\beval\(|\bFunction\(|\bprocess\b|\bBuffer\b/)
    expect(text.length).toBeLessThan(100_000)
    const stdout = execFileSync(process.execPath, [file], { cwd: project({ [file]: text }), env: ENV })
    expect(JSON.parse(stdout.toString())).toEqual(expected)
  }
})

it('meets a token budget in a Worker', async () => {
  const { dir, expected } = await compiled({ maxTokens: 100, tokenizer: 'claude' })
  expect(expected[0]).toBe('Help Zoë with a b.')
  const handler = 'export default { fetch: async () => new Response(await answer()) }'
  const script = await bundle(dir, `${USE}\n${handler}`, { format: 'esm', platform: 'neutral' })
  const manifest = { mainModule: 'main.js', modules: { 'main.js': { type: 'esm', contents: script } } }
  const config = { name: 'agent', compatibilityDate: '2025-01-01', manifest }
  // With `cf: false`, miniflare fetches nothing.
  const worker = new Miniflare({ cf: false, workers: [{ config }] })
  onTestFinished(() => worker.dispose())
  expect(await (await worker.dispatchFetch('http://localhost/')).json()).toEqual(expected)
})

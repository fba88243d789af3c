import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { runInNewContext } from 'node:vm'
import { build } from 'esbuild'
import { expect, test } from 'vitest'
import { project, ROOT } from '../helpers.js'

async function bundle(contents, options) {
  const stdin = { contents, resolveDir: ROOT }
  const { outputFiles } = await build({ stdin, logLevel: 'error', bundle: true, write: false, ...options })
  return outputFiles[0].text
}

test.each(['esm', 'cjs'])('the main entry counts tokens in a bundle made as %s', async format => {
  const program = `
    import { loadPrompts } from '@dsh-prompt/compiler'
    loadPrompts('prompts').then(prompt => prompt.assemble()).catch(error => console.log(error.message))`
  const file = format === 'esm' ? 'app.mjs' : 'app.cjs'
  const cwd = project({
    [file]: await bundle(program, { format, platform: 'node' }),
    'prompts/a.md': '---\norder: 1\n---\none two three',
    'prompts/dsh-prompt.json': '{ "maxTokens": 2, "tokenizer": "claude" }',
  })
  expect(execFileSync(process.execPath, [join(cwd, file)], { cwd, encoding: 'utf8' })).toMatch(/\b3 tokens/)
})

test('a bundle that cannot count tokens holds no vocabulary', async () => {
  const text = await bundle("export { toRequest } from '@dsh-prompt/compiler'", {
    format: 'esm',
    platform: 'node',
  })
  expect(text.length).toBeLessThan(1_000_000)
})

test('a tokenizer entry holds one vocabulary, and needs only TextEncoder', async () => {
  const program = `
    import { tokenizer } from '@dsh-prompt/compiler/tokenizers/claude'
    result.push(tokenizer.name, ...tokenizer.countEach(['one two', ' thrée']))`
  const text = await bundle(program, { platform: 'browser' })
  const result = []
  runInNewContext(text, { TextEncoder, result }, { contextCodeGeneration: { strings: false, wasm: false } })
  expect(result).toEqual(['claude', 2, 2])
  expect(text.length).toBeLessThan(1_500_000)
})

import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { run, section, write } from '../helpers.js'
import { app, compile } from './app.js'
import { folders, values } from './random-folder.js'

// Through Node, as modules are loaded here: vitest would make a second copy of the library.
const { Conversation, loadPrompts, toRequest } = createRequire(import.meta.url)('@dsh-prompt/compiler')
const FORMATS = ['anthropic', 'openai', 'openai-chat', 'deepseek', 'gemini', 'bedrock', 'ai-sdk']
const read = (dir, name) => readFileSync(join(dir, name), 'utf8')
const load = (dir, name) => createRequire(join(dir, 'x'))(`./${name}`)

/** All that a registry sends, as JSON, in which the order of keys counts. */
async function outputs(prompt, steps) {
  const sent = []
  for (const scope of prompt.scopes) {
    const conversation = new Conversation(prompt, { scope })
    for (const variables of steps) {
      const assembly = await prompt.assemble({ scope, variables })
      const { system, context, cacheBreak } = await conversation.step({ variables })
      sent.push(scope, prompt.render({ scope, variables }), assembly.dropped, system, context, cacheBreak)
      for (const format of FORMATS) sent.push(toRequest(assembly, format, { model: 'gpt-5' }))
      sent.push(toRequest(assembly, 'anthropic'))
    }
  }
  return sent.map(each => JSON.stringify(each))
}

it.each([1, 2, 3, 4])('sends what random folder %i sends, and holds nothing else', async seed => {
  const [[files, ...steps]] = await fc.sample(fc.tuple(folders, values, values, values), { seed, numRuns: 1 })
  const dir = app({ ...files, '.git/HEAD': 'ref: refs/heads/main' })
  compile(dir, 'top', '--out', 'prompt.js')
  const expected = await outputs(await loadPrompts(join(dir, 'top')), steps)
  expect(await outputs(load(dir, 'prompt.js').createPrompt(), steps)).toEqual(expected)

  const source = read(dir, 'prompt.js') + read(dir, 'prompt.d.ts')
  expect(source).not.toMatch(/UNSENT|password|[\u2028\u202e\u200b]|<\/script|process\.env|MappingURL=/)
  expect(source).not.toContain(dir)
  expect(source.split('Another')).toHaveLength(2)
})

it('checks, guards and builds in flags as build does', async () => {
  const dir = app({ 'prompts/a.md': 'one two three' })
  const args = ['--out', 'lib/p.mjs', '--max-tokens', '2', '--model', 'claude-sonnet-4-5']
  compile(dir, '--out', 'lib/p.mjs', '--model', 'claude-sonnet-4-5')
  const prompt = load(dir, 'lib/p.mjs').createPrompt()
  expect(toRequest(await prompt.assemble(), 'anthropic').model).toBe('claude-sonnet-4-5')
  expect(run(dir, ['compile', ...args]).stderr).toContain('budget')

  compile(dir, '--out', 'lib/p.mjs', '--model', 'claude-sonnet-4-5', '--check')
  write(dir, { 'lib/p.d.mts': 'edited' })
  expect(run(dir, ['compile', '--out', 'lib/p.mjs', '--check']).stderr).toMatch(
    /p\.d\.mts[^]*out-of-date[^]*p\.mjs|out-of-date[^]*p\.d\.mts[^]*p\.mjs/,
  )
  expect(run(dir, ['compile', '--out', 'lib/p.mjs']).stderr).toContain('output-edited')

  write(dir, { 'mine.ts': 'export const prompt = 1', 'cloned.js': read(dir, 'lib/p.mjs') })
  expect(run(dir, ['compile', '--out', 'mine.ts']).stderr).toContain('no compiled prompt')
  expect(read(dir, 'mine.ts')).toBe('export const prompt = 1')
  compile(dir, '--out', 'cloned.js')
})

it('reports the faults of every scope and branch, and writes nothing', () => {
  const dir = app({
    'prompts/a.md': '{{#if off}}{{nmae}}{{/if}} {{later}}',
    'prompts/b.md': section({ scope: 'other', when: 'off' }, '{{> _gone}}'),
    'prompts/vars.json': { off: false, later: null },
  })
  const { status, stderr } = run(dir, ['compile', '--out', 'p.ts', '--reporter', 'json'])
  expect(JSON.parse(stderr).diagnostics.map(({ code }) => code)).toEqual([
    'unknown-variable',
    'unknown-partial',
  ])
  expect([status, existsSync(join(dir, 'p.ts'))]).toEqual([1, false])
})

it.each([
  [['--out', 'p.ts', '--var', 'key=hunter2'], 'takes no value'],
  [['--out', 'p.ts', '--scope', 'a'], 'every scope'],
  [['--out', 'p.d.ts'], 'ends in .ts'],
  [['--out', 'p.ts', '--max-tokens', '9'], 'cannot hold the tokenizer file'],
])('refuses %j', (args, reason) => {
  const dir = app({ 'prompts/a.md': 'a', 'prompts/dsh-prompt.json': { tokenizer: './tokenizer.json' } })
  const { status, stderr } = run(dir, ['compile', ...args], { env: { COLUMNS: '300' } })
  expect(stderr).toContain(reason)
  expect(stderr).not.toContain('hunter2')
  expect([status > 0, existsSync(join(dir, args[1]))]).toEqual([true, false])
})

it('gives separate registries, and says what a module lacks', () => {
  const dir = app({
    'prompts/a.md': 'A',
    'prompts/dsh-prompt.json': {
      tokenizer: './secret/tokenizer.json',
      variables: { spare: { default: 'x' } },
    },
  })
  compile(dir, '--out', 'p.js')
  expect(read(dir, 'p.js')).not.toContain('secret')
  const { createPrompt } = load(dir, 'p.js')
  const prompt = createPrompt()
  prompt.section({ name: 'b', text: '{{#if spare}}B{{/if}}' })
  expect(() => prompt.render()).toThrow('its value was not compiled')
  expect(prompt.render({ variables: { spare: true } })).toBe('A\n\nB')
  expect(createPrompt().render()).toBe('A')

  write(dir, { 'old.js': read(dir, 'p.js').replace('compiledPrompt(1,', 'compiledPrompt(0,') })
  expect(() => load(dir, 'old.js')).toThrow('Compile it again')
})

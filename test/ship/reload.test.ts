import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { loadPrompts, SystemPrompt } from '@dsh-prompt/compiler'
import { expect, it, onTestFinished, vi } from 'vitest'
import { ENV, project, section, write } from '../helpers.js'
import { app } from './app.js'

const until = check => vi.waitFor(check, { timeout: 30_000, interval: 10 })

it('reloads on save, and keeps the last good folder and all that code registered', async () => {
  const dir = project({ 'a.md': 'One{{#if given}}!{{/if}}' })
  const stop = new AbortController()
  onTestFinished(() => stop.abort())
  const [errors, seen] = [[], []]
  const onError = error => errors.push(error.diagnostics[0].code)
  const prompt = await loadPrompts(dir, { watch: true, signal: stop.signal, onError })
  prompt.variable('user', 'Ada')
  const agent = prompt.scope('agent')
  agent.section({ name: 'z', text: 'From code.' })
  const render = () => agent.render({ variables: { given: false } })
  prompt.on('system-prompt/change', () => seen.push(render()))

  write(dir, { 'a.md': 'Two {{user}}.{{#if given}}!{{/if}}' })
  await until(() => expect(seen.at(-1)).toBe('Two Ada.\n\nFrom code.'))
  for (const [text, code] of [
    [section({ order: 'nowhere' }, 'Three'), 'invalid-frontmatter'],
    ['Three {{#if user}}', 'unclosed-block'],
    ['Three {{usr}}', 'unknown-variable'],
    [section({ name: 'z', scope: 'agent' }, 'Clash'), 'duplicate-name'],
  ]) {
    write(dir, { 'a.md': text })
    await until(() => expect(errors.at(-1)).toBe(code))
    expect(render()).toBe('Two Ada.\n\nFrom code.')
  }
  write(dir, { 'a.md': section({ scope: 'fresh' }, 'Four') })
  await until(() => expect(prompt.scopes).toEqual(['global', 'agent', 'fresh']))
  expect(seen.at(-1)).toBe('From code.')
})

it('lets the process end once the signal aborts', () => {
  const script = `import { loadPrompts } from '@dsh-prompt/compiler'
    const stop = new AbortController()
    const options = { watch: true, signal: stop.signal }
    console.log((await loadPrompts('prompts', options)).render())
    stop.abort('stopped')
    await loadPrompts('prompts', options).catch(console.log)`
  const cwd = app({ 'prompts/a.md': 'A', 'main.js': script })
  const result = spawnSync(process.execPath, ['main.js'], {
    cwd,
    env: ENV,
    encoding: 'utf8',
    timeout: 60_000,
  })
  expect(result).toMatchObject({ status: 0, stdout: 'A\nstopped\n' })
})

it('renders at once under a token budget', async () => {
  const long = section({ priority: 1 }, 'many more words than fit')
  const dir = project({ 'prompts/a.md': 'A', 'prompts/b.md': long })
  const options = { maxTokens: 3, tokenizer: 'claude' }
  expect((await loadPrompts(join(dir, 'prompts'), options)).render()).toBe('A')
  const prompt = new SystemPrompt(options)
  prompt.section({ name: 'b', text: 'many more words than fit' })
  expect(() => prompt.render()).toThrow('5 tokens')
})

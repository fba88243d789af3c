import { execFile } from 'node:child_process'
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, it } from 'vitest'
import { blockText, readCall } from '../../src/providers/call.js'
import { project, ROOT } from '../helpers.js'
import { fakeApi } from './fake-api.js'

it('runs the agent loop in the docs, whose requests only ever grow', async () => {
  const [, code] = /```js\n([^]*?)```/.exec(readFileSync(join(ROOT, 'docs/agent-loop.md'), 'utf8'))
  const dir = project({ 'agent.mjs': code, 'notes.txt': 'Ship on Friday.' })
  mkdirSync(join(dir, 'node_modules/@dsh-prompt'), { recursive: true })
  symlinkSync(ROOT, join(dir, 'node_modules/@dsh-prompt/compiler'), 'junction')
  symlinkSync(join(ROOT, 'node_modules/@anthropic-ai'), join(dir, 'node_modules/@anthropic-ai'), 'junction')

  const call = name => ({ type: 'tool_use', id: name, name: 'read', input: { name } })
  const replies = [call('missing.txt'), call('notes.txt'), { type: 'text', text: 'On Friday.' }]
  const { url, bodies } = await fakeApi(({ length }) => ({
    role: 'assistant',
    content: [replies[length - 1]],
  }))
  const env = { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'test' }
  const output = await promisify(execFile)(process.execPath, ['agent.mjs', 'When?'], { cwd: dir, env })

  expect(output).toEqual({ stdout: 'On Friday.\n', stderr: '' })
  const last = bodies.at(-1)
  const texts = bodies.map(body => readCall(body).blocks.map(blockText))
  expect(texts).toEqual([4, 6, 9].map(length => texts.at(-1).slice(0, length)))
  expect(last.messages.filter(({ role }) => role === 'user').map(({ content }) => content)).toMatchObject([
    'When?',
    expect.stringMatching(/so far: 0$/),
    [{ is_error: true }],
    [{ content: 'Ship on Friday.' }],
    [{ text: expect.stringMatching(/so far: 1$/), cache_control: {} }],
  ])
  expect(JSON.stringify(last).match(/cache_control/g)).toHaveLength(3)
})

import { expect } from 'vitest'
import { project, run } from '../helpers.js'

export const lines = records => [...records].map(record => `${JSON.stringify(record)}\n`).join('')

/** The JSON report on some files, which must give no problem. */
export function report(files, ...flags) {
  const logs = Object.keys(files).filter(name => !name.startsWith('prompts/'))
  const { stdout, stderr } = run(project(files), ['replay', ...logs, '--json', ...flags])
  expect(stderr).toBe('')
  return JSON.parse(stdout)
}

export const RULES = Array.from({ length: 200 }, (_, n) => `Rule ${n} is to be kind and exact.`).join('\n')

/** Step `turn` of one conversation, whose words have `topic` in them. */
export function request(system, turn, topic = 'parcels') {
  const marker = { cache_control: { type: 'ephemeral' } }
  const messages = Array.from({ length: 2 * turn + 1 }, (_, n) => ({
    role: n % 2 ? 'assistant' : 'user',
    content: [{ type: 'text', text: `Message ${n} on ${topic}.`, ...(n === 2 * turn && marker) }],
  }))
  return { model: 'claude-sonnet-4-5', system: [{ type: 'text', text: system, ...marker }], messages }
}

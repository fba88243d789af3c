import { describe, expect, it } from 'vitest'
import { Conversation, SystemPrompt, toRequest } from '@dsh-prompt/compiler'
import { readRequest } from '../../src/providers/captured.js'

const unmarked = (key, value) => (key === 'cache_control' ? undefined : value)
const tool = name => ({ name, parameters: { type: 'object' } })

function start(settings = {}) {
  const prompt = new SystemPrompt({ contextHeader: 'Now:', ...settings })
  prompt.section({ name: 'identity', text: 'You write code.' })
  prompt.section({ name: 'place', text: 'You are in {{cwd}}.' })
  prompt.context({ name: 'git', text: '{{status}}' })
  prompt.tools([tool('read')])
  return { prompt, conversation: new Conversation(prompt, { variables: { cwd: '/repo', status: 'clean' } }) }
}

describe('a conversation', () => {
  it.each([
    ['anthropic', 'claude-opus-5'],
    ['openai', 'gpt-6-sol'],
    ['deepseek', 'deepseek-chat'],
  ])(
    'of 50 steps with %s sends context only when it must, and each request extends the last',
    async (format, model) => {
      const { conversation } = start()
      const sentAt = []
      let messages = []
      let before = []
      for (let index = 0; index < 50; index++) {
        if (index === 25) {
          messages = [{ role: 'user', content: 'A summary.' }]
          conversation.compacted()
        }
        messages.push({ role: 'user', content: `Question ${index}` })
        const status = `${Math.floor(index / 10)} files changed`
        const step = await conversation.step({ variables: { status } })
        if (step.context) {
          sentAt.push(index)
          messages.push({ role: 'user', content: step.context })
        }
        const read = readRequest(toRequest(step.assembly, format, { model, messages }))
        const prefix = read.call.blocks.map(({ role, value }) => JSON.stringify([role, value], unmarked))
        if (index === 25) before.length = read.tools.length + read.system.length
        expect(prefix.slice(0, before.length)).toEqual(before)
        expect(read.messages.map(block => block.text)).toEqual(messages.map(message => message.content))
        expect(read.messages.findLast(block => block.text.startsWith('Now:')).text).toBe(`Now:\n\n${status}`)
        expect([step.systemChanged, step.cacheBreak]).toEqual([index === 0, undefined])
        before = prefix
        messages.push({ role: 'assistant', content: `Answer ${index}` })
      }
      expect(sentAt).toEqual([0, 10, 20, 25, 30, 40])
    },
  )

  it('says once that a context which became empty no longer applies', async () => {
    const { conversation } = start()
    const contexts = []
    for (const status of ['', 'dirty', '', '', 'dirty'])
      contexts.push((await conversation.step({ variables: { status } })).context)
    expect(contexts).toEqual([
      undefined,
      'Now:\n\ndirty',
      expect.stringContaining('no longer applies'),
      undefined,
      'Now:\n\ndirty',
    ])
  })

  it('names the section and variable that broke the cache, for that step only', async () => {
    const { prompt, conversation } = start()
    await conversation.step()
    const moved = { variables: { cwd: '/other' } }
    expect(await conversation.step(moved)).toMatchObject({
      system: 'You write code.\n\nYou are in /other.',
      systemChanged: true,
      cacheBreak: { part: 'system', section: 'place', variable: 'cwd' },
    })
    expect(await conversation.step(moved)).not.toHaveProperty('cacheBreak')
    prompt.section({ name: 'plugin', text: 'Use tabs.' })
    expect((await conversation.step(moved)).cacheBreak).toStrictEqual({ part: 'system', section: 'plugin' })
  })

  it.each([
    ['anthropic', 'tools', 'write'],
    ['deepseek', 'system', 'place'],
  ])('blames the part that %s reads first', async (provider, part, section) => {
    const { prompt, conversation } = start({ provider })
    await conversation.step()
    prompt.tools([tool('write')])
    expect((await conversation.step({ variables: { cwd: '/other' } })).cacheBreak).toMatchObject({
      part,
      section,
    })
  })

  it("sees a listener's change to a tool, but not the caller's change to an earlier step", async () => {
    const { prompt, conversation } = start()
    const first = await conversation.step()
    first.tools[0].description = 'Mine.'
    expect(await conversation.step()).not.toHaveProperty('cacheBreak')
    prompt.on('system-prompt/assemble', (assembly, _, next) => {
      assembly.tools[0].description = 'Edited.'
      return next()
    })
    expect(await conversation.step()).toMatchObject({
      systemChanged: false,
      cacheBreak: { part: 'tools', section: 'read' },
    })
  })

  it('is left as it was by a step that fails or is aborted', async () => {
    const { conversation } = start()
    await conversation.step()
    conversation.compacted()
    await expect(conversation.step({ variables: { cwd: null } })).rejects.toThrow(/cwd/)
    await expect(conversation.step({ signal: AbortSignal.abort() })).rejects.toThrow(/abort/)
    expect(await conversation.step()).toMatchObject({ systemChanged: false, context: 'Now:\n\nclean' })
  })

  it('assembles its own scope', async () => {
    const { prompt } = start()
    const reviewer = prompt.scope('reviewer')
    reviewer.section({ name: 'place', text: 'You review.' })
    for (const conversation of [
      new Conversation(prompt, { scope: 'reviewer' }),
      new Conversation(reviewer),
    ]) {
      expect((await conversation.step({ variables: { status: '' } })).system).toBe(
        'You write code.\n\nYou review.',
      )
    }
  })
})

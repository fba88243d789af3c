// The library's other calls. One value changes on every turn, and the turns go round the scopes.
import { Conversation, renderPrompt, SystemPrompt, toRequest } from '../../dist/index.js'
import { read } from '../read.js'

function open({ sections, tools, values }, options) {
  const prompt = new SystemPrompt(options)
  for (const { scope, ...section } of sections) (scope ? prompt.scope(scope) : prompt).section(section)
  for (const [name, value] of Object.entries(values)) prompt.variable(name, value)
  prompt.tools(tools)
  const { scopes } = prompt
  const requestAt = turn => ({ scope: scopes[turn % scopes.length], variables: { product: `Acme ${turn}` } })
  return { prompt, requestAt }
}

function rendering({ prompt, requestAt }) {
  return async turn => renderPrompt(await prompt.assemble(requestAt(turn)))
}

export const STEPS = {
  '`assemble`, `renderPrompt`': input => rendering(open(input)),

  '`assemble` with 3 listeners'(input) {
    const opened = open(input)
    for (const name of ['one', 'two', 'three']) {
      opened.prompt.on('system-prompt/assemble', async (_assembly, _context, next) => {
        const assembly = await next()
        assembly.sections.push({ name, text: `Added by listener ${name}.` })
        return assembly
      })
    }
    return rendering(opened)
  },

  async '`assemble` with a token budget that drops sections'(input) {
    const sections = input.sections.map((section, index) => ({
      ...section,
      priority: index % 4 ? index % 9 : 10,
    }))
    const shared = input.sections.filter(({ scope }) => !scope)
    const maxTokens = Math.round(JSON.stringify([shared, input.tools]).length / 6)
    const opened = open({ ...input, sections }, { maxTokens })
    if ((await opened.prompt.assemble()).dropped.length === 0) throw new Error('The budget drops nothing.')
    return rendering(opened)
  },

  '`assemble`, `toRequest`'(input) {
    const { prompt, requestAt } = open(input)
    const options = { model: 'claude-sonnet-4-5', messages: [{ role: 'user', content: 'Hello.' }] }
    return async turn => {
      const request = toRequest(await prompt.assemble(requestAt(turn)), 'anthropic', options)
      // Every block is read, as sending the request would.
      for (const { text } of request.system) read(text)
      return request
    }
  },

  '`Conversation.step`'(input) {
    const { prompt, requestAt } = open(input)
    const conversations = prompt.scopes.map(() => new Conversation(prompt))
    return async turn => (await conversations[turn % conversations.length].step(requestAt(turn))).system
  },
}

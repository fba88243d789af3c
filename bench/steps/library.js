// One turn of an agent loop in each library. Each loads only its own, so that its memory is its own.
import { read } from '../read.js'

/** `product` is in every twelfth section. */
const valuesAt = (turn, { values, changing }) => (changing ? { ...values, product: `Acme ${turn}` } : values)
const joined = sections => sections.map(({ text }) => text).join('\n\n')

function registryStep(registry, render, current, input) {
  return async turn => {
    if (input.changing) current.product = valuesAt(turn, input).product
    const assembly = await registry.assemble()
    return input.readsTools ? [read(render(assembly)), assembly.tools] : render(assembly)
  }
}

export const STEPS = {
  async ours(input) {
    const { SystemPrompt, renderPrompt, toRequest } = await import('../../dist/index.js')
    const prompt = new SystemPrompt()
    const current = { ...input.values }
    for (const section of input.sections) prompt.section(section)
    for (const name of Object.keys(current)) prompt.variable(name, () => current[name])
    prompt.tools(input.tools)
    if (!input.toRequest) return registryStep(prompt, renderPrompt, current, input)
    // Every block is read, as sending the request would.
    const blocksOf = assembly => toRequest(assembly, 'anthropic').system.map(({ text }) => read(text))
    const step = registryStep(prompt, blocksOf, current, input)
    return Object.assign(step, { toOutput: blocks => blocks.join('') })
  },

  async harness(input) {
    const { renderPrompt } = await import('@deepseek-ai/dsh-system-prompt')
    const { harnessRegistry } = await import('../alternatives/registry.js')
    const current = { ...input.values }
    const registry = await harnessRegistry(input.sections, current)
    registry.tools(() => ({ schemas: input.tools }))
    return registryStep(registry, renderPrompt, current, input)
  },

  async dotprompt(input) {
    const { Dotprompt } = await import('dotprompt')
    const render = await new Dotprompt().compile(joined(input.sections))
    return async turn => (await render({ input: valuesAt(turn, input) })).messages[0].content[0].text
  },

  async langchain(input) {
    const { PromptTemplate } = await import('@langchain/core/prompts')
    // Its default format: single braces for a variable, doubled ones for themselves.
    const source = joined(input.sections).replace(
      /\{(\{\w+\})\}|[{}]/g,
      (brace, name) => name ?? brace + brace,
    )
    const template = PromptTemplate.fromTemplate(source)
    return turn => template.format(valuesAt(turn, input))
  },
}

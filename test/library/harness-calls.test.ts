import { expect, test } from 'vitest'
import {
  joinContextSections,
  renderContextSections,
  renderContextSnapshot,
  SystemPrompt,
} from '@dsh-prompt/compiler'

test.each(['system-prompt/assemble', 'system-prompt/change'])(
  'prepend puts a %s listener first',
  async event => {
    const prompt = new SystemPrompt()
    const heard = []
    for (const [name, prepend] of [
      ['a', false],
      ['b', true],
      ['c', false],
      ['d', true],
    ])
      prompt.on(event, (_, __, next) => (heard.push(name), next?.()), { prepend })
    prompt.section({ name: 'x', text: 'X' })
    await prompt.assemble()
    expect(heard).toEqual(['d', 'b', 'a', 'c'])
    expect(() => prompt.on(event, () => {}, { prepnd: true })).toThrow('Did you mean "prepend"?')
  },
)

test.each([undefined, 'Now:', ''])(
  'contexts join to the snapshot under the header %j',
  async contextHeader => {
    const prompt = new SystemPrompt({ contextHeader })
    prompt.context({ name: 'late', order: prompt.getContextOrder('knowledge'), text: 'Late.' })
    prompt.context({ name: 'policy', order: prompt.getContextOrder('SANDBOX_POLICY'), text: 'In {{mode}}.' })
    prompt.context({ name: 'empty', text: '' })
    const assembly = await prompt.assemble({ variables: { mode: 'plan' } })
    const sections = renderContextSections(assembly)
    expect(sections).toMatchObject([
      { name: 'policy', text: 'In plan.' },
      { name: 'late', text: 'Late.' },
    ])
    expect(joinContextSections(sections)).toBe(renderContextSnapshot(assembly))
    expect(joinContextSections([])).toBe('')
  },
)

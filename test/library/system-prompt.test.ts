import { describe, expect, it, vi } from 'vitest'
import { z } from 'zod'
import {
  Conversation,
  toRequest,
  renderContextSnapshot,
  renderPrompt,
  SystemPrompt,
  TOOL_ORDER_REST,
} from '@dsh-prompt/compiler'
import { codesOf, diagnosticsOf } from '../core/failure.js'

const tool = (name, description = name) => ({ name, description, parameters: { type: 'object' } })
const textOf = async (layer, context) => renderPrompt(await layer.assemble(context))
const toolsOf = async (layer, context) => (await layer.assemble(context)).tools.map(({ name }) => name)

function promptWith(sections, options) {
  const prompt = new SystemPrompt(options)
  for (const section of sections) prompt.section({ text: section.name, ...section })
  return prompt
}

describe('registration', () => {
  const ADD = {
    section: layer => layer.section({ name: 's', text: 'x' }),
    context: layer => layer.context({ name: 'c', text: 'x' }),
    variable: layer => layer.variable('v', 'x'),
    'tool array': layer => layer.tools([tool('t')]),
    'tool provider': layer => layer.tools(() => [tool('t')]),
    suppressor: layer => layer.suppressRuntimeContext(),
  }

  describe.each(Object.entries(ADD))('of a %s', (_, add) => {
    const start = () => promptWith([{ name: 'base', kind: 'context' }])
    const state = async prompt => JSON.stringify(await prompt.scope('a').assemble())

    it('is announced to every scope, and undone once by its disposer', async () => {
      const prompt = start()
      const before = await state(prompt)
      const heard = vi.fn()
      prompt.scope('other').on('system-prompt/change', heard)
      const dispose = add(prompt.scope('a'))
      const after = await state(prompt)
      expect(after).not.toBe(before)
      dispose()
      expect(await state(prompt)).toBe(before)
      add(prompt.scope('a'))
      dispose()
      expect(await state(prompt)).toBe(after)
      expect(heard).toHaveBeenCalledTimes(3)
    })

    it('is rolled back when a change listener throws', async () => {
      const prompt = start()
      const before = await state(prompt)
      prompt.on('system-prompt/change', () => {
        throw new Error('no')
      })
      expect(() => add(prompt)).toThrow('no')
      expect(await state(prompt)).toBe(before)
    })
  })

  it.each([
    ['a repeated section', p => [ADD.section(p), ADD.section(p)], 'duplicate-name'],
    ['a repeated variable', p => [ADD.variable(p), ADD.variable(p)], 'duplicate-name'],
    ['a repeated tool', p => p.tools([tool('t'), tool('t')]), 'duplicate-name'],
    ['a bad variable name', p => p.variable('Bad', 'x'), 'invalid-variable-name'],
    ['a bad lifetime', p => p.variable('v', 'x', { changes: 'daily' }), 'invalid-lifetime'],
    [
      'a bad declared lifetime',
      () => new SystemPrompt({ variables: { v: { changes: 'x' } } }),
      'invalid-lifetime',
    ],
    ['an infinite order', p => p.section({ name: 's', text: '', order: Infinity }), 'invalid-order'],
    ['an unknown band', p => p.getSectionOrder('tool'), 'invalid-order'],
    ['a flag given as text', p => p.section({ name: 's', text: '', complete: 'false' }), 'invalid-section'],
    ['a complete context', p => p.context({ name: 's', text: '', complete: true }), 'invalid-section'],
    ['an empty condition', p => p.section({ name: 's', text: '', when: {} }), 'invalid-condition'],
    ['a scope that is a path', p => p.scope('../x'), 'invalid-scope'],
    ['an unknown event', p => p.on('change', () => {}), 'unknown-event'],
    ['a tool named as the rest', p => p.tools([tool(TOOL_ORDER_REST)]), 'invalid-tool'],
    ['one tool in place of a list', p => p.tools(tool('t')), 'invalid-tool'],
    ['a Zod schema as parameters', p => p.tools([{ name: 't', parameters: z.object({}) }]), 'invalid-tool'],
    ['an order without the rest', () => new SystemPrompt({ toolOrder: ['a'] }), 'invalid-tool-order'],
    [
      'the rest twice',
      () => new SystemPrompt({ toolOrder: [TOOL_ORDER_REST, TOOL_ORDER_REST] }),
      'invalid-tool-order',
    ],
    ['a budget that is no number', () => new SystemPrompt({ maxTokens: NaN }), 'invalid-settings'],
    ['an unknown scope', p => p.assemble({ scope: 'nobody' }), 'unknown-scope'],
    ['a scope in place of a context', p => p.assemble('global'), 'unknown-option'],
    ['"vars" for "variables"', p => p.assemble({ vars: { a: 1 } }), 'unknown-option'],
    ['a step with a scope alone', p => new Conversation(p).step('global'), 'unknown-option'],
    ['async text', p => p.section({ name: 's', text: async () => '' }) && p.assemble(), 'invalid-section'],
    ['async tools', p => p.tools(async () => []) && p.assemble(), 'invalid-tool'],
    [
      'a listener without a result',
      p => p.on('system-prompt/assemble', () => {}) && p.assemble(),
      'invalid-assembly',
    ],
    [
      'half an assembly',
      p => p.on('system-prompt/assemble', () => ({ sections: [] })) && p.assemble(),
      'invalid-assembly',
    ],
  ])('refuses %s', async (_, act, code) => {
    expect(await codesOf(() => act(new SystemPrompt()))).toEqual([code])
  })

  it('disposes of all that a scope handle and its children made, and nothing else', async () => {
    const prompt = promptWith([{ name: 'kept', scope: 'a' }])
    const handle = prompt.scope('a')
    ADD.section(handle)
    ADD.section(handle.scope('b'))
    handle.on('system-prompt/assemble', assembly => ({ ...assembly, sections: [] }))
    handle.dispose()
    expect(prompt.scopes).toEqual(['global', 'a', 'a/b'])
    expect(await textOf(prompt, { scope: 'a/b' })).toBe('kept')
  })
})

describe('sections', () => {
  it('sorts by order and then by code unit, and leaves out what is empty', async () => {
    const sections = [
      { name: 'z', order: 'identity' },
      { name: 'a' },
      { name: 'B' },
      { name: 'c', text: () => undefined },
    ]
    expect(await textOf(promptWith(sections))).toBe('z\n\nB\n\na')
  })

  it('lets a shadow inherit only the order, and never calls what it hides', async () => {
    const hidden = vi.fn()
    const prompt = promptWith([{ name: 'a', order: 9, complete: true, text: hidden }, { name: 'b' }])
    prompt.scope('x').section({ name: 'a', text: 'near' })
    expect(await textOf(prompt.scope('x/y'))).toBe('b\n\nnear')
    expect(hidden).not.toHaveBeenCalled()
  })

  it('treats a section that is off as absent', async () => {
    const prompt = promptWith([{ name: 'a' }, { name: 'a', scope: 'x', text: 'near', when: 'flag' }])
    const under = flag => textOf(prompt, { scope: 'x', variables: { flag } })
    for (const off of [null, '', false, 0, 'No', 'OFF', 'None', 'null', 'undefined', '0.0', '-0', NaN])
      expect(await under(off)).toBe('a')
    for (const on of [true, 1, 'yes', 'anything', '0.1', 'nothing']) expect(await under(on)).toBe('near')
    expect(await codesOf(() => prompt.assemble({ scope: 'x' }))).toEqual(['unknown-variable'])
  })

  it('matches listed values in when and unless', async () => {
    const prompt = promptWith([
      { name: 'live', when: { env: ['prod', 2] } },
      { name: 'test', unless: { env: 'prod' } },
    ])
    const texts = await Promise.all(['prod', 2, 'dev'].map(env => textOf(prompt, { variables: { env } })))
    expect(texts).toEqual(['live', 'live\n\ntest', 'test'])
  })

  it("matches another language's True, and no other word in another case", async () => {
    const prompt = promptWith([
      { name: 'a', when: { flag: true } },
      { name: 'b', when: { flag: 'prod' } },
    ])
    const texts = await Promise.all(
      ['True', 'TRUE', 'Prod'].map(flag => textOf(prompt, { variables: { flag } })),
    )
    expect(texts).toEqual(['a', 'a', ''])
  })

  it('restores the complete section after listeners, and keeps tools and context', async () => {
    const prompt = promptWith([
      { name: 'a' },
      { name: 'whole', complete: true },
      { name: 'c', kind: 'context' },
    ])
    prompt.tools([tool('t')])
    prompt.on('system-prompt/assemble', (assembly, _, next) => {
      for (const section of assembly.sections) section.text = 'edited'
      return next()
    })
    const assembly = await prompt.assemble()
    expect(assembly).toMatchObject({
      sections: [{ text: 'whole' }],
      contexts: [{ text: 'c' }],
      tools: [tool('t')],
    })
    prompt.section({ name: 'second', text: '', complete: true })
    expect(await codesOf(() => prompt.assemble())).toEqual(['multiple-complete'])
  })

  it('brings context back only when every suppressor is gone', async () => {
    const text = vi.fn(() => 'b')
    const prompt = promptWith(
      [
        { name: 'b', kind: 'context', text },
        { name: 'a', kind: 'context' },
      ],
      { contextHeader: 'Now:' },
    )
    for (const dispose of [prompt.suppressRuntimeContext(), prompt.suppressRuntimeContext()]) {
      expect(renderContextSnapshot(await prompt.assemble())).toBe('')
      dispose()
    }
    expect(text).not.toHaveBeenCalled()
    expect(renderContextSnapshot(await prompt.assemble())).toBe('Now:\n\na\n\nb')
  })
})

describe('variables', () => {
  it('runs async providers side by side, once each, and not when shadowed or given', async () => {
    const prompt = promptWith([
      { name: 's', text: ({ variables, user }) => `{{a}}{{c}}{{d}} ${variables.b} ${user}` },
    ])
    let release
    const never = vi.fn()
    const first = vi.fn(() => new Promise(resolve => (release = resolve)))
    prompt.variable('a', first)
    prompt.variable('b', async () => (release('A'), 'B'))
    prompt.variable('c', never)
    prompt.variable('d', never)
    prompt.scope('x').variable('c', 3)
    expect(await textOf(prompt, { scope: 'x', variables: { d: false }, user: 'u' })).toBe('A3false B u')
    expect([first.mock.calls.length, never.mock.calls.length]).toEqual([1, 0])
  })

  it('reports every reference that cannot be filled, only on rendering and without a value', async () => {
    const prompt = promptWith([{ name: 's', text: '{{a}} {{b}} {{nmae}}' }])
    prompt.variable('a', () => undefined)
    const assembly = await prompt.assemble({ variables: { b: ['hunter2'], name: 'hunter2' } })
    const found = await diagnosticsOf(() => renderPrompt(assembly))
    expect(found.map(({ code }) => code)).toEqual(['missing-value', 'invalid-value', 'unknown-variable'])
    expect(found[2].message).toContain('Did you mean "name"')
    expect(JSON.stringify(found)).not.toContain('hunter2')
  })

  it('rejects on abort, before or during the work, and passes on what a provider throws', async () => {
    const prompt = new SystemPrompt()
    const controller = new AbortController()
    prompt.variable('slow', () => new Promise(() => {}))
    const waiting = prompt.assemble({ signal: controller.signal })
    controller.abort(new Error('stop'))
    await expect(waiting).rejects.toThrow('stop')
    await expect(prompt.assemble({ signal: controller.signal })).rejects.toThrow('stop')
    prompt.variable('broken', () => JSON.parse('{'))
    await expect(prompt.assemble()).rejects.toThrow(SyntaxError)
  })
})

describe('tools', () => {
  it("keeps a tool to the scope that it names, and takes any provider's name for its schema", async () => {
    const prompt = new SystemPrompt()
    const schema = { type: 'object', properties: { a: {} } }
    prompt.tools([
      { name: 'a', input_schema: schema },
      { name: 'b', inputSchema: schema, scope: 'x' },
    ])
    prompt.tools(() => [{ ...tool('c'), scope: 'x' }])
    expect((await prompt.assemble()).tools).toEqual([{ name: 'a', parameters: schema }])
    expect(await toolsOf(prompt, { scope: 'x' })).toEqual(['a', 'b', 'c'])
  })

  it('runs a provider that another has just registered only from the next assembly on', async () => {
    const prompt = new SystemPrompt()
    const provide = vi.fn(() => void prompt.tools(provide))
    prompt.tools(provide)
    await prompt.assemble()
    expect(provide).toHaveBeenCalledTimes(1)
  })

  it('follows toolOrder, and tells a hidden tool from a typo', async () => {
    const prompt = new SystemPrompt({ toolOrder: ['z', TOOL_ORDER_REST, 'a', 'gone'] })
    prompt.tools(['a', 'c', 'z', 'B'].map(name => tool(name)))
    expect(await codesOf(() => prompt.assemble())).toEqual(['unknown-tool'])
    prompt.tools(() => ({ schemas: [], knownNames: ['gone'] }))
    expect(await toolsOf(prompt)).toEqual(['z', 'B', 'c', 'a'])
  })

  it('shadows and narrows by scope, and takes guidance away with its tool', async () => {
    const scopes = { x: { onlyTools: ['a', 'b'] }, 'x/y': { onlyTools: ['a', 'b', 'c'], hideTools: ['b'] } }
    const prompt = promptWith([{ name: 'use b', requires: 'b' }], { scopes })
    prompt.tools([tool('a'), tool('b'), tool('c')])
    prompt.scope('x').tools([tool('a', 'near')])
    expect((await prompt.assemble({ scope: 'x/y' })).tools).toEqual([tool('a', 'near')])
    expect([await textOf(prompt, { scope: 'x' }), await textOf(prompt, { scope: 'x/y' })]).toEqual([
      'use b',
      '',
    ])
  })
})

describe('assemblies', () => {
  it('runs listeners of the chain in registration order, until one skips next', async () => {
    const prompt = new SystemPrompt()
    const listen = (scope, text, goOn = true) =>
      prompt.scope(scope).on('system-prompt/assemble', (assembly, _, next) => {
        const replacement = { ...assembly, sections: [...assembly.sections, { name: text, text }] }
        return goOn ? next(replacement) : replacement
      })
    listen('a', '1')
    listen('other', 'no')
    listen('global', '2', false)
    listen('a', 'no')
    expect(await textOf(prompt.scope('a/b'))).toBe('1\n\n2')
  })

  it('lets nothing done to one assembly, or to a registered schema, reach the next', async () => {
    const prompt = promptWith([{ name: 's', text: '{{v}}' }])
    const schema = tool('t')
    prompt.tools([schema])
    prompt.variable('v', 'one')
    const first = await prompt.assemble()
    const before = JSON.stringify(first)
    expect(renderPrompt(first)).toBe('one')
    schema.parameters.type = first.tools[0].parameters.type = 'array'
    first.sections[0].text += '!'
    first.variables.v = 'two'
    first.dropped.push('s')
    expect(renderPrompt(first)).toBe('two!')
    expect(JSON.stringify(await prompt.assemble())).toBe(before)
    expect(await textOf(prompt)).toBe('one')
  })

  it('shares nothing with the registry that a walk over an assembly could change', async () => {
    const prompt = promptWith([{ name: 's', text: 'Acme {{#each list}}{{this}}{{/each}}' }], {
      variables: { list: { default: ['Acme'] } },
    })
    const redact = holder => {
      for (const [key, value] of Object.entries(holder ?? {}))
        if (typeof value === 'object') redact(value)
        else if (typeof value === 'string') holder[key] = value.replaceAll('Acme', '***')
    }
    const assembly = await prompt.assemble()
    redact(assembly)
    expect([renderPrompt(assembly), await textOf(prompt)]).toEqual(['*** ***', 'Acme Acme'])
  })

  it('gives the same request after any copy', async () => {
    const prompt = promptWith(
      [
        { name: 'a' },
        { name: 'b', text: '{{user}}' },
        { name: 'c', text: '{{now}}' },
        { name: 'd', kind: 'context' },
      ],
      { contextHeader: 'Now:', model: 'claude-opus-5', variables: { now: { changes: 'turn' } } },
    )
    prompt.tools([tool('t')])
    const context = { variables: { user: 'Ada', now: '14:02' } }
    for (const assembly of [
      await prompt.assemble(context),
      (await new Conversation(prompt).step(context)).assembly,
    ]) {
      const request = toRequest(assembly, 'anthropic')
      expect(request.system.map(block => 'cache_control' in block)).toEqual([true, true, false])
      expect(toRequest(structuredClone(assembly), 'anthropic')).toEqual(request)
      expect(toRequest(JSON.parse(JSON.stringify(assembly)), 'anthropic')).toEqual(request)
    }
  })

  it('drops the lowest priority first and the later among equals, to meet a budget', async () => {
    const sections = [
      { name: 'a', priority: 5 },
      { name: 'b', priority: 1 },
      { name: 'c', priority: 5 },
      { name: 'dd' },
    ]
    const under = maxBytes => promptWith(sections, { maxBytes }).assemble()
    expect((await under(11)).dropped).toEqual([])
    expect((await under(10)).dropped).toEqual(['b'])
    expect((await under(5)).dropped).toEqual(['b', 'c'])
    expect(renderPrompt(await under(5))).toBe('a\n\ndd')
    expect(await codesOf(() => under(1))).toEqual(['budget-exceeded'])
  })

  it('never drops a complete section, nor brings back what a dropped shadow hid', async () => {
    const whole = promptWith([{ name: 'long', complete: true, priority: 1 }], { maxBytes: 2 })
    expect(await codesOf(() => whole.assemble())).toEqual(['budget-exceeded'])
    const shadowed = promptWith([{ name: 'a' }, { name: 'a', scope: 'x', text: 'long', priority: 1 }], {
      maxBytes: 2,
    })
    expect(await textOf(shadowed, { scope: 'x' })).toBe('')
  })
})

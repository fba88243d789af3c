import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import SystemPrompt, { renderContextSections } from '@deepseek-ai/dsh-system-prompt'
import { describe, expect, test } from 'vitest'
import plugin from '@dsh-prompt/compiler/harness'
import { project, ROOT, section, write } from '../helpers.js'
import { harness, mount, WAIT } from './helpers.js'
import { LaterSystemPrompt, Tools } from './stand-ins.js'

const tool = name => ({
  name,
  description: `It can ${name}.`,
  parameters: { type: 'object' },
  output: { schema: { type: 'string' }, render: () => [] },
  execute: async () => 'Done.',
})

async function withTools(Registry = SystemPrompt, config = {}) {
  const base = await harness(config, Registry)
  await base.ctx.plugin(Tools)
  const tools = base.ctx.get('tools')
  for (const name of ['read', 'write']) tools.register(tool(name))
  const { signal } = new AbortController()
  return {
    ...base,
    tools,
    names: scope => tools.schemas(scope).map(({ name }) => name),
    runs: async (name, agent) =>
      !(await tools.execute({ callId: 'c', name, arguments: {}, agent, signal })).isError,
  }
}

const reviewer = options => ({
  'a.md': '{{#each @tools as |each|}}{{each.name}} {{/each}}',
  'dsh-prompt.json': { scopes: { r: options } },
})

describe.each([
  ['0.1.5', SystemPrompt],
  ['a stand-in for 0.2.3', LaterSystemPrompt],
])('on %s', (_, Registry) => {
  test('blocks, loops, fields, partials, types, tool references and layers render', async () => {
    const { ctx, host, state, text } = await withTools(Registry)
    const dir = project({
      'base/_sign.md': 'By {{team.name}}.',
      'base/one.md': 'Replaced.',
      'base/vars.json': { team: { name: 'us' } },
      'top/one.md': [
        '{{#if a and tool:write}}Use {{tool:write}}.{{else if tool:absent}}Never.{{else}}Look.{{/if}}',
        '{{#each b as |skill|}}',
        '{{@number}}. {{skill.name}}',
        '{{/each}}',
        '{{#each @tools where this.name == "read"}}{{this.description}}{{/each}} {{> _sign}}',
      ].join('\n'),
      'top/git.md': section({ kind: 'context' }, '{{#if a}}Writing.{{/if}}'),
      'top/dsh-prompt.json': {
        variables: { a: { type: 'boolean', default: false }, b: { type: 'array', sortBy: 'name' } },
      },
    })
    await ctx.plugin(plugin, { path: [join(dir, 'base'), join(dir, 'top')], watch: false })
    state.values = { a: 'yes', b: '[{ "name": "z" }, { "name": "y" }]' }
    expect(await text()).toBe('Use write.\n1. y\n2. z\nIt can read. By us.')
    expect(renderContextSections(await host.assemble())).toEqual([{ name: 'git', text: 'Writing.' }])
    state.values = { b: '[]' }
    expect(await text()).toBe('Look.\nIt can read. By us.')
    expect(renderContextSections(await host.assemble())).toEqual([])
    state.values = { a: 'perhaps', b: '[]' }
    await expect(text()).rejects.toThrow('"a" must be true or false')
  })

  test('what goes off, is shadowed or yields to a complete section is withdrawn, and comes back', async () => {
    const { state, text, agent } = await withTools(Registry, { personaPrefix: 'Host.' })
    const { ctx, key } = await agent()
    await mount(ctx, {
      'p.md': section({ name: 'deployment:persona-prefix', order: 5, when: 'a' }, 'Ours.'),
      'all.md': section({ complete: true, when: 'b' }, 'All.'),
      'read.md': section({ requires: 'read', order: 'tools' }, 'Read.'),
    })
    const seen = []
    for (state.values of [{}, { a: '1' }, { b: '1' }, {}]) seen.push(await text(key))
    expect(seen).toEqual(['Host.\n\nRead.', 'Ours.\n\nRead.', 'All.', 'Host.\n\nRead.'])
  })

  test('onlyTools holds for the agent and its children, for later tools too, until it is disposed', async () => {
    const { tools, names, runs, text, agent } = await withTools(Registry)
    const { ctx, key } = await agent()
    const child = await agent(key)
    const { fiber } = await mount(ctx, reviewer({ onlyTools: ['read'] }), { scope: 'r' })
    tools.register(tool('late'))
    expect([names(key), names(child.key), names()]).toEqual([['read'], ['read'], ['read', 'write', 'late']])
    expect(await text(key)).toBe('read')
    const removeOwn = ctx.get('tools').register(tool('own'))
    expect([await runs('read', key), await runs('write', key), await runs('own', key)]).toEqual([
      true,
      false,
      false,
    ])
    removeOwn()
    await fiber.dispose()
    expect([names(key), await runs('write', key)]).toEqual([['read', 'write', 'late'], true])
  })
})

describe('restrictions', () => {
  test('a save changes them', async () => {
    const { names, agent } = await withTools()
    const { ctx, key } = await agent()
    const { path } = await mount(ctx, reviewer({ hideTools: ['write'] }), { scope: 'r', watch: true })
    expect(names(key)).toEqual(['read'])
    write(path, reviewer({ hideTools: ['read'] }))
    await expect.poll(() => names(key), WAIT).toEqual(['write'])
    write(path, reviewer({ onlyTools: [] }))
    await expect.poll(() => names(key), WAIT).toEqual([])
  })

  test('one that cannot be enforced fails the mount, and leaves nothing', async () => {
    const { ctx, names, text, agent } = await withTools()
    const scoped = await agent()
    const tryOn = (where, options) => mount(where, reviewer(options), { scope: 'r' })
    await expect(tryOn(ctx, { hideTools: ['write'] })).rejects.toThrow(
      /json:\d+:\d+ not-mounted: .* only for an agent/,
    )
    await expect(tryOn(scoped.ctx, { hideTools: ['wirte'] })).rejects.toThrow('Did you mean "write"?')
    scoped.ctx.get('tools').register(tool('own'))
    await expect(tryOn(scoped.ctx, { onlyTools: ['read'] })).rejects.toThrow(
      '"own" is registered in this very scope',
    )
    expect([names(scoped.key), await text(scoped.key)]).toEqual([['read', 'write', 'own'], ''])
    const bare = await (await harness()).agent()
    await expect(tryOn(bare.ctx, { onlyTools: [] })).rejects.toThrow('no tools service')
  })
})

test('the package ships a patch that names its own entry, and one range for every check of Harness', () => {
  const { name, dsh, files, engines, peerDependencies } = JSON.parse(
    readFileSync(join(ROOT, 'package.json'), 'utf8'),
  )
  expect(files.map(file => `./${file}`)).toContain(dsh.bundle.patch)
  expect(readFileSync(join(ROOT, dsh.bundle.patch), 'utf8')).toContain(`name: '${name}/harness'`)
  for (const peer of ['scope', 'system-prompt'])
    expect(peerDependencies[`@deepseek-ai/dsh-${peer}`]).toBe(engines.dsh)
})

import { execFileSync } from 'node:child_process'
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { renderContextSections, renderPrompt } from '@deepseek-ai/dsh-system-prompt'
import * as fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import plugin from '@dsh-prompt/compiler/harness'
import * as ours from '@dsh-prompt/compiler'
import { project, ROOT, section, write } from '../helpers.js'
import { harness, mount, WAIT } from './helpers.js'

describe('mounting', () => {
  test('sections, contexts and variables go in, Harness values win, and dispose takes all out', async () => {
    const { ctx, host, state, text } = await harness()
    const before = await host.assemble()
    const { fiber } = await mount(ctx, {
      'one.md': '{{product}} {{a}} {{b}} {{late}}',
      'git.md': section({ kind: 'context' }, 'On {{a}}.'),
      'vars.json': { product: 'Ours', a: 'default', b: 'default', unused: 'private' },
    })
    state.values.a = 'host'
    const removeLate = host.variable('late', () => 'later')
    expect(await text()).toBe('Ours host default later')
    expect(renderContextSections(await host.assemble())).toEqual([{ name: 'git', text: 'On host.' }])
    expect((await host.assemble()).variables).not.toHaveProperty('unused')
    state.values = {}
    removeLate()
    await fiber.dispose()
    expect(await host.assemble()).toEqual(before)
  })

  test('literal braces survive, beside references and in a complete section', async () => {
    const { ctx, state, text } = await harness()
    state.values.a = '{{b}}'
    await mount(ctx, {
      '1.md': section({ interpolate: false }, '{{a}} {{{ x }}} {{'),
      '2.md': '{{#raw}}{{/raw}}{{#raw}}{{{/raw}}{{a}}} {{#raw}}{{ y }}{{/raw}} {{ open',
    })
    expect(await text()).toBe('{{a}} {{{ x }}} {{\n\n{{{b}}} {{ y }} {{ open')
    await mount(ctx, { 'all.md': section({ complete: true, interpolate: false }, '{{ z }}') })
    expect(await text()).toBe('{{ z }}')
  })

  test("bands take Harness's orders, numbers stay, and the folder's own order holds", async () => {
    const { ctx, host, text } = await harness({ personaPrefix: 'prefix' })
    for (const order of [-999, 499, 501, 1001, 1100, 5001, 10199])
      host.section({ name: `h${order}`, order, text: `${order}` })
    const bands = ['identity', 'persona', 'instructions', 'tools', 'knowledge', 'task']
    await mount(ctx, {
      ...Object.fromEntries(bands.map(order => [`${order}.md`, section({ order }, order)])),
      'ten.md': section({ order: 10 }, 'ten'),
      'after-tools.md': section({ order: 150 }, 'after-tools'),
    })
    expect((await text()).replaceAll('\n\n', ' ')).toBe(
      'identity -999 prefix persona ten 499 instructions 501 tools after-tools 1001 1100 knowledge 5001 10199 task',
    )
  })

  test("a scope with context off suppresses Harness's too, and settings without effect are named", async () => {
    const { ctx, host, log } = await harness()
    host.context({ name: 'policy', order: 1, text: 'Policy.' })
    const scopes = { quiet: { context: false, maxTokens: 9 } }
    await mount(ctx, { 'a.md': 'A', 'dsh-prompt.json': { scopes } }, { scope: 'quiet' })
    expect((await host.assemble()).contexts).toEqual([])
    expect(log()).toContain('no effect there: maxTokens.')
  })

  test.each([
    [{ 'a.md': '{{ x }}' }, {}, /a\.md:1:1 malformed-reference/],
    [{ 'a.md': section({ name: 'deployment:persona-prefix' }, 'A') }, {}, /a\.md:2:7 duplicate-name/],
    [
      { 'a.md': section({ complete: true }, 'A'), 'b.md': section({ complete: true }, 'B') },
      {},
      /multiple-complete/,
    ],
    [{ 'a.md': 'A' }, { scope: 'nope' }, /unknown-scope/],
    [{ 'a.md': 'A' }, { wacth: true }, /Did you mean "watch"/],
    [{}, { watch: true }, /empty-folder/],
  ])('a broken start is refused and leaves nothing: %j %j', async (files, config, message) => {
    const { ctx, host } = await harness()
    const before = await host.assemble()
    await expect(mount(ctx, files, config)).rejects.toThrow(message)
    expect(await host.assemble()).toEqual(before)
  })

  test('the built entry point loads by its package name, and lets the process end after dispose', () => {
    const script = `
      import { Context } from '@deepseek-ai/cordis'
      import SystemPrompt, { renderPrompt } from '@deepseek-ai/dsh-system-prompt'
      import * as plugin from '@dsh-prompt/compiler/harness'
      const ctx = new Context()
      await ctx.plugin(SystemPrompt, { includeHarnessIdentity: false })
      const fiber = ctx.plugin(plugin, { path: process.argv[1] })
      await fiber
      console.log(renderPrompt(await ctx.systemPrompt.assemble()))
      await fiber.dispose()`
    const args = ['--input-type=module', '-e', script, project({ 'a.md': 'Hello.' })]
    expect(execFileSync(process.execPath, args, { cwd: ROOT, encoding: 'utf8', ...WAIT })).toBe('Hello.\n')
  })
})

describe('conditions', () => {
  test('they see the variables and tools that other listeners leave', async () => {
    const { ctx, state, text } = await harness()
    ctx.on('system-prompt/assemble', async (_, __, next) => {
      const assembly = await next()
      const tools = assembly.tools.filter(tool => tool.name !== 'write')
      return { ...assembly, tools, variables: { ...assembly.variables, model: 'big' } }
    })
    await mount(ctx, {
      'big.md': section({ when: '{model: big}' }, 'Big.'),
      'read.md': section({ requires: 'read' }, 'Read.'),
      'write.md': section({ requires: 'write' }, 'Write.'),
    })
    expect(await text()).toBe('Big.')
    state.tools = ['read', 'write']
    expect(await text()).toBe('Big.\n\nRead.')
  })

  test('one on a variable that nobody has fails the assembly at its place', async () => {
    const { ctx, text } = await harness()
    await mount(ctx, { 'a.md': section({ when: 'nobody' }, 'A') })
    await expect(text()).rejects.toThrow(/a\.md:2:7 unknown-variable/)
  })

  test('random folders give what the library gives, mounted globally, for an agent, or both', async () => {
    const maybe = (...values) => fc.constantFrom(undefined, ...values)
    const keys = fc.record({
      name: fc.constantFrom('x', 'x y', 'z'),
      scope: fc.constantFrom('global', 'r', 'r/s'),
      kind: maybe(undefined, 'context'),
      order: maybe(-500, 0, 70, 150, 2000, 'identity', 'tools', 'task'),
      when: maybe('a', 'b'),
      unless: maybe(undefined, 'b'),
      requires: maybe(undefined, 'read'),
      complete: maybe(...Array(8), true),
    })
    const folders = fc.uniqueArray(keys, {
      minLength: 1,
      maxLength: 9,
      selector: each => [each.name, each.scope, each.kind].join(),
    })
    const textsOf = items => items.map(({ text }) => text)
    const agrees = async (all, where) => {
      const files = { 'dsh-prompt.json': { scopes: { 'r/s': {} } } }
      const whole = all.find(each => each.complete && !each.kind)
      all.forEach((each, index) => {
        const set = Object.entries({ ...each, complete: each === whole }).filter(
          ([, value]) => value !== undefined,
        )
        files[`${index}.md`] = section(
          Object.fromEntries(set),
          index % 2 ? `Text ${index}` : `{{#if a}}A{{/if}}${index}`,
        )
      })
      const { ctx, host, state, agent } = await harness()
      const scoped = await agent()
      if (where === 'both') await mount(ctx, files)
      const { path } = await mount(where === 'global' ? ctx : scoped.ctx, files, { scope: 'r/s' })
      const prompt = await ours.loadPrompts(path)
      prompt.tools(() => ({
        schemas: state.tools.map(name => ({ name, parameters: {} })),
        knownNames: ['read'],
      }))
      for (let bits = 0; bits < 8; bits++) {
        Object.assign(state, {
          values: { a: `${bits & 1}`, b: `${bits & 2}` },
          tools: bits & 4 ? ['read'] : [],
        })
        const wanted = await prompt.assemble({ scope: 'r/s', variables: state.values })
        const got = await host.assemble({ scope: scoped.key })
        expect(renderPrompt(got)).toBe(ours.renderPrompt(wanted))
        expect(textsOf(renderContextSections(got))).toEqual(textsOf(ours.renderContextSections(wanted)))
      }
    }
    await fc.assert(fc.property(folders, fc.constantFrom('global', 'agent', 'both'), agrees), {
      seed: 6,
      numRuns: 200,
    })
  }, 60_000)
})

describe("Harness's scopes", () => {
  test("an agent's folder shadows Harness's section only while it is on, and only for that agent", async () => {
    const { state, text, agent } = await harness({ personaPrefix: 'Host.' })
    const { key, ctx, dispose } = await agent()
    await mount(ctx, { 'p.md': section({ name: 'deployment:persona-prefix', when: 'a' }, 'Ours.') })
    expect(await text(key)).toBe('Host.')
    state.values.a = 'yes'
    expect([await text(key), await text((await agent(key)).key), await text()]).toEqual([
      'Ours.',
      'Ours.',
      'Host.',
    ])
    await dispose()
    expect(await text(key)).toBe('Host.')
  })

  test("an agent's own section shadows the folder's, even an empty one over a conditional complete one", async () => {
    const { ctx, state, text, agent } = await harness()
    await mount(ctx, { 'all.md': section({ complete: true, when: 'a' }, 'All.'), 'rest.md': 'Rest.' })
    const scoped = await agent()
    scoped.ctx.systemPrompt.section({ name: 'all', order: 0, text: '' })
    state.values.a = 'yes'
    expect([await text(), await text(scoped.key)]).toEqual(['All.', 'Rest.'])
  })

  test("a child agent's own section shadows a conditional one of its parent's folder", async () => {
    const { state, text, agent } = await harness({ personaPrefix: 'Host.' })
    const parent = await agent()
    const child = await agent(parent.key)
    await mount(parent.ctx, { 'p.md': section({ name: 'deployment:persona-prefix', when: 'a' }, 'Ours.') })
    child.ctx.systemPrompt.section({ name: 'deployment:persona-prefix', order: 0, text: 'Child.' })
    state.values.a = 'yes'
    expect([await text(parent.key), await text(child.key)]).toEqual(['Ours.', 'Child.'])
  })

  test('the values of the nearer mount win, whichever came first', async () => {
    const { ctx, text, agent } = await harness()
    const files = {
      'a.md': '{{tone}}',
      'vars.json': { tone: 'far' },
      'dsh-prompt.json': { scopes: { r: { vars: { tone: 'near' } } } },
    }
    const [early, late] = [await agent(), await agent()]
    await mount(early.ctx, files, { scope: 'r' })
    await mount(ctx, files)
    await mount(late.ctx, files, { scope: 'r' })
    expect([await text(early.key), await text(late.key), await text()]).toEqual(['near', 'near', 'far'])
  })
})

describe('reloading', () => {
  test('disposing in mid-start leaves nothing, and the folder can be mounted again', async () => {
    const { ctx, text } = await harness()
    const path = project({ 'a.md': 'One.' })
    const early = ctx.plugin(plugin, { path })
    await new Promise(resolve => setImmediate(resolve))
    await early.dispose()
    expect(await text()).toBe('')
    await ctx.plugin(plugin, { path })
    write(path, { 'a.md': 'Two.' })
    await expect.poll(text, WAIT).toBe('Two.')
  })

  test('an edit, a new file and a deleted one each take effect', async () => {
    const { ctx, state, text } = await harness()
    const { path } = await mount(ctx, { 'a.md': 'One.' }, { watch: true })
    state.values.a = 'host'
    write(path, { 'a.md': 'Two {{a}}.' })
    // Reading the text would teach the plugin that Harness has "a". It must find that out alone.
    await new Promise(resolve => ctx.once('system-prompt/change', resolve))
    expect(await text()).toBe('Two host.')
    write(path, { 'sub/b.md': 'More.' })
    await expect.poll(text, WAIT).toBe('Two host.\n\nMore.')
    rmSync(join(path, 'a.md'))
    await expect.poll(text, WAIT).toBe('More.')
  })

  test.each([
    ['invalid-frontmatter', { 'a.md': '---\noder: 1\n---\nBad.' }],
    ['unknown-variable', { 'a.md': 'Bad {{prodcut}}.' }],
    ['unknown-variable', { 'vars.json': {} }],
    ['unknown-tool', { 'a.md': 'Use {{tool:raed}}.' }],
    ['duplicate-name', { 'a.md': section({ name: 'deployment:persona-suffix' }, 'Bad.') }],
  ])('a save with %s keeps the last good version until it is mended', async (code, broken) => {
    const { ctx, text, log } = await harness()
    const { path } = await mount(
      ctx,
      { 'a.md': 'Good {{product}}.', 'vars.json': { product: 'P' } },
      { watch: true },
    )
    write(path, broken)
    await expect.poll(log, WAIT).toContain(code)
    expect(await text()).toBe('Good P.')
    write(path, { 'a.md': 'Mended.' })
    await expect.poll(text, WAIT).toBe('Mended.')
  })
})

test("the docs' example mounts one scope for every agent and another for one", async () => {
  const [, code] = /^```ts\nimport .*\n([^]*?)^```/m.exec(readFileSync(join(ROOT, 'docs/harness.md'), 'utf8'))
  const dir = project({ 'a.md': 'Help.', 'reviewer/a.md': section({ scope: 'reviewer' }, 'Review.') })
  const { ctx, agent, text } = await harness()
  const reviewer = await agent()
  const mounted = []
  const recording = inner => ({ plugin: (...args) => mounted[mounted.push(inner.plugin(...args)) - 1] })
  onTestFinished(() => Promise.all(mounted.map(each => each.dispose())))
  const body = `return (async () => {${code.replaceAll("'prompts'", 'url')}\n})()`
  await new Function('ctx', 'agent', 'prompts', 'url', body)(
    recording(ctx),
    { ctx: recording(reviewer.ctx) },
    plugin,
    pathToFileURL(dir),
  )
  expect([await text(), await text(reviewer.key)]).toEqual(['Help.', 'Review.'])
})

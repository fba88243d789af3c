import { Context } from '@deepseek-ai/cordis'
import { createScope } from '@deepseek-ai/dsh-scope'
import * as harness from '@deepseek-ai/dsh-system-prompt'
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import * as ours from '@dsh-prompt/compiler'

const SCOPES = ['global', 'a', 'a/b', 'a/b/c', 'z']
const TOOLS = ['read', 'Write', 'bash', 'é']
const often = (common, rare, weight) =>
  fc.oneof({ arbitrary: common, weight }, { arbitrary: rare, weight: 1 })

const fine = fc.constantFrom('word', ' ', '\n', '{{x}}', '{{y}}', '{ ', '}', '}}', '\\', '$&', '中')
const risky = fc.constantFrom('{{', '{', '{{ x }}', '{{X}}', '{{}}', '{{w}}', '{{constructor}}', '{{{x}}}')
const text = fc
  .tuple(fc.array(often(fine, risky, 60), { maxLength: 6 }), fc.constantFrom('', '', '', '{{', '{{x}', '{{{'))
  .map(([parts, tail]) => parts.join('') + tail)
const name = fc.constantFrom('a', 'B', 'b', 'é', 'a:1', '10', '9')
const common = {
  scope: fc.constantFrom('global', ...SCOPES),
  disposed: often(fc.constant(false), fc.constant(true), 6),
}
const step = (kind, fields) => fc.record({ kind: fc.constant(kind), ...common, ...fields })
const section = step('section', {
  name,
  text,
  order: often(fc.constantFrom(-1, 0, 0.5, 100), fc.constantFrom(NaN, Infinity), 30),
  complete: often(fc.constant(false), fc.constant(true), 8),
  lazy: fc.boolean(),
})
const steps = fc.array(
  fc.oneof(
    { arbitrary: section, weight: 10 },
    { arbitrary: step('context', { name, text }), weight: 4 },
    {
      arbitrary: step('variable', {
        name: fc.constantFrom('x', 'y', 'w', 'Bad'),
        value: fc.option(text, { nil: undefined }),
      }),
      weight: 3,
    },
    { arbitrary: step('tools', { names: fc.subarray(TOOLS), knows: fc.boolean() }), weight: 3 },
    {
      arbitrary: step('listener', { does: fc.constantFrom('before', 'after', 'stop', 'copy', 'set'), text }),
      weight: 3,
    },
    { arbitrary: step('suppress', {}), weight: 1 },
  ),
  { minLength: 4, maxLength: 20, size: 'max' },
)
const toolOrder = fc.option(
  fc
    .shuffledSubarray(TOOLS, { maxLength: 2 })
    .chain(names => fc.nat(names.length).map(at => names.toSpliced(at, 0, ours.TOOL_ORDER_REST))),
  { nil: undefined, freq: 2 },
)

function listener({ does, text }, index) {
  const add = assembly => {
    assembly.sections.push({ name: `added${index}`, text })
    assembly.contexts.unshift({ name: `added${index}`, text })
    return assembly
  }
  return async (assembly, _, next) => {
    if (does === 'before') add(assembly)
    if (does === 'set') assembly.variables.x = text
    if (does === 'stop') return add(assembly)
    const result = await next()
    if (does === 'copy')
      return { ...result, sections: result.sections.toReversed(), tools: result.tools.slice(1) }
    return does === 'after' ? add(result) : result
  }
}

/** Stays clear of the deliberate differences: contexts never tie, and no tool has a namesake. */
function register({ registry, events }, input, index, offered) {
  const { kind, name, text, order, complete, lazy, value, names, knows } = input
  if (kind === 'section') return registry.section({ name, order, complete, text: lazy ? () => text : text })
  if (kind === 'context') return registry.context({ name, order: (index * 7) % 23, text })
  if (kind === 'variable') return registry.variable(name, () => value)
  if (kind === 'suppress') return registry.suppressRuntimeContext()
  if (kind === 'listener') return events.on('system-prompt/assemble', listener(input, index))
  const schemas = names
    .filter(name => !offered.has(name) && offered.add(name))
    .map(name => ({ name, description: name, parameters: { type: 'object', b: 1, a: [2] } }))
  return registry.tools(() => ({ schemas, knownNames: knows ? TOOLS : undefined }))
}

async function openHarness(toolOrder) {
  const root = new Context()
  await root.plugin(harness.SystemPrompt, { includeHarnessIdentity: false, toolOrder })
  const ctx = await new Promise(resolve => root.inject(['systemPrompt'], resolve))
  const keys = {}
  const layers = { global: { registry: ctx.systemPrompt, events: ctx } }
  for (const scope of SCOPES.slice(1)) {
    const scoped = createScope(ctx, (keys[scope] = {}), { parent: keys[scope.slice(0, -2)] }).ctx
    layers[scope] = { registry: scoped.systemPrompt, events: scoped }
  }
  return { api: harness, layers, assemble: scope => ctx.systemPrompt.assemble({ scope: keys[scope] }) }
}

function openOurs(toolOrder) {
  const prompt = new ours.SystemPrompt({ toolOrder })
  const layers = SCOPES.map(scope => [scope, { registry: prompt.scope(scope), events: prompt.scope(scope) }])
  return { api: ours, layers: Object.fromEntries(layers), assemble: scope => prompt.assemble({ scope }) }
}

const FAILS = Symbol('fails')
const outcome = step => (async () => step())().catch(() => FAILS)

async function play({ api, layers, assemble }, steps) {
  let changes = 0
  layers.z.events.on('system-prompt/change', () => void changes++)
  const offered = new Set()
  for (const name of ['x', 'y']) layers.global.registry.variable(name, () => `<{{${name}}}>`)
  const disposers = []
  for (const [index, input] of steps.entries()) {
    disposers.push(await outcome(() => register(layers[input.scope], input, index, offered)))
  }
  const results = []
  for (const round of ['all', 'some disposed']) {
    for (const scope of SCOPES) {
      const assembly = await outcome(() => assemble(scope))
      results.push({
        round,
        scope,
        system: await outcome(() => api.renderPrompt(assembly)),
        context: await outcome(() => api.renderContextSnapshot(assembly).replace(/^.*\n\n/, '')),
        tools: JSON.stringify(assembly.tools),
      })
    }
    for (const [index, dispose] of disposers.entries())
      if (steps[index].disposed && dispose !== FAILS) await dispose()
  }
  return { refused: disposers.map(dispose => dispose === FAILS), changes, results }
}

it('gives the same bytes as DeepSeek Harness for random registries, or fails where it does', async () => {
  const systems = []
  const property = fc.property(steps, toolOrder, async (steps, toolOrder) => {
    const expected = await play(await openHarness(toolOrder), steps)
    expect(await play(openOurs(toolOrder), steps)).toEqual(expected)
    systems.push(...expected.results.map(({ system }) => system))
  })
  await fc.assert(property, { seed: 2, numRuns: 500 })

  const share = test => systems.filter(test).length / systems.length
  expect(share(system => system !== FAILS && system !== '')).toBeGreaterThan(0.5)
  expect(share(system => system === FAILS)).toBeGreaterThan(0.1)
})

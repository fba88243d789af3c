import { expect, it } from 'vitest'
import { Conversation, loadPrompts, renderPrompt, SystemPrompt, toRequest } from '@dsh-prompt/compiler'
import { diagnosticsOf } from '../core/failure.js'

const planner = () => new SystemPrompt({ variables: { plan_mode: {} } })

it.each([
  ['"maxTokens"?', () => new SystemPrompt({ maxToken: 3 })],
  ['"onlyTools"?', () => new SystemPrompt({ scopes: { reviewer: { onlyTool: ['read'] } } })],
  ['"changes"?', () => new SystemPrompt({ variables: { now: { change: 'turn' } } })],
  ['"ttl"?', () => new SystemPrompt({ cache: { tll: '1h' } })],
  ['"scope"?', () => planner().section({ name: 'a', text: 'A', scopes: 'reviewer' })],
  ['"changes"?', () => planner().variable('now', 'x', { change: 'turn' })],
  ['"plan_mode"?', () => planner().assemble({ variables: { planMode: true } })],
  ['"plan_mode"?', () => planner().assemble({ variables: { PLAN_MODE: true } })],
  ['"scope"?', () => planner().assemble({ scop: 'reviewer' })],
  ['go to assemble()', () => loadPrompts('prompts', { scope: 'reviewer' })],
  ['to its result', async () => toRequest(await planner().assemble(), 'anthropic', { max_tokens: 9 })],
  ['no assembly', () => renderPrompt(planner().assemble())],
  ['no assembly', async () => toRequest(await new Conversation(planner()).step(), 'anthropic')],
])('answers a slip with %s (%#)', async (advice, slip) => {
  expect(await diagnosticsOf(slip)).toMatchObject([{ message: expect.stringContaining(advice) }])
})

it('passes over a value that no template could name and that resembles none', async () => {
  const { variables } = await planner().assemble({ variables: { requestId: 'r1', plan_mode: true } })
  expect(variables.plan_mode).toBe('true')
})

it("takes the caller's own fields, and a provider's own spelling", async () => {
  const options = { model: 'claude-opus-5', tokenizer: 'o200k', unset: undefined }
  const prompt = new SystemPrompt(options)
  prompt.section({ name: 'a', text: '{{user_id}}', count: 0 })
  prompt.variable('user_id', context => context.variables.userId)
  const assembly = await prompt.assemble({ variables: { userId: '7' }, tenant: 't1', score: 3 })
  expect(toRequest(assembly, 'anthropic', options).system).toMatchObject([{ text: '7' }])
})

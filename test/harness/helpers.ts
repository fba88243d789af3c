import { Context } from '@deepseek-ai/cordis'
import { createScope } from '@deepseek-ai/dsh-scope'
import SystemPrompt, { renderPrompt } from '@deepseek-ai/dsh-system-prompt'
import { onTestFinished } from 'vitest'
import plugin from '@dsh-prompt/compiler/harness'
import { project } from '../helpers.js'

export const WAIT = { timeout: 10_000 }

/** A real Harness registry, whose variables and tools the test can change. */
export async function harness(config = {}, Registry = SystemPrompt) {
  const ctx = new Context()
  const service = ctx.plugin(Registry, { includeHarnessIdentity: false, ...config })
  await service
  onTestFinished(() => service.dispose())
  const host = ctx.systemPrompt
  const state = { values: {}, tools: [] }
  for (const name of ['a', 'b']) host.variable(name, () => state.values[name])
  host.tools(() => ({ schemas: state.tools.map(name => ({ name, description: '', parameters: {} })) }))
  return {
    ctx,
    host,
    state,
    log: () => ctx.logger.buffer.map(({ args }) => args.at(-1)).join('\n'),
    text: async scope => renderPrompt(await host.assemble({ scope })),
    async agent(parent) {
      const key = {}
      let scoped
      await ctx.inject(['systemPrompt'], inner => void (scoped = createScope(inner, key, { parent })))
      return { key, ctx: scoped.ctx, dispose: scoped.dispose }
    },
  }
}

export async function mount(ctx, files, config = {}) {
  const path = project(files)
  const fiber = ctx.plugin(plugin, { path, watch: false, ...config })
  await fiber
  return { path, fiber }
}

import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { ENV, ROOT, section } from '../helpers.js'
import { app, compile } from './app.js'

const FOLDER = {
  'prompts/a.md': `{{product}} {{#if mode == "plan"}}{{plan.path}}{{/if}} {{#if verbose}}{{detail}}{{/if}}
{{#each skills as |skill|}}{{skill.name}}{{#if skill.note}}{{skill.note}}{{/if}}{{/each}}`,
  'prompts/persona.md': 'Work in {{cwd}}.',
  'prompts/reviewer.md': section({ name: 'persona', scope: 'reviewer' }, 'Review {{diff}}.'),
  'prompts/title.md': section({ complete: true, scope: 'title' }, 'Write a title.'),
  'prompts/now.md': section({ kind: 'context' }, '{{now}}'),
  'prompts/edit.md': section({ kind: 'tool' }, 'Edits.'),
  'prompts/vars.json': { product: 'P', cwd: null, detail: null, skills: [] },
  'prompts/dsh-prompt.json': {
    scopes: { title: { context: false } },
    variables: {
      mode: { enum: ['default', 'plan', '*/ "`'] },
      verbose: { type: 'boolean', default: false },
      plan: { type: 'object', properties: { path: { type: 'string' } }, optional: true },
      diff: { type: 'string' },
      now: { changes: 'turn' },
    },
  },
}

const RIGHT = `
const prompt: Prompt = createPrompt()
const base = { mode: 'plan', cwd: '/' } as const
const all: Variables = { ...base, diff: '', now: 1 }
export const text: string = prompt.render({ variables: base })
prompt.render({ scope: 'title' })
prompt.render({ scope: 'reviewer', variables: { mode: 'default', diff: '', plan: undefined } })
prompt.render({ scope: 'global' as Scope, variables: all })
prompt.render({ variables: { ...base, verbose: true, plan: { path: '' }, skills: [{ name: 'a' }] } })
toRequest(await prompt.assemble({ variables: all, userId: 'u' }), 'anthropic')
prompt.scope('title').render()
prompt.scope('agent').scope('child').render({ variables: { cwd: '/' } })
prompt.variable('mode', async () => 'plan' as const)
prompt.variable('verbose', true)
prompt.variable('own', context => context.userId)
createPrompt<'mode' | 'cwd'>().render()
createPrompt<'mode' | 'cwd' | 'own', 'agent'>().render({ scope: 'agent', variables: { own: 1 } })
const conversation = new Conversation(prompt, { variables: { mode: 'plan', cwd: '/' } })
await conversation.step({ variables: { now: '' } })
await new Conversation(prompt, { scope: 'title' }).step()
await new Conversation(prompt.scope('title')).step()
await new Conversation(prompt).step({ variables: all })
export const loose: [SystemPrompt, PromptLayer, Conversation, ToolName] = [prompt, prompt.scope('a'), conversation, 'edit']
loose[0].render({ variables: all })
`

const WRONG = `
prompt.render()
prompt.render({})
prompt.render({ variables: { mode: 'plan' } })
prompt.render({ variables: { mode: 'plan', cwd: undefined } })
prompt.render({ variables: { ...base, vrebose: true } })
prompt.render({ variables: { ...base, mode: 'plann' } })
prompt.render({ variables: { ...base, verbose: 'yes' } })
prompt.render({ variables: { ...base, plan: {} } })
prompt.render({ variables: { ...base, product: [] } })
prompt.render({ variables: { ...base, skills: 'a' } })
prompt.render({ variables: { ...base, skills: [{ note: 'a' }] } })
prompt.render({ scope: 'reveiwer', variables: all })
prompt.render({ scope: 'reviewer', variables: base })
prompt.scope('reviewer').render({ variables: base })
prompt.assemble({ variables: base })
prompt.variable('mode', 'plann')
createPrompt<'mode'>().render()
conversation.step()
conversation.step({ variables: { now: '', mdoe: 'plan' } })
new Conversation(prompt, { scope: 'reveiwer' })
new Conversation(prompt, { variables: { mode: 'plan', cdw: '/' } })
new Conversation(prompt, { variables: { mode: 'plann' } })
new Conversation(prompt).step({ variables: { now: '' } })
export const tool: ToolName = 'eidt'`

/** What a program written without a compiled module may do. */
const UNTYPED = `
import { Conversation, loadPrompts, SystemPrompt, type AssembleContext } from '@dsh-prompt/compiler'
declare module '@dsh-prompt/compiler' {
  interface AssembleContext { userId?: string }
}
class Mine extends SystemPrompt {
  override assemble(context?: AssembleContext) { return super.assemble({ ...context, userId: 'u' }) }
}
class Loop extends Conversation {}
const prompts: SystemPrompt[] = [new Mine(), await loadPrompts('prompts', { watch: true })]
const loop: unknown = new Loop(prompts[0]!.scope('a'), { variables: { any: 1 }, userId: 'u' })
if (loop instanceof Conversation) await loop.step({ scope: 'any', variables: { other: 1 } })
`

it('lets tsc pass the right calls and fail the wrong ones', () => {
  const calls = from => `
    import { Conversation, toRequest, type PromptLayer, type SystemPrompt } from '@dsh-prompt/compiler/runtime'
    import { createPrompt, type Prompt, type Scope, type ToolName, type Variables } from '${from}'
    ${RIGHT}${WRONG.replaceAll('\n', '\n// @ts-expect-error\n')}`
  const compilerOptions = {
    ...{
      strict: true,
      noEmit: true,
      module: 'nodenext',
      target: 'es2022',
      types: [],
      skipDefaultLibCheck: true,
    },
    ...{ noUnusedLocals: true, noUnusedParameters: true, exactOptionalPropertyTypes: true },
    ...{ declaration: true, lib: ['es2022', 'webworker'] },
  }
  const dir = app({
    ...FOLDER,
    'tsconfig.json': { compilerOptions },
    'from-ts.ts': calls('./prompt.js'),
    'from-js.ts': calls('./lib/prompt.mjs'),
    'untyped.ts': UNTYPED,
  })
  compile(dir, '--out', 'prompt.ts')
  compile(dir, '--out', 'lib/prompt.mjs')
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc')
  const { status, stdout } = spawnSync(process.execPath, [tsc], { cwd: dir, env: ENV, encoding: 'utf8' })
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' })
})

import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { Conversation, loadPrompts, SystemPrompt } from '@dsh-prompt/compiler'
import { expect, it } from 'vitest'
import { codesOf } from '../core/failure.js'
import { build, withPrompts } from '../folder/build-folder.js'
import { project, ROOT, run, section } from '../helpers.js'

it('refuses to load a saved build as if it were prose, under any name', async () => {
  const saved = run(withPrompts({ 'a.md': 'Hello.' }), ['build', '--format', 'json']).stdout
  const dir = project({ 'saved.json': saved, 'saved.txt': saved })
  for (const name of ['saved.json', 'saved.txt'])
    expect(await codesOf(() => loadPrompts(join(dir, name)))).toEqual(['unknown-json'])
})

it('needs a value for a null that a condition tests, unless the settings make it a flag', () => {
  const files = {
    'a.md': 'A',
    'b.md': section({ unless: 'admin' }, 'Change nothing.'),
    'vars.json': { admin: null },
  }
  const dir = withPrompts(files)
  expect(build(dir).problems).toEqual(['prompts/b.md:2:9 missing-value'])
  expect(build(dir, ['--var', 'admin=yes']).stdout).toBe('A\n')
  expect(run(dir, ['lint']).status).toBe(0)
  const declared = withPrompts({ ...files, 'dsh-prompt.json': { variables: { admin: {} } } })
  expect(build(declared).stdout).toBe('A\n\nChange nothing.\n')
})

it('names the flag that switched a section on, off or over', async () => {
  const prompt = new SystemPrompt()
  prompt.section({ name: 'a', text: 'A{{#if level}}!{{/if}}{{#if loud}}!{{/if}}' })
  prompt.section({ name: 'plan', text: 'Plan.', when: 'plan' })
  prompt.section({ name: 'whole', text: 'All.', when: 'terse', complete: true })
  const conversation = new Conversation(prompt, {
    variables: { plan: false, terse: false, level: 1, loud: false },
  })
  const causes = []
  for (const variables of [{}, { plan: true }, {}, { terse: true }, {}, { level: 2, loud: true }])
    causes.push((await conversation.step({ variables })).cacheBreak?.variable)
  expect(causes).toEqual([undefined, 'plan', 'plan', 'terse', 'terse', 'loud'])
})

it('keeps no more of a disposed scope than its name', () => {
  const script = `
    import { SystemPrompt } from '@dsh-prompt/compiler'
    const prompt = new SystemPrompt()
    const heap = () => (gc(), process.memoryUsage().heapUsed)
    const before = heap()
    for (let index = 0; index < 10000; index++) {
      const scope = prompt.scope('session-' + index)
      scope.section({ name: 'task', text: 'Task ' + index })
      await scope.assemble()
      scope.dispose()
    }
    process.stdout.write(String((heap() - before) / prompt.scopes.length))`
  const bytes = execFileSync(process.execPath, ['--expose-gc', '--input-type=module', '-e', script], {
    cwd: ROOT,
  })
  expect(Number(bytes)).toBeLessThan(400)
})

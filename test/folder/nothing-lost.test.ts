import { join } from 'node:path'
import { expect, it } from 'vitest'
import { loadPrompts } from '@dsh-prompt/compiler'
import { codesOf, diagnosticsOf } from '../core/failure.js'
import { commit, git, project, write } from '../helpers.js'
import { build, load, textOf, withPrompts } from './build-folder.js'

const CONFLICT = '<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n'

it.each([
  ['the body', `# Title\n\n${CONFLICT}`, 3],
  ['the frontmatter', `---\n${CONFLICT}---\nText`, 2],
  ['text that is not interpolated', `---\ninterpolate: false\n---\n${CONFLICT}`, 4],
  ['a code block that is never closed', `\`\`\`\n${CONFLICT}`, 2],
  ['what is left of one', 'b\n>>>>>>> topic', 2],
])('refuses a merge conflict in %s', async (_, text, line) => {
  expect(await diagnosticsOf(() => load({ 'a.md': text }))).toMatchObject([{ code: 'merge-conflict', line }])
})

it('refuses a merge conflict in a finished prompt and in an env file', () => {
  const dir = project({ 'a.txt': CONFLICT, '.env': CONFLICT })
  expect(build(dir, ['a.txt', '--vars', '.env']).problems).toEqual([
    '.env:1:1 merge-conflict',
    'a.txt:1:1 merge-conflict',
  ])
})

it('keeps a rule at the top of the text below empty frontmatter, and passes over keys that are turned off', async () => {
  const files = { 'a.md': '---\n---\n---\n# Safety\n---\nA', 'b.md': '---\n# order: 5\n---\nB' }
  expect(await textOf(files)).toBe('---\n# Safety\n---\nA\n\nB')
})

it.each([
  'dsh_prompt.json',
  '.dsh-prompt.json',
  'dsh-prompt.jsonc',
  'dsh-prompt.yaml',
  'dsh-promt.config.json',
  '.dshpromptrc',
  'reviewer/dsh-prompt.json',
])('refuses settings saved as %s, unless they are ignored', async name => {
  const files = { 'a.md': 'a', [name]: '{}' }
  expect(await codesOf(() => load(files))).toEqual(['misplaced-settings'])
  expect(await textOf({ ...files, 'dsh-prompt.json': { ignore: [name] } })).toBe('a')
})

it('refuses settings beside a folder until it has its own', async () => {
  const dir = withPrompts({ 'a.md': 'a' }, { 'dsh-prompt.json': {} })
  expect(await codesOf(() => loadPrompts(join(dir, 'prompts')))).toEqual(['misplaced-settings'])
  write(dir, { 'prompts/dsh-prompt.json': {} })
  expect((await loadPrompts(join(dir, 'prompts'))).scopes).toEqual(['global'])
})

it('refuses a submodule that is not checked out', () => {
  const [shared, dir] = [project({ 'b.md': 'b' }), withPrompts({ 'a.md': 'a', 'empty/.gitkeep': '' })]
  commit(shared)
  commit(dir)
  git(dir, '-c', 'protocol.file.allow=always', 'submodule', 'add', shared, 'prompts/shared')
  commit(dir)
  expect(build(dir).stdout).toBe('a\n\nb\n')
  git(dir, 'submodule', 'deinit', '--all')
  expect(build(dir).problems).toEqual(['prompts/shared:1:1 submodule'])
})

it('refuses a clone that lacks a repository which was added with no entry in .gitmodules', () => {
  const [dir, clone] = [withPrompts({ 'a.md': 'a', 'empty/.gitkeep': '', 'shared/b.md': 'b' }), project()]
  commit(join(dir, 'prompts/shared'))
  commit(dir)
  expect(build(dir).stdout).toBe('a\n\nb\n')
  git(clone, 'clone', dir, '.')
  expect(build(clone).problems).toEqual(['prompts/shared:1:1 submodule'])
})

it.each([
  ['calls.txt', '{"log": {"version": "1.2", "entries": []}}'],
  ['cassette.yaml', '---\nhttp_interactions:\n- request:\n    body: x\n'],
  ['calls.log', '{"model": "a", "messages": []}\n{"model": "a", "messages": []}\n'],
])('points to replay for the log of calls %s', (name, text) => {
  expect(build(project({ [name]: text }), [name]).problems).toEqual([`${name}:1:1 call-log`])
})

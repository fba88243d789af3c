import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { git, project, run, section } from '../helpers.js'
import { lint, lintIn, noise, words } from './helpers.js'

const lines = (count, end = '\n') =>
  Array.from(
    { length: count },
    (_, index) => `Rule ${String(index + 1).padStart(4, '0')}.`.padEnd(63, '.') + end,
  ).join('')

/** Each agent's files as `when file`. */
function explained(dir, ...args) {
  const { agents } = JSON.parse(
    run(dir, ['explain', '--instructions', '--json', '--tokenizer', 'o200k', ...args]).stdout,
  )
  const files = Object.fromEntries(
    agents.map(each => [each.agent, each.files.map(({ when, file }) => `${when} ${file}`).sort()]),
  )
  return { agents, files }
}

test('each agent loads its own files, imports and skills, and nothing that git or npm keeps', () => {
  const dir = project({
    '.gitignore': 'build/\nCLAUDE.local.md\n',
    'AGENTS.md': 'Use {{ braces }} freely.',
    'CLAUDE.local.md': 'See @docs/style.md and `@docs/code.md`, and ask @someone.\n<!-- @docs/code.md -->',
    'GEMINI.md': '@./docs/style.md',
    'docs/style.md': 'Be brief. @style.md',
    'docs/code.md': 'Never imported.',
    'app/AGENTS.md': 'Unread.',
    'app/AGENTS.override.md': 'For the app.',
    '.cursor/rules/all.mdc': section({ globs: '', alwaysApply: true }, 'All.'),
    '.cursor/rules/ts.mdc': section({ description: 'Types: strict', globs: '**/*.ts, *.tsx' }, 'Types.'),
    '.cursor/rules/old.md': 'Old.',
    '.github/instructions/all.instructions.md': section({ applyTo: "'**'", name: 'All' }, 'Every file.'),
    '.agents/skills/pdf/SKILL.md': section({ name: 'pdf', description: 'Reads PDFs.' }, 'Steps.'),
    'build/AGENTS.md': '\u200b',
    'node_modules/x/AGENTS.md': '\u200b',
    'vendored/.git': '',
    'vendored/AGENTS.md': '\u200b',
  })
  git(dir, 'init')
  symlinkSync('.agents', join(dir, 'elsewhere'))
  const skill = ['always .agents/skills/pdf/SKILL.md', 'sometimes .agents/skills/pdf/SKILL.md']
  const expected = {
    Codex: ['always AGENTS.md', 'sometimes app/AGENTS.override.md', 'never app/AGENTS.md', ...skill],
    'Claude Code': [
      'always CLAUDE.local.md',
      'always docs/style.md',
      'never AGENTS.md',
      'never app/AGENTS.md',
    ],
    'Gemini CLI': ['always GEMINI.md', 'always docs/style.md', ...skill],
    Cursor: [
      'always AGENTS.md',
      'always .cursor/rules/all.mdc',
      'sometimes .cursor/rules/ts.mdc',
      'sometimes app/AGENTS.md',
      'never .cursor/rules/old.md',
      ...skill,
    ],
    Copilot: [
      'always AGENTS.md',
      'always CLAUDE.local.md',
      'always .github/instructions/all.instructions.md',
      ...skill,
    ],
  }
  for (const list of Object.values(expected)) list.sort()
  expect(explained(dir).files).toEqual(expected)
  expect(explained(dir, 'app').files.Codex).toEqual(
    expect.arrayContaining(['always AGENTS.md', 'always app/AGENTS.override.md']),
  )
  expect(run(dir, ['lint', '--instructions'])).toMatchObject({
    status: 0,
    stdout: 'No problems in 11 instruction files.\n',
  })
})

test('a link is the file that it leads to, a repeat that one agent loads is a duplicate, and no link leaves the project', () => {
  const outside = project({ 'secret.md': `ghp_${noise(36)}` })
  const dir = project({
    'AGENTS.md': `${words(60)}\n\nA\u200b.\n@missing.md @${outside}/secret.md`,
    'GEMINI.md': words(60),
    '.cursor/rules/a.mdc': section({ alwaysApply: true }, words(60)),
    '.cursor/rules/b.mdc': section({ globs: '*.ts' }, words(60)),
    '.cursor/rules/c.mdc': section({ description: `ghp_${noise(36)}` }, 'Text.'),
    'app/x': '',
  })
  symlinkSync('AGENTS.md', join(dir, 'CLAUDE.md'))
  symlinkSync(join(outside, 'secret.md'), join(dir, 'app/CLAUDE.md'))
  symlinkSync('..', join(dir, '.cursor/rules/loop'))
  const { found, diagnostics, stdout } = lintIn(dir, '--instructions')
  expect(found).toEqual([
    'secret-in-prompt .cursor/rules/c.mdc:2',
    'duplicate-content AGENTS.md:1',
    'invisible-character AGENTS.md:3',
    'unread-import AGENTS.md:4',
    'unread-import AGENTS.md:4',
    'outside-project app/CLAUDE.md:1',
  ])
  expect(diagnostics[1].message).toContain('at .cursor/rules/a.mdc:4, so Cursor is sent it twice')
  expect(stdout).not.toContain(noise(36))
})

test("caps count the bytes on disk, and Codex's covers the folders above too", () => {
  const dir = project({
    'AGENTS.md': lines(500),
    'a/AGENTS.md': lines(12),
    'b/AGENTS.md': lines(13),
    'CLAUDE.md': lines(626),
    'crlf/.git': '',
    'crlf/AGENTS.md': lines(512, '\r\n'),
    'skills/x/SKILL.md': section({ name: 'x', description: 'd'.repeat(1025) }, 'Steps.'),
  })
  expect(lintIn(dir, '--instructions').found.filter(each => each.startsWith('size-cap'))).toEqual([
    'size-cap CLAUDE.md:626',
    'size-cap b/AGENTS.md:13',
    'size-cap skills/x/SKILL.md:3',
  ])
  expect(lintIn(dir, '--literal', 'AGENTS.md', 'crlf/AGENTS.md').found).toEqual([
    'size-cap crlf/AGENTS.md:505',
  ])
})

test('an empty instruction file is no finding', () => {
  expect(lintIn(project({ 'CLAUDE.md': '', 'AGENTS.md': '\n' }), '--instructions').found).toEqual([])
})

test('a repeat within one text is reported once, unless its branches exclude each other', () => {
  const [a, b, c, d, e] = ['alpha', 'beta', 'gamma', 'delta', 'omega'].map(
    word => `${words(60, word)}\n${words(61, word.toUpperCase())}`,
  )
  const { found } = lint({
    'dsh-prompt.json': {
      variables: { x: { type: 'boolean', default: true }, mode: { enum: ['p', 'q'], default: 'p' } },
    },
    'a.md': `${a}\n\nOther.\n\n${a}`,
    'b.md': `{{#if x}}\n${b}\n{{else}}\n${b}\n{{/if}}`,
    'c.md': `{{#if mode == "p"}}\n${c}\n{{/if}}\n{{#if mode == "q"}}\n${c}\n{{/if}}\n{{#unless x}}\n${c}\n{{/unless}}`,
    'd.md': `{{!--\n${d}\n--}}\n${d}`,
    'e1.md': `{{#if x}}\n${e}\n{{/if}}`,
    'e2.md': `Also:\n{{#unless x}}\n${e}\n{{/unless}}`,
  })
  expect(found).toEqual(['duplicate-content a.md:6', 'duplicate-content c.md:10'])
})

test('explain shows frontmatter as no heading, and the headings keep their lines', () => {
  const dir = project({ 'rule.mdc': section({ globs: '*.ts' }, 'Lead.\n\n# Style\n\nBe brief.') })
  const { stdout } = run(dir, ['explain', '--literal', 'rule.mdc', '--json'])
  expect(JSON.parse(stdout).sections.map(({ name, line }) => [name, line])).toEqual([
    ['(frontmatter)', 1],
    ['(before the first heading)', 4],
    ['Style', 6],
  ])
})

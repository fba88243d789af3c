import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { describe, expect, it } from 'vitest'
import { loadPrompts } from '@dsh-prompt/compiler'
import { codesOf, diagnosticsOf } from '../core/failure.js'
import { project, section } from '../helpers.js'
import { build, load, textOf, withPrompts } from './build-folder.js'

const CLEAN = '---\nname: n\norder: 10\n---\nOne\n\n  two\n'
const around = file => ({
  'x.md': file,
  'nine.md': section({ order: 9 }, '9'),
  'z.md': section({ order: 11 }, '11'),
})

describe('a section file as people save it', () => {
  it.each([
    ['a BOM', `\ufeff${CLEAN}`],
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['CR', CLEAN.replaceAll('\n', '\r')],
    ['no final newline', CLEAN.trimEnd()],
    ['blank lines around the fences', `\n \n${CLEAN.replace('One', '\n\t\nOne')} \n\n`],
    ['spaces after the fences', CLEAN.replaceAll('---', '--- \t')],
    ['a capitalised key and a quoted number', CLEAN.replace('order: 10', 'Order: "10"')],
    ['a leading zero', CLEAN.replace('10', '010')],
    ['a comment', CLEAN.replace('10', '10 # late')],
    ['an empty scope', CLEAN.replace('name', 'scope:\nname')],
    ["another tool's keys", CLEAN.replace('name', 'applyTo: "**"\nmodel: x\ntools: [a]\nglobs: *.ts\nname')],
    ['unquoted globs', CLEAN.replace('name', 'globs: **/*.ts, **/*.tsx\nalwaysApply:false\nname')],
    ['a list over several lines', CLEAN.replace('name', 'tools: [\n"a",\n  "b"\n]\nname')],
    ['a colon in the description', CLEAN.replace('name', 'description: Use when: always\nname')],
    ["our keys inside another tool's", CLEAN.replace('name', 'meta:\n  scope: x\n  order: 1\nname')],
    ['indented keys', CLEAN.replace(/name|order/g, '  $&')],
    ['a flow mapping', CLEAN.replace('name: n\norder: 10', '{name: n, "order": 10}')],
  ])('reads the same with %s', async (_, file) => {
    expect(await textOf(around(file))).toBe('9\n\nOne\n\n  two\n\n11')
  })

  it('keeps names and scopes as they were typed', async () => {
    const prompt = await load({
      'a.md': section({ name: '1.10', scope: 'no, 007' }, 'a'),
      'b.md': section({ name: '2024-01-01' }, 'b'),
      'c.md': section({ complete: 'Yes', scope: '[c]' }, 'c'),
    })
    const names = async scope => (await prompt.assemble({ scope })).sections.map(({ name }) => name)
    expect(prompt.scopes).toEqual(['global', '007', 'c', 'no'])
    expect([await names('no'), await names('c')]).toEqual([['1.10', '2024-01-01'], ['c']])
  })

  it.each([
    ['an unclosed fence', '---\norder: 5\nText', 1, /never closed/],
    ['no space after a colon', '---\norder:5\n---\nText', 2, /space is missing/],
    ['the same before another key', '---\norder:5\nname: a\n---\nText', 2, /space is missing/],
    ['a list in place of a mapping', '---\n- a\n---\nText', 2, /keys and values/],
    ['a repeated key', '---\norder: 1\nOrder: 2\n---\nText', 3, /repeated/],
    ['a misspelt key', '---\nscopes: a\n---\nText', 2, /"scope"/],
    ['a key with a letter missing', '---\noder: 1\n---\nText', 2, /"order"/],
    ['a key with two letters swapped', '---\nwehn: a\n---\nText', 2, /"when"/],
    ['a misspelt band', '---\norder: tool\n---\nText', 2, /"tools"/],
    ['a decimal comma', '---\norder: 1,5\n---\nText', 2, /finite number/],
    ['an unclear flag', '---\ncomplete: maybe\n---\nText', 2, /true or false/],
    ['values joined by a comma', '---\nwhen:\n  env: prod, stage\n---\nText', 3, /\[a, b\]/],
    ['keys below a heading', '# Title\n\n---\nscope: a\n---\nText', 3, /come first/],
    ['keys below a comment', '<!-- Licence\n---\n-->\n---\nscope: a\n---\nText', 4, /come first/],
    ['no opening fence', 'scope: a\n---\nText', 1, /exactly "---"/],
    ['an autocorrected fence', '—\nscope: a\n—\nText', 1, /exactly "---"/],
    ['a second BOM', '\ufeff\ufeff---\nscope: a\n---\nText', 1, /exactly "---"/],
    ['TOML', '+++\norder = 1\n+++\nText', 1, /exactly "---"/],
    ['an empty condition', '---\nwhen:\n---\nText', 2, /empty/],
    ['a condition that is only a comment', '---\nname: a\nunless: # later\n---\nText', 3, /empty/],
    ['a heading between two rules', '---\n# Safety\n---\nText', 1, /To keep it/],
    ['a warning that ends in a rare letter', '---\nWarning: 𠮷。\n---\nText', 1, /To keep it/],
    ['a warning between two rules', '---\n\nWarning: never delete.\n\n---\nText', 1, /To keep it/],
    ['a list between two rules', '---\nRules:\n- Be brief\n---\nText', 1, /To keep it/],
    ["our key indented below another tool's", '---\nglobs: *.ts\n  scope: a\n---\nText', 3, /margin/],
    ['our key indented below a description', '---\ndescription: a\n\tscope: a\n---\nText', 3, /margin/],
    ["text below another tool's key", '---\nglobs: [a]\nBe brief.\n---\nText', 3, /passed over/],
    ['a YAML tag', '---\nname: !!js/function "x"\n---\nText', 2, /tags/],
    ['an alias bomb', '---\nscope:\n- &a [x, x]\n- [*a, *a]\n---\nText', 4, /aliases/],
    ['thousands of blank lines among the keys', `---\n${'\n'.repeat(60_000)}a: b\n---\nText`, 1, /blank/],
  ])('refuses %s, at its line', async (_, file, line, message) => {
    expect(await diagnosticsOf(() => load({ 'a.md': file }))).toMatchObject([
      { code: 'invalid-frontmatter', line, message: expect.stringMatching(message) },
    ])
  })

  it.each([
    ['a rule below a heading', '# Title\n\n---\nProse.\n---\nMore'],
    ['a label above a rule', 'Name: Ada\n---\nMore'],
    ['a label above many indented keys', `Rules:\n${'  a: b\n'.repeat(39)}End`],
    ['a sample of a conflict', 'See:\n````\n```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n````'],
    ['an edit format', '<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE'],
    ['inner white space', '  a  \n\n\n\tb\u00a0c'],
  ])('takes %s as text', async (_, text) => {
    expect(await textOf({ 'a.md': text })).toBe(text)
  })

  it.each(['js', 'JS', ' javascript', 'coffee', 'json'])('never evaluates frontmatter tagged "%s"', tag => {
    const dir = withPrompts({ 'a.md': `---${tag}\n{ a: require('fs').writeFileSync('ran', '') }\n---\nText` })
    expect(build(dir).problems).toEqual(['prompts/a.md:1:1 invalid-frontmatter'])
    expect(existsSync(join(dir, 'ran'))).toBe(false)
  })

  it.each([
    ['Latin-1', Buffer.from('café', 'latin1')],
    ['UTF-16', Buffer.from('\ufeffText', 'utf16le')],
    ['UTF-16 without a BOM', Buffer.from('Text', 'utf16le')],
  ])('asks for UTF-8 in place of %s', async (_, bytes) => {
    expect(await diagnosticsOf(() => load({ 'a.md': bytes }))).toMatchObject([
      { code: 'invalid-encoding', message: expect.stringContaining('Save it as UTF-8') },
    ])
  })
})

describe('a folder', () => {
  const named = (...paths) => Object.fromEntries(paths.map(path => [path, path]))

  it('reads every Markdown extension and skips what is private', async () => {
    const read = ['a.MD', 'b.markdown', 'c.mdc', 'c2.mdx', 'd [1]/中 文.md']
    const skipped = ['ReadMe.md', '.a.md', '_b/x.md', 'node_modules/x.md', 'notes.txt']
    expect(await textOf(named(...read, ...skipped))).toBe(read.join('\n\n'))
  })

  it.skipIf(process.platform === 'win32')('takes no character of its path for part of a glob', async () => {
    const top = '!a\\b [*] (c)'
    const dir = project({ [`${top}/x\ny/a.md`]: 'a', [`${top}/b\\c/b.md`]: 'b' })
    const { sections } = await (await loadPrompts(join(dir, top))).assemble()
    expect(sections.map(({ text }) => text)).toEqual(['b', 'a'])
  })

  it('skips what the ignore globs match', async () => {
    const ignore = ['./drafts/', '**/*.{old,bak}.md', 'copy (2)/**', 'c++.md']
    const files = named('a.md', 'c.md', 'drafts/x.md', 'b/x.old.md', 'copy (2)/x.md', 'c++.md')
    expect(await textOf({ ...files, 'dsh-prompt.json': { ignore } })).toBe('a.md\n\nc.md')
  })

  it.each(['!keep.md', 'drafts\\**', '{1..99999999}', '{a,b}'.repeat(40), '*a'.repeat(20)])(
    'refuses the glob %s',
    async glob => {
      const files = { 'keep.md': 'a', 'dsh-prompt.json': { ignore: [glob] } }
      expect(await codesOf(() => load(files))).toEqual(['invalid-settings'])
    },
  )

  it('shadows by a name without its scope folder, and removes with an empty body', async () => {
    const files = {
      ...named('a.md', 'b.md'),
      'r/a.md': section({ scope: 'r' }, 'near'),
      'r/s/b.md': section({ scope: 'r/s' }, ''),
    }
    expect(await textOf(files, { scope: 'r/s' })).toBe('near')
  })

  it.each([
    ['no files', { 'README.md': 'x' }, 'empty-folder'],
    ['one name twice', named('a.md', 'a.mdc'), 'duplicate-name'],
    [
      'a file without a scope in a scope folder',
      { 'r/a.md': section({ scope: 'r' }, 'a'), 'r/b.md': 'b' },
      'missing-scope',
    ],
    [
      'scopes that differ in case',
      { 'a.md': section({ scope: 'r' }, 'a'), 'b.md': section({ scope: 'R' }, 'b') },
      'invalid-scope',
    ],
  ])('is refused for %s', async (_, files, code) => {
    expect(await codesOf(() => load(files))).toEqual([code])
  })

  it('loads from a file URL, and warns of a file that looks meant to be read', async () => {
    const warnings = []
    await loadPrompts(pathToFileURL(project(named('a.md', 'tools.json', 'b.txt'))), {
      onWarning: ({ code }) => warnings.push(code),
    })
    expect(warnings).toEqual(['skipped-file', 'skipped-file'])
  })
})

import { readFileSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import MarkdownIt from 'markdown-it'
import { describe, expect, it } from 'vitest'
import { commit, git, project, run, section, write } from '../helpers.js'

const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]))
const pair = (before, after) => project({ ...under('a', before), ...under('b', { ...before, ...after }) })
const tool = (name, properties = {}) => ({
  name,
  description: `The ${name} tool.`,
  parameters: { type: 'object', properties },
})

function diff(dir, ...args) {
  const { status, stdout, stderr } = run(dir, ['diff', ...args, '--format', 'json'])
  expect(stdout, stderr).not.toBe('')
  const { scopes, base } = JSON.parse(stdout)
  return { ...scopes[0], status, stderr, scopes, base }
}

describe('the first change', () => {
  it('names the token, the byte and the source position', () => {
    const dir = pair(
      { '1.md': 'Héllo.\n', '2.md': section({ name: 'style', order: 5 }, 'Rules\nBe concise now.') },
      { '2.md': section({ name: 'style', order: 5 }, 'Rules\nBe brief now.') },
    )
    const { firstChange, tokens, cache, sections, changed, status } = diff(dir, 'a', 'b')
    expect(firstChange).toEqual({
      part: 'system',
      token: tokens.shared,
      byte: Buffer.byteLength('Héllo.\n\nRules\nBe '),
      before: ' concise',
      after: ' brief',
      section: 'style',
      file: 'b/2.md',
      line: 6,
      column: 4,
      variable: null,
      cause: 'text',
    })
    expect(cache).toMatchObject({ provider: 'deepseek', verdict: 'possible', reusable: 0, atLeast: 0 })
    expect([sections, changed, status]).toEqual([[{ name: 'style', change: 'edited' }], true, 0])
  })

  const base = {
    '1.md': '# One\n\nText {{x}} here.',
    '2.md': '# Two\n\nMore.',
    'vars.json': { x: 'abc' },
    'a.tools.json': [tool('p', { a: {}, b: {} }), tool('q')],
  }
  it.each([
    ['variable', { 'vars.json': { x: 'abd' } }, { variable: 'x', file: 'b/1.md', line: 3, column: 6 }],
    ['variable', { 'vars.json': { x: 'ab' } }, { variable: 'x', line: 3, column: 6 }],
    ['text', { '1.md': '# One\n\nText {{x}}d here.' }, { variable: null, line: 3, column: 11 }],
    ['text', { '1.md': '# One\n\nText {{x}} here.\n\n# Three' }, { section: '1', line: 5, column: 4 }],
    ['whitespace', { '2.md': '# Two\n\n\nMore.' }, { section: '2', line: 3 }],
    ['section-added', { '1a.md': '# Tw' }, { section: '1a', file: 'b/1a.md', line: 1, column: 1 }],
    ['section-added', { '3.md': 'Last' }, { section: '3' }],
    ['section-removed', { '1.md': '' }, { section: '1', file: 'a/1.md', side: 'before' }],
    ['section-order', { '2.md': section({ order: -1 }, '# Two\n\nMore.') }, { section: '2', line: 4 }],
    [
      'tool',
      { 'a.tools.json': [tool('p', { a: {}, c: {} }), tool('q')] },
      { part: 'tools', section: 'p', line: 9 },
    ],
    ['tool', { 'a.tools.json': [tool('p', { a: {}, b: {} })] }, { section: 'q', side: 'before' }],
    ['key-order', { 'a.tools.json': [tool('p', { b: {}, a: {} }), tool('q')] }, { section: 'p', line: 8 }],
    ['tool-order', { 'dsh-prompt.json': { toolOrder: ['q', '<unlisted-tools>'] } }, { section: 'q' }],
  ])('gives the cause %s for %j', (cause, edit, expected) => {
    expect(diff(pair(base, edit), 'a', 'b').firstChange).toMatchObject({ cause, ...expected })
  })

  it('blames the section that lost its last paragraph, though the next starts alike', () => {
    const dir = pair({ '1.md': 'One\n\n# Extra', '2.md': '# Two' }, { '1.md': 'One' })
    expect(diff(dir, 'a', 'b').firstChange).toMatchObject({ section: '1', cause: 'text' })
  })

  it("follows the provider's order of parts", () => {
    const dir = pair(base, { '2.md': 'Other', 'a.tools.json': [tool('p')] })
    expect(diff(dir, 'a', 'b').firstChange.part).toBe('system')
    expect(diff(dir, 'a', 'b', '--provider', 'anthropic')).toMatchObject({
      firstChange: { part: 'tools' },
      tokens: { tokenizer: 'claude', exact: false },
    })
  })

  it('shows half a character as bytes', () => {
    const { firstChange } = diff(
      pair({ '1.md': 'x 𪚥' }, { '1.md': 'x 𪚤' }),
      'a',
      'b',
      '--tokenizer',
      'cl100k',
    )
    expect(firstChange).toMatchObject({ before: '\\xA5', after: '\\xA4', byte: 2, column: 3 })
  })

  it('is null when text only moves between sections, or a section that is off is edited', () => {
    const off = text => section({ when: 'flag' }, text)
    const dir = pair(
      { '1.md': 'One\n\nTwo', '2.md': 'Three', '3.md': off('Old'), 'vars.json': { flag: false } },
      { '1.md': 'One', '2.md': 'Two\n\nThree', '3.md': off('New') },
    )
    const { firstChange, changed, sections, tokens } = diff(dir, 'a', 'b')
    expect([firstChange, changed, tokens.shared]).toEqual([null, true, tokens.before])
    expect(sections).toContainEqual({ name: '3', change: 'edited', off: true })
  })
})

describe('what the provider reuses', () => {
  const long = 'A sentence that fills the stable block. '.repeat(80).trim()
  const files = {
    '1.md': long,
    '2.md': 'User {{user}}. Be kind.',
    'dsh-prompt.json': { variables: { user: { changes: 'conversation', example: 'ann' } } },
  }

  it('runs to the last marker that survives and covers the minimum', () => {
    const dir = pair(files, { '2.md': 'User {{user}}. Be curt.' })
    const { cache, standIns } = diff(dir, 'a', 'b', '--model', 'claude-opus-5')
    const first = JSON.parse(run(dir, ['explain', 'b', '--json', '--model', 'claude-opus-5']).stdout)
      .sections[0]
    expect(cache).toMatchObject({ provider: 'anthropic', verdict: 'hit', reusable: first.marker.covers })
    expect(standIns).toEqual([{ name: 'user', by: 'example' }])
    expect(diff(dir, 'a', 'b', '--model', 'claude-opus-4-5').cache).toMatchObject({
      reusable: 0,
      blocked: 'below-minimum',
    })
  })

  it('is nothing when a block changes at its very end, and a multiple of the step without markers', () => {
    const dir = pair(files, { '1.md': `${long} More.` })
    expect(diff(dir, 'a', 'b', '--model', 'claude-opus-5').cache.reusable).toBe(0)
    const { cache, tokens } = diff(dir, 'a', 'b', '--provider', 'vllm')
    expect(cache.reusable % 16).toBe(0)
    expect(Math.abs(cache.reusable - tokens.shared)).toBeLessThan(16)
  })

  it('says when the model is unknown', () => {
    const dir = pair(files, { '1.md': 'New' })
    expect(diff(dir, 'a', 'b', '--model', 'claude-future-9').cache.modelKnown).toBe(false)
    expect(run(dir, ['diff', 'a', 'b', '--model', 'claude-future-9']).stdout).toMatch(
      /claude-future-9 is unknown/,
    )
  })
})

describe('what can be compared', () => {
  const files = {
    'prompts/1.md': 'For {{team}}.',
    'prompts/2.md': 'Be kind.',
    'prompts/r/2.md': section({ scope: 'r' }, 'Be strict.'),
    'prompts/ctx.md': section({ kind: 'context' }, 'In the repository.'),
    'prompts/vars.json': { team: 'one' },
  }

  it('takes two sets of values, or two scopes, of one folder', () => {
    const dir = project({ ...files, 'x.env': 'TEAM=two' })
    expect(diff(dir, '--before-vars', 'x.env').firstChange).toMatchObject({
      variable: 'team',
      before: ' two',
      after: ' one',
    })
    const { scopes } = diff(dir, '--before-scope', 'global', '--scope', 'r')
    expect(scopes).toMatchObject([{ scope: 'r', firstChange: { file: 'prompts/r/2.md', after: ' strict' } }])
  })

  it('takes a saved build or a finished prompt against a folder', () => {
    const dir = project(files)
    run(dir, ['build', '--format', 'json', '--out', 'saved.json'])
    run(dir, ['build', '--out', 'prompt.txt'])
    expect(diff(dir, 'saved.json', 'prompts').scopes).toMatchObject([{ changed: false, sections: [] }])
    write(dir, { 'prompts/2.md': 'Be calm.' })
    for (const before of ['saved.json', 'prompt.txt']) {
      expect(diff(dir, before, 'prompts').scopes).toMatchObject([
        { firstChange: { file: 'prompts/2.md', column: 4, cause: 'text' } },
      ])
    }
  })

  it('takes two lone files, whatever their names', () => {
    const dir = project({ 'old.md': 'Alpha beta', 'new.md': 'Gamma beta' })
    expect(diff(dir, 'old.md', 'new.md')).toMatchObject({
      firstChange: { cause: 'text' },
      sections: [{ change: 'edited' }],
    })
  })

  it('counts a new or vanished scope as a change', () => {
    const dir = pair({ '1.md': 'One' }, { 'r.md': section({ scope: 'r' }, 'Two') })
    expect(diff(dir, 'a', 'b').scopes).toMatchObject([
      { changed: false },
      { scope: 'r', changed: true, status: 'added' },
    ])
    expect(diff(dir, 'b', 'a', '--exit-code')).toMatchObject({
      status: 1,
      scopes: [{}, { changed: true, status: 'removed' }],
    })
  })

  it('prints nothing after an error', () => {
    const dir = pair({ '1.md': 'One' }, { '1.md': '{{nope}}' })
    expect(run(dir, ['diff', 'a', 'b'])).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('b/1.md:1:1'),
    })
    expect(run(dir, ['diff', 'a', 'a', '--scope', 'typo'])).toMatchObject({ status: 1, stdout: '' })
  })
})

describe('git revisions', () => {
  function repository() {
    const dir = project({
      'prompts/1.md': 'One two three {{x}}.',
      'prompts/vars.json': { x: 'old' },
      'prod.json': { x: 'p1' },
    })
    commit(dir)
    return dir
  }

  it("reads the revision's own settings and values, and leaves the work tree alone", () => {
    const dir = repository()
    write(dir, { 'prompts/vars.json': { x: 'new' }, 'prod.json': { x: 'p2' }, 'local.json': { x: 'same' } })
    const [state, index] = [git(dir, 'status', '--porcelain'), readFileSync(join(dir, '.git/index'))]
    expect(diff(dir).firstChange).toMatchObject({ before: ' old', after: ' new' })
    expect(diff(join(dir, 'prompts'), '.').firstChange).toMatchObject({ file: '1.md', after: ' new' })
    expect(diff(dir, '--vars', 'prod.json').firstChange).toMatchObject({ before: '1', after: '2' })
    expect(diff(dir, '--vars', 'local.json').changed).toBe(false)
    expect(readFileSync(join(dir, '.git/index'))).toEqual(index)
    expect(git(dir, 'status', '--porcelain')).toBe(state)
  })

  it('follows links, ignore globs and odd names as on disk', () => {
    const dir = project({
      'common/rules.md': 'Shared',
      'common/more/x.md': 'More',
      'my [p]/日本 語.md': 'Text',
      'my [p]/drafts/a.md': '{{broken',
      'my [p]/dsh-prompt.json': { ignore: ['drafts/**'] },
    })
    symlinkSync('../common/rules.md', join(dir, 'my [p]/link.md'))
    symlinkSync('../common/more', join(dir, 'my [p]/dir'))
    commit(dir)
    expect(diff(dir, 'HEAD', 'my [p]')).toMatchObject({ changed: false, stderr: '' })
    write(dir, { 'common/more/x.md': 'Less' })
    expect(diff(dir, 'HEAD', 'my [p]').firstChange).toMatchObject({ file: 'my [p]/dir/x.md', before: 'More' })
  })

  it('gates only with an explicit BEFORE', () => {
    const dir = repository()
    write(dir, { 'prompts/1.md': 'One two four {{x}}.' })
    expect(run(dir, ['diff', '--exit-code'])).toMatchObject({ status: 2, stdout: '' })
    expect(run(dir, ['diff', 'prompts', '--min-shared', '1']).status).toBe(2)
    expect(diff(dir, 'HEAD', '--exit-code').status).toBe(1)
    expect(diff(dir, 'HEAD', '--min-shared', '40')).toMatchObject({
      status: 0,
      tokens: { before: 5, shared: 2 },
    })
    expect(diff(dir, 'HEAD', '--min-shared', '41')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('below-min-shared'),
    })
  })

  it('reports a base that is absent or broken, and fails a gate that cannot judge', () => {
    const dir = project({ 'x.txt': '' })
    commit(dir)
    write(dir, { 'prompts/1.md': '{{typo}}' })
    commit(dir)
    write(dir, { 'prompts/1.md': 'Fine' })
    expect(diff(dir, 'HEAD~1', '--exit-code')).toMatchObject({ status: 1, base: 'absent', changed: true })
    expect(diff(dir, 'HEAD~1', '--min-shared', '99').status).toBe(0)
    expect(diff(dir, 'HEAD', '--exit-code', '--allow-broken-base').status).toBe(0)
    expect(diff(dir, 'HEAD', '--min-shared', '99')).toMatchObject({
      status: 1,
      base: 'broken',
      stderr: expect.stringContaining('unknown-variable at prompts/1.md:1'),
    })
  })

  it.each(['HEAD~1', 'origin/main', 'main'])('gives a shallow clone the fetch that brings %s', revision => {
    const origin = repository()
    git(origin, 'checkout', '-qb', 'feature')
    write(origin, { 'prompts/1.md': 'Changed {{x}}.' })
    commit(origin)
    const clone = project()
    git(clone, 'clone', '-q', '--depth=1', `file://${origin}`, '.')
    const { status, stderr } = run(clone, ['diff', revision])
    expect(status).toBe(2)
    git(clone, .../git (fetch .*)/.exec(stderr)[1].split(' '))
    expect(diff(clone, revision).changed).toBe(true)
  })

  it('never hands git an option, and lets an existing path win', () => {
    const dir = repository()
    expect(run(dir, ['diff', '--', '--output=x', 'prompts'])).toMatchObject({ status: 2, stdout: '' })
    expect(git(dir, 'status', '--porcelain')).toBe('')
    write(dir, { 'main/1.md': 'Elsewhere' })
    expect(diff(dir, 'main', 'prompts').firstChange.before).toMatch(/^El/)
    rmSync(join(dir, '.git'), { recursive: true })
    expect(run(dir, ['diff'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('not in a git repository'),
    })
  })
})

describe('reports for people', () => {
  it('marks changed words and invisible characters, and gives a shared finding once', () => {
    const dir = pair(
      { '1.md': 'Be concise now.\nA b\nend', 'r.md': section({ scope: 'r' }, 'R') },
      { '1.md': 'Be brief now.\nA\u200b\u00a0b \nend' },
    )
    const { stdout } = run(dir, ['diff', 'a', 'b'])
    expect(stdout).toContain('+ A<U+200B><U+00A0>b·')
    expect(stdout.match(/Prefix cache breaks at token 1 of \d+: {2}" concise" → " brief"/g)).toHaveLength(1)
    expect(run(dir, ['diff', 'a', 'b'], { env: { NO_COLOR: '', FORCE_COLOR: '1' } }).stdout).toContain(
      '\x1b[7mbrief\x1b[27m',
    )
  })

  it("keeps a prompt's and a file name's text from acting on a terminal, a CI log or Markdown", () => {
    const hostile = '\x1b[2J\n::error::x\n```\n````\n<script>alert(1)</script> @all ##[error]'
    const name = '`<b>|\x1b[31m.md'
    const dir = pair({ [name]: '::error::kept\nOld' }, { [name]: `::error::kept\n${hostile}` })
    for (const format of ['pretty', 'markdown', 'json']) {
      const { stdout } = run(dir, ['diff', 'a', 'b', '--format', format])
      expect(stdout).not.toContain('\x1b')
      expect(stdout).not.toMatch(/^\s*::|##\[/m)
    }
    const html = new MarkdownIt({ html: true }).render(
      run(dir, ['diff', 'a', 'b', '--format', 'markdown']).stdout,
    )
    expect(html).not.toMatch(/<script|<b>/)
    expect(html.match(/<pre>/g)).toHaveLength(1)
  })

  it('hides a value that looks like a credential, but shows that it changed', () => {
    const [old, now] = ['a', 'b'].map(letter => `ghp_${`${letter}1B2c3D4e`.repeat(4)}`)
    const dir = project({
      'prompts/1.md': 'Use {{auth}} here.',
      'old.env': `AUTH=${old}`,
      'new.env': `AUTH=${now}`,
    })
    for (const format of ['pretty', 'markdown', 'json']) {
      const { stdout } = run(dir, [
        'diff',
        '--before-vars',
        'old.env',
        '--vars',
        'new.env',
        '--format',
        format,
      ])
      expect(stdout).toContain('(hidden)')
      expect(stdout).not.toMatch(/1B2c|ghp_/)
      if (format !== 'json') expect(stdout).toContain('Use (hidden credential 2) here.')
    }
  })

  it('keeps Markdown within the size of a comment', () => {
    const many = word =>
      Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`${index}.md`, `${word} `.repeat(100)]))
    const { stdout } = run(pair(many('old'), many('new')), ['diff', 'a', 'b', '--format', 'markdown'])
    expect(stdout.length).toBeLessThan(65_536)
    expect(stdout).toMatch(/more changes, left out/)
  })
})

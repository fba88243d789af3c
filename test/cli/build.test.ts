import { spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { describe, expect, it } from 'vitest'
import { loadPrompts, renderPrompt, toRequest } from '@dsh-prompt/compiler'
import { build, withPrompts } from '../folder/build-folder.js'
import { BIN, ENV, project, ROOT, run, section, write } from '../helpers.js'

const SAVED = join(ROOT, 'fixtures/saved-build')
const read = (...path) => readFileSync(join(...path), 'utf8')
const json = (dir, ...args) => JSON.parse(build(dir, args).stdout)

describe('values', () => {
  it('lets each source win over those before it', () => {
    const from = (source, names) => Object.fromEntries([...names].map(name => [name, source]))
    const dir = withPrompts(
      {
        'a.md': '{{a}} {{b}} {{c}} {{d}} {{e}} {{f}} {{g}} {{h}}',
        'vars.json': from('defaults', 'abcdefgh'),
        'dsh-prompt.json': {
          scopes: { 'r/s': { vars: from('near', 'cdefgh') }, r: { vars: from('far', 'bcdefgh') } },
        },
      },
      { 'one.env': 'D=env\nE=env', 'h.txt': 'file\r\n', '.env': 'A=unasked' },
    )
    const args = [
      '--var',
      'g=x=y',
      '--var',
      'h=flag',
      '--var-file',
      'h=h.txt',
      '--env',
      'P_',
      '--vars',
      'one.env',
      '--vars',
      '-',
      '--scope',
      'r/s',
    ]
    const options = {
      input: JSON.stringify(from('stdin', 'efgh')),
      env: { P_F: 'process', P_G: 'process', A: 'unasked' },
    }
    expect(build(dir, args, options)).toMatchObject({
      stdout: 'defaults far near env stdin process x=y file\n',
      stderr: '',
    })
  })

  it('warns of a --var that nothing uses, and writes its value nowhere', () => {
    const result = build(withPrompts({ 'a.md': 'a' }), ['--var', 'key=hunter2', '--format', 'json'])
    expect(result).toMatchObject({ status: 0, problems: ['unused-value'] })
    expect(result.stdout + result.stderr).not.toContain('hunter2')
  })

  it('asks for a missing list in JSON, since --var cannot give one', () => {
    const settings = { variables: { skills: { type: 'array' } } }
    const dir = withPrompts({ 'a.md': '{{#each skills}}{{this}}{{/each}}', 'dsh-prompt.json': settings })
    expect(run(dir, ['build']).stderr).toContain('Give it with --vars FILE.json')
  })

  it('never builds from an example', () => {
    const settings = { variables: { cwd: { example: '/example' }, flag: { example: true } } }
    const dir = withPrompts({
      'a.md': '{{cwd}}',
      'b.md': section({ when: 'flag' }, 'on'),
      'dsh-prompt.json': settings,
    })
    for (const format of ['text', 'json', 'anthropic'])
      expect(build(dir, ['--format', format])).toMatchObject({
        stdout: '',
        problems: ['prompts/a.md:1:1 missing-value'],
      })
    expect(build(dir, ['--var', 'cwd=/real']).stdout).toBe('/real\n')
  })
})

describe('formats', () => {
  it('needs values only for what it prints', () => {
    const settings = {
      contextHeader: 'Now:',
      variables: { a: {}, b: {} },
      scopes: { quiet: { context: false } },
    }
    const dir = withPrompts({
      'a.md': '{{a}}',
      'b.md': section({ kind: 'context' }, '{{b}}'),
      'dsh-prompt.json': settings,
    })
    expect(build(dir, ['--var', 'a=1']).stdout).toBe('1\n')
    expect(build(dir, ['--var', 'b=2', '--format', 'context']).stdout).toBe('Now:\n\n2\n')
    expect(build(dir, ['--scope', 'quiet', '--format', 'context'])).toMatchObject({ status: 0, stdout: '' })
  })

  it('writes a saved build with its hash and byte ranges', () => {
    const { system, hash, sections } = json(SAVED, '--var', 'cwd=/中', '--format', 'json')
    expect(hash).toBe(createHash('sha256').update(system).digest('hex'))
    expect(
      sections.map(({ file, changes, start, end }) => [
        file,
        changes,
        Buffer.from(system).toString('utf8', start, end),
      ]),
    ).toEqual([
      ['identity.md', 'never', 'You are Café, a careful assistant.'],
      ['place.md', 'conversation', 'You work in /中.'],
    ])
  })

  it('still writes, and opens, the saved build of format 1', () => {
    const saved = read(SAVED, 'format-1.json')
    expect(build(SAVED, ['--var', 'cwd=/repo', '--format', 'json']).stdout).toBe(saved)
    expect(build(SAVED, ['format-1.json', '--format', 'json']).stdout).toBe(saved)
    expect(json(SAVED, 'format-1.json', '--format', 'anthropic')).toEqual(
      json(SAVED, '--var', 'cwd=/repo', '--format', 'anthropic'),
    )
    expect(build(project({ 'new.json': { formatVersion: 2 } }), ['new.json']).problems).toEqual([
      'new.json:2:20 invalid-build',
    ])
  })

  it('changes cacheKey with the tools and the first block, and with nothing else', () => {
    const key = (files, cwd = 'x') =>
      json(
        withPrompts({ 'a.md': 'a', 'b.md': '{{cwd}}', ...files }),
        '--format',
        'json',
        '--var',
        `cwd=${cwd}`,
      ).cacheKey
    const base = key({})
    expect(key({ 'c.md': 'later' }, 'y')).toBe(base)
    expect(new Set([base, key({ 'a.md': 'b' }), key({ 'a.tools.json': [{ name: 't' }] })]).size).toBe(3)
  })

  it.each([
    ['anthropic', 'claude-sonnet-4-5'],
    ['openai', 'gpt-5'],
    ['openai-chat', 'gpt-5'],
    ['deepseek', 'deepseek-chat'],
    ['bedrock', 'anthropic.claude-sonnet-4-5'],
  ])('writes the %s fragment that the library gives', async (format, model) => {
    const assembly = await (
      await loadPrompts(join(SAVED, 'prompts'))
    ).assemble({ variables: { cwd: '/repo' } })
    expect(json(SAVED, '--var', 'cwd=/repo', '--format', format, '--model', model)).toEqual(
      toRequest(assembly, format, { model }),
    )
  })

  it('writes the gemini and ai-sdk fragments as plain JSON', () => {
    const {
      system,
      tools: [{ parameters }],
    } = JSON.parse(read(SAVED, 'format-1.json'))
    const gemini = json(SAVED, 'format-1.json', '--format', 'gemini')
    expect(gemini.systemInstruction.parts.map(({ text }) => text).join('')).toBe(system)
    expect(gemini.tools[0].functionDeclarations[0].parametersJsonSchema).toEqual(parameters)
    expect(json(SAVED, 'format-1.json', '--format', 'ai-sdk').tools.read.inputSchema).toEqual(parameters)
  })

  it('takes a lone file as a section, or as a finished prompt', () => {
    const finished = '---\na: b\n---\n{{ x }} \u001b[2J \n'
    const dir = project({ 'a.md': finished, 'a.txt': finished })
    expect(run(dir, ['build', 'a.md']).stderr).toContain('--literal')
    expect([build(dir, ['a.md', '--literal']).stdout, build(dir, ['a.txt']).stdout]).toEqual([
      finished,
      finished,
    ])
  })

  it('drops what the library drops to meet a budget, and names it', async () => {
    const words = 'many more words '.repeat(20).trim()
    const dir = withPrompts({
      'a.md': section({ priority: 2 }, words),
      'b.md': section({ priority: 1 }, words),
      'c.md': 'kept',
      'a.tools.json': [{ name: 't' }],
      'dsh-prompt.json': { maxTokens: 100 },
    })
    for (const [maxTokens, dropped] of [
      [undefined, ['b']],
      [40, ['b', 'a']],
      [500, []],
    ]) {
      const assembly = await (await loadPrompts(join(dir, 'prompts'), { maxTokens })).assemble()
      expect(assembly.dropped).toEqual(dropped)
      expect(build(dir, maxTokens ? ['--max-tokens', `${maxTokens}`] : [])).toMatchObject({
        stdout: `${renderPrompt(assembly)}\n`,
        problems: dropped.map(name => `prompts/${name}.md:2:11 section-dropped`).sort(),
      })
    }
    expect(build(dir, ['--max-tokens', '2'])).toMatchObject({ status: 1, stdout: '' })
  })
})

describe('output files', () => {
  const ALL = ['--all-scopes', '--out-dir', 'out']
  const scoped = () => withPrompts({ 'a.md': 'a', 'b.md': section({ scope: 'r/s' }, 'b') })

  it('writes a file for each scope, and only those that change', () => {
    const dir = scoped()
    expect(build(dir, ALL)).toMatchObject({ status: 0, stdout: '' })
    expect(readdirSync(join(dir, 'out'), { recursive: true }).sort()).toEqual([
      'global.txt',
      'r',
      'r.txt',
      join('r', 's.txt'),
    ])
    const { ino } = statSync(join(dir, 'out/r.txt'))
    write(dir, { 'prompts/b.md': section({ scope: 'r/s' }, 'new') })
    build(dir, ALL)
    expect([read(dir, 'out/r/s.txt'), statSync(join(dir, 'out/r.txt')).ino]).toEqual(['a\n\nnew\n', ino])
  })

  it('changes no file when any scope has an error', () => {
    const dir = scoped()
    build(dir, ALL)
    write(dir, { 'prompts/a.md': 'new', 'prompts/b.md': section({ scope: 'r/s' }, '{{oops}}') })
    expect([build(dir, ALL).status, read(dir, 'out/global.txt')]).toEqual([1, 'a\n'])
  })

  it('compares with --check and writes nothing', () => {
    const dir = scoped()
    const check = () => build(dir, ['--out', 'p.txt', '--check'])
    expect(check()).toMatchObject({ status: 1, problems: ['p.txt:1:1 out-of-date'] })
    build(dir, ['--out', 'p.txt'])
    expect(check()).toMatchObject({ status: 0, stdout: '', stderr: '' })
    write(dir, { 'prompts/a.md': 'a\nmore' })
    expect([check().problems, read(dir, 'p.txt')]).toEqual([['p.txt:2:1 out-of-date'], 'a\n'])
  })
})

describe('failures', () => {
  it('reports every problem in one run, and prints no prompt', () => {
    const dir = withPrompts({
      'a.md': '{{ x }}\n\n{{y}}',
      'b.md': section({ oder: 1 }, 'b'),
      'c.md': section({ complete: true, scope: 'r' }, ''),
    })
    expect(build(dir)).toMatchObject({
      status: 1,
      stdout: '',
      problems: [
        'prompts/a.md:1:1 malformed-reference',
        'prompts/a.md:3:1 unknown-variable',
        'prompts/b.md:2:1 invalid-frontmatter',
      ],
    })
    expect(build(dir, ['--scope', 'r']).problems).toContain('prompts/c.md:2:11 empty-complete')
  })

  it('shows a code frame and a suggestion, in colour only when asked', () => {
    const dir = withPrompts({ 'a.md': 'For {{prodcut}}.', 'vars.json': { product: 'x' } })
    expect(run(dir, ['build'], { env: { FORCE_COLOR: '1', COLUMNS: '' } }).stderr).toBe(
      'prompts/a.md:1:5  error  unknown-variable\n  1 | For {{prodcut}}.\n    |     ^^^^^^^^^^^\n' +
        '  No variable is named "prodcut". Did you mean "product" (prompts/vars.json:2)?\n',
    )
    expect(run(dir, ['build'], { env: { NO_COLOR: '', FORCE_COLOR: '1' } }).stderr).toContain('\u001b[31m')
  })

  it.each([
    [2, 'missing'],
    [2, '--bogus'],
    [2, '--format yaml'],
    [2, '--check'],
    [2, '--all-scopes'],
    [2, '--literal'],
    [2, '--max-tokens 0'],
    [2, '--var novalue'],
    [2, '--vars missing.json'],
    [2, '--vars values.yaml'],
    [2, '--format anthropic --provider gemini'],
    [2, '--out prompts/new/b.md'],
    [2, '--out prompts/vars.json'],
    [2, '--out prompts'],
    [2, '--vars v.json --out v.json'],
    [1, '--scope nobody'],
    [1, 'v.json'],
  ])('exits %i for %s, with a message and no stack', (status, args) => {
    const result = run(withPrompts({ 'a.md': 'a' }, { 'v.json': {} }), ['build', ...args.split(' ')])
    expect(result).toEqual({ status, stdout: '', stderr: expect.stringContaining('error') })
    expect(result.stderr).not.toMatch(/^\s+at /m)
  })
})

describe('the process', () => {
  const LARGE = '中 line\n'.repeat(500_000)

  it('sends large output whole through a pipe', () => {
    expect(build(withPrompts({ 'a.md': LARGE })).stdout === LARGE).toBe(true)
  })

  it('ends quietly when its reader leaves early', async () => {
    const child = spawn(process.execPath, [BIN, 'build'], { cwd: withPrompts({ 'a.md': LARGE }), env: ENV })
    child.stdout.once('data', () => child.stdout.destroy())
    expect(await Promise.all([text(child.stderr), once(child, 'exit')])).toEqual(['', [0, null]])
  })

  it('prints its version, and help with examples', () => {
    expect(run(ROOT, ['--version']).stdout).toBe(`${JSON.parse(read(ROOT, 'package.json')).version}\n`)
    expect(run(ROOT, ['build', '--help'])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('Examples:'),
    })
  })

  it('builds the example folder with no flags', () => {
    expect(run(ROOT, ['build'])).toEqual({
      status: 0,
      stdout: expect.stringMatching(/^You are /),
      stderr: '',
    })
  })
})

it('names an output file that no scope builds any more, and leaves it', () => {
  const dir = project({ 'prompts/a.md': 'One', 'built/gone.txt': 'Old', 'built/notes.md': 'Mine' })
  const { status, stderr } = run(dir, ['build', '--all-scopes', '--out-dir', 'built'])
  expect([status, stderr.match(/.*stale-output/g)]).toEqual([
    0,
    ['built/gone.txt:1:1  warning  stale-output'],
  ])
  expect(readFileSync(join(dir, 'built/gone.txt'), 'utf8')).toBe('Old')
})

it('masks a credential on the line that a code frame quotes', () => {
  const { stderr } = run(project({ 'prompts/a.md': `Use ghp_${'a1B2c3D4e'.repeat(4)} for {{typo}}` }), [
    'build',
  ])
  expect(stderr).toMatch(/Use \*+ for \{\{typo\}\}/)
})

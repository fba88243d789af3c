import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync, watch } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { planImport } from '../../src/import/plan.js'
import { loadPrompts, renderPrompt } from '@dsh-prompt/compiler'
import { BIN, project, ROOT, run, write } from '../helpers.js'

function imported(content, { name = 'in.md', flags = [] } = {}) {
  const dir = project({ [name]: content })
  const result = run(dir, ['import', name, '--out', 'prompts', ...flags])
  return {
    ...result,
    dir,
    files: () => readdirSync(join(dir, 'prompts')).sort(),
    read: file => readFileSync(join(dir, 'prompts', file), 'utf8'),
    build: (...args) => run(dir, ['build', ...args]).stdout,
  }
}

const prose = length => 'word '.repeat(length / 5).trim()

describe('splitting', () => {
  test('each main heading starts a file, with its small sub-headings and with gaps in the order', () => {
    const text = '# Agent\n\n## Role\n\nHelp.\n\n### Detail\n\nMore.\n\n## Style\n\nBe brief.\n'
    const { files, read, build, stdout } = imported(text)
    expect(files()).toEqual(['agent.md', 'style.md'])
    expect(read('style.md')).toBe('---\norder: 20\n---\n## Style\n\nBe brief.\n')
    expect(build()).toBe(text)
    expect(stdout).toContain('rebuilds the same text.\n')
  })

  test('a large section is split at its sub-headings, and tiny ones stay together', () => {
    const text = `# A\n\n${prose(3000)}\n\n## B\n\nx\n\n## C\n\n${prose(3000)}\n\n## D\n\nx\n\n# E\n\nx\n`
    expect(imported(text).files()).toEqual(['a.md', 'b.md', 'e.md'])
  })

  test('without headings, paragraphs split, and a list or fence stays with its lead-in', () => {
    const text = 'You are a helper in a shop.\n\nRun this:\n\n```\na\n\nb\n```\n\n- then this\n'
    const { files, build } = imported(text, { name: 'in.txt' })
    expect(files()).toEqual(['run-this-a-b-then.md', 'you-are-a-helper-in.md'])
    expect(build()).toBe(text)
  })

  test('a heading where a cut would change the text is reported with its line', () => {
    const text = '# A\n\nx\n\n\n# B\n\ny  \n\n# C\nz\n# D\n\nw\n\n# E\n\nv\n'
    const { files, build, stdout } = imported(text)
    expect(files()).toEqual(['a.md', 'e.md'])
    expect(stdout).toContain('3 headings (first on line 6)')
    expect(build()).toBe(text)
  })

  test('names are readable, distinct under case folding, and neither skipped nor reserved', () => {
    const titles = [
      'README',
      'CON',
      '_x',
      '../A/b:c?',
      'Straße',
      'STRASSE',
      'strasse 2',
      '规则',
      '🎉',
      '𠀀'.repeat(99),
    ]
    const text = `${titles.map(title => `# ${title}\n\nText.`).join('\n\n')}\n`
    const { files, build } = imported(text)
    const stems = [
      'readme-section',
      'con-section',
      'x',
      'a-b-c',
      'straße',
      'strasse-2',
      'strasse-2-2',
      '规则',
      'section',
    ]
    expect(files()).toEqual([...stems, '𠀀'.repeat(40)].map(stem => `${stem}.md`).sort())
    expect(build()).toBe(text)
  })

  test('random Markdown rebuilds byte for byte, with the kept names filled in', async () => {
    const piece = fc.constantFrom(
      ...[
        '\n',
        '\n\n',
        '\n\n',
        '\n\n# ',
        '\n\n## ',
        ' ',
        '    ',
        '\t',
        '\u00a0',
        '\ufeff',
        '\u2028',
        'word',
        '日本',
      ],
      ...['---', '===', '```', '~~~', '> ', '- ', '<div>', '<!--', '-->', 'order: 1', prose(2500)],
      ...['{', '}', '{{', '}}', '{{a}}', '{{b}}', '{{ a }}', '{{#raw}}', '{{/raw}}', '$&'],
    )
    const dir = project()
    let runs = 0
    let splits = 0
    const rebuilds = async (pieces, keep) => {
      const text = `Start${pieces.join('')}`.trimEnd()
      const out = join(dir, String(runs++))
      write(dir, { 'in.md': text })
      const plan = await planImport(join(dir, 'in.md'), { out, keep: new Set(keep ? ['a'] : []) }, [])
      write(out, Object.fromEntries(plan.files))
      if (plan.sections > 1) splits++
      const assembly = await (await loadPrompts(out)).assemble({ variables: { a: 'VALUE' } })
      expect(renderPrompt(assembly)).toBe(keep ? text.replaceAll('{{a}}', 'VALUE') : text)
    }
    const texts = fc.array(piece, { maxLength: 80, size: 'max' })
    await fc.assert(fc.property(texts, fc.boolean(), rebuilds), { seed: 6, numRuns: 400 })
    expect(splits).toBeGreaterThan(100)
  })
})

describe('what is left out', () => {
  test('a BOM, line ends, foreign frontmatter and outer white space are each named', () => {
    const { stdout, build } = imported(
      '\ufeff---\r\nglobs: *.ts\r\n\r\nalwaysApply: [\r\n---\r\n\r\n  One\r\nTwo  \r\n',
      {
        name: 'rule.mdc',
      },
    )
    for (const note of [
      'byte order mark',
      'became LF',
      'line 5, is left out unread (globs, alwaysApply)',
      'white space',
    ])
      expect(stdout).toContain(note)
    expect(build()).toBe('  One\nTwo\n')
  })

  test.each([
    '---\nBe careful.\n---\nText.\n',
    '---\n\n# Title\n\nnote: this\n\n---\n\nText.\n',
    '---\nnote: this\n\nAnd prose.\n---\nText.\n',
    '---\nRole: helper\n---\nText.\n',
    '---\nname: never closed\n',
    '---js\nthrow 1\n---\nText.\n',
  ])('an opening rule loses no text: %j', text => {
    const { stdout, build } = imported(text)
    expect(stdout).toContain('kept as text')
    expect(build()).toBe(text)
  })
})

describe('braces', () => {
  const text = 'In {{cwd}}, write {{ x }}, {{name}} and {{{cwd}}}.\n'

  test('they stay literal, and the summary offers the names', () => {
    const { build, stdout } = imported(text)
    expect(build()).toBe(text)
    expect(stdout).toContain('--keep-vars cwd,name')
  })

  test('--keep-vars declares its names, and warns of one that does not occur', () => {
    const { build, read, stdout, stderr } = imported(text, { flags: ['--keep-vars', 'cwd, nmae'] })
    expect(build('--var', 'cwd=/repo')).toBe('In /repo, write {{ x }}, {{name}} and {/repo}.\n')
    expect(JSON.parse(read('dsh-prompt.json'))).toEqual({ variables: { cwd: {} } })
    expect(stdout).toContain('dsh-prompt build prompts --var cwd=VALUE')
    expect(stderr).toContain('no {{nmae}}. Did you mean "name"?')
  })
})

describe('a captured request', () => {
  test.each(['anthropic', 'openai', 'openai-chat', 'deepseek', 'gemini', 'bedrock', 'ai-sdk', 'json'])(
    'the %s format gives back its system text and tools',
    format => {
      const values = ['--var', 'cwd=/repo', '--var', 'branch=main', '--model', 'some-model']
      const built = as => run(ROOT, ['build', ...values, '--format', as]).stdout
      const { system, tools } = JSON.parse(built('json'))
      const { build } = imported(built(format), { name: 'request.json' })
      expect(JSON.parse(build('--format', 'json'))).toMatchObject({ system, tools })
    },
  )

  test('tools keep their order, blocks become sections, and the summary says what changed', () => {
    const request = {
      model: 'claude-sonnet-4-5',
      system: ['One.', 'Two.', '\nThree.'].map(text => ({ type: 'text', text })),
      tools: [
        ...['write', 'read'].map(name => ({ name, input_schema: { type: 'object' } })),
        { type: 'web_search_20250305', name: 'web_search' },
      ],
      messages: [{ role: 'user', content: 'private' }],
    }
    const { build, files, read, stdout } = imported(request, { name: 'request.json' })
    const { system, tools } = JSON.parse(build('--format', 'json'))
    expect(system).toBe('One.\n\nTwo.\nThree.')
    expect(tools.map(tool => tool.name)).toEqual(['write', 'read'])
    expect(files()).toEqual(['core.tools.json', 'dsh-prompt.json', 'one.md', 'two-three.md'])
    expect(files().map(read).join()).not.toContain('private')
    for (const note of ['no line break (1)', 'built-in tools are left out (1)', 'Messages'])
      expect(stdout).toContain(note)
  })
})

describe('failing', () => {
  test.each([
    ['an empty file', ' \n', {}, 1, 'empty-prompt'],
    ['a file that is not UTF-8', Buffer.from([0xff, 0xfe, 0x41]), {}, 1, 'invalid-encoding'],
    ['other JSON', { a: 1 }, { name: 'in.json' }, 1, 'unknown-json'],
    [
      'text that no file can hold',
      { system: 'a\ud800', messages: [] },
      { name: 'in.json' },
      1,
      'import-mismatch',
    ],
    ['a bad name', 'Text', { flags: ['--keep-vars', 'Cwd'] }, 2, 'usage'],
  ])('%s writes nothing', (_, content, options, status, code) => {
    const result = imported(content, options)
    expect(result).toMatchObject({ status, stdout: '', stderr: expect.stringContaining(code) })
    expect(readdirSync(result.dir)).toHaveLength(1)
  })

  test('a folder with files, or a file, is never overwritten', () => {
    const dir = project({ 'in.md': 'New.', 'prompts/new.md': 'Mine.' })
    for (const out of ['prompts', 'in.md']) expect(run(dir, ['import', 'in.md', '--out', out]).status).toBe(2)
    expect(run(dir, ['build']).stdout).toBe('Mine.\n')
    expect(readFileSync(join(dir, 'in.md'), 'utf8')).toBe('New.')
  })

  test.skipIf(process.platform === 'win32')('a write that fails halfway leaves nothing behind', () => {
    const dir = project({ 'in.md': `# A\n\nSmall.\n\n# B\n\n${prose(50_000)}` })
    const command = [process.execPath, BIN, 'import', 'in.md', '--out', 'prompts']
    const { status } = spawnSync('sh', ['-c', 'ulimit -f 8; exec "$@"', 'sh', ...command], { cwd: dir })
    expect(status).toBe(2)
    expect(readdirSync(dir)).toEqual(['in.md'])
  })

  test('a kill in mid-write leaves no part of a folder', async () => {
    const dir = project({ 'in.md': '# Title\n\nText.\n\n'.repeat(3000) })
    const child = spawn(process.execPath, [BIN, 'import', 'in.md', '--out', 'prompts'], { cwd: dir })
    const watcher = watch(dir, () => child.kill('SIGKILL'))
    await once(child, 'exit')
    watcher.close()
    expect(readdirSync(dir)).toHaveLength(2)
    const out = join(dir, 'prompts')
    expect([0, 3000]).toContain(existsSync(out) ? readdirSync(out).length : 0)
  })
})

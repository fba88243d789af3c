import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import Ajv from 'ajv'
import { describe, expect, it } from 'vitest'
import { codesOf, diagnosticsOf } from '../core/failure.js'
import { ROOT, run } from '../helpers.js'
import { build, load, textOf, withPrompts } from './build-folder.js'

describe('JSON variables', () => {
  it('takes a BOM, comments and trailing commas, and prints values as typed', async () => {
    const vars =
      '\ufeff{\r\n// note\r\n"A": 1.10, "b": 12345678901234567890, /* x */ "c": true, "unused": [1],}'
    expect(await textOf({ 'a.md': '{{a}} {{b}} {{c}}', 'vars.json': vars })).toBe(
      '1.10 12345678901234567890 true',
    )
  })

  it.each([
    ['a list', '{"a": ["x"]}', 'invalid-value', '"a"'],
    ['an object', '{"a": {}}', 'invalid-value', '"a"'],
    ['half a character', '{"a": "\\ud83d"}', 'invalid-value', '"a"'],
    ['null', '{"a": null}', 'missing-value', '"a"'],
    ['keys that fold to one', '{"a": 1, "A": 2}', 'duplicate-name', '"A"'],
    ['a repeated key', '{"a": 1, "a": 2}', 'invalid-json', '"a"'],
    ['single quotes', "{'a': 1}", 'invalid-json', 'double quotes'],
    ['a Windows path', '{"a": "C:\\dir"}', 'invalid-json', 'backslash'],
    ['an empty file', '', 'invalid-json', 'empty'],
    ['a code fence', '```json\n{}\n```', 'invalid-json', 'fence'],
    ['NaN', '{"a": NaN}', 'invalid-json', 'finite numbers'],
    ['a list at the top', '[]', 'invalid-variables', 'object'],
  ])('refuses %s', async (_, vars, code, words) => {
    expect(await diagnosticsOf(() => textOf({ 'a.md': '{{a}}', 'vars.json': vars }))).toMatchObject([
      { code, line: 1, message: expect.stringContaining(words) },
    ])
  })
})

describe('env files', () => {
  const withEnv = (text, env) =>
    build(withPrompts({ 'a.md': text }, { '.env.prod': env }), ['--vars', '.env.prod'])

  it('reads them as dotenv does', () => {
    const env =
      '\ufeff# note\r\nexport A=one # comment\r\nB="two\r\nC=lines"\r\nC = \'C# $x\'\r\nD=\r\nUNUSED=#fff'
    expect(withEnv('{{a}}|{{b}}|{{c}}|{{d}}|', env)).toMatchObject({
      stdout: 'one|two\nC=lines|C# $x||\n',
      stderr: '',
    })
  })

  it.each(['A=C# and F#', 'A=#fff', 'A="open', 'A="C:\\new\\repo"', 'set A=1', '$env:A="x"'])(
    'refuses %s once it is referenced',
    line => {
      const { problems, stdout } = withEnv('{{a}}', `B=1\n${line}\n`)
      expect({ problems, stdout }).toEqual({
        problems: [expect.stringMatching(/^\.env\.prod:2:\d+ invalid-value$/)],
        stdout: '',
      })
    },
  )

  it('keeps a path in single quotes, and a line break in double ones', () => {
    const env = String.raw`A='C:\new'${'\n'}B="Rules:\nOne.\n"${'\n'}C="C:\dir" # \n`
    expect(withEnv('{{a}}|{{b}}|{{c}}', env).stdout).toBe('C:\\new|Rules:\nOne.\n|C:\\dir\n')
  })

  it('warns of a line that sets nothing, and refuses a value that it may continue', () => {
    expect(withEnv('{{a}}{{b}}', 'A=one\ntwo\nB=x\n\nstray').problems).toEqual([
      '.env.prod:1:1 invalid-value',
      '.env.prod:2:1 skipped-line',
      '.env.prod:5:1 skipped-line',
    ])
  })
})

it.each(['pretty', 'json'])('prints no value in a %s diagnostic', reporter => {
  const dir = withPrompts(
    {
      'a.md': '{{a}} {{b}} {{toke}}',
      'vars.json': '{"a": ["hunter2"], "k": "hunter2", "K": "hunter2"}',
      'dsh-prompt.json': '{"scopes": {"r": {"vars": {"a": "hunter2"}, "oops": 1}}}',
    },
    { 'a.env': 'B=hunter2#x\nhunter2\nTOKEN=hunter2', 'broken.json': '{"a": hunter2}', 'v.txt': 'hunter2\0' },
  )
  const flags = [
    '--vars=a.env',
    '--vars=broken.json',
    '--vars=a=hunter2',
    '--var=hunter2',
    '--var=z=hunter2',
    '--var-file=v=v.txt',
  ]
  const { stdout, stderr } = run(dir, ['build', ...flags, '--reporter', reporter])
  for (const code of [
    'invalid-value',
    'duplicate-name',
    'invalid-settings',
    'skipped-line',
    'invalid-json',
    'invalid-encoding',
    'usage',
  ])
    expect(stderr).toContain(code)
  expect(stdout + stderr).not.toContain('hunter2')
})

describe('tools files', () => {
  const schema = '{"type":"object","properties":{"z":{},"404":{},"__proto__":{},"1":{}}}'
  const toolsOf = async (file, scope) =>
    (await (await load({ 'a.tools.json': file })).assemble({ scope })).tools

  it.each([
    ['ours', `[{"name":"t","description":"d","parameters":${schema}}]`],
    ['Anthropic', `[{"name":"t","description":"d","input_schema":${schema}},]`],
    ['OpenAI', `[{"type":"function","function":{"name":"t","description":"d","parameters":${schema}}}]`],
    [
      'MCP',
      `{"tools":[{"name":"t","title":"T","description":"d","inputSchema":${schema}}],"nextCursor":null}`,
    ],
    [
      'JSON-RPC',
      `{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"t","description":"d","inputSchema":${schema}}]}}`,
    ],
  ])('reads the %s spelling and keeps the order of keys', async (_, file) => {
    expect(JSON.stringify(await toolsOf(file))).toBe(
      `[{"name":"t","description":"d","parameters":${schema}}]`,
    )
  })

  it('gives tools only to their scopes, and keeps strict', async () => {
    const file = { scope: 'a, b', tools: [{ name: 't', strict: true }] }
    expect([await toolsOf(file), await toolsOf(file, 'b')]).toMatchObject([[], [{ name: 't', strict: true }]])
  })

  it.each([
    ['a misspelt scope key', { scopes: 'a', tools: [] }, 'invalid-tool'],
    ['a scope on one tool', [{ name: 't', scope: 'a' }], 'invalid-tool'],
    ['a misspelt schema key', [{ name: 't', params: {} }], 'invalid-tool'],
    ['a condition on the file', { when: 'a', tools: [] }, 'invalid-tool'],
    ['a condition on one tool', [{ function: { name: 't', Unless: 'a' } }], 'invalid-tool'],
    ['one page of a listing', { result: { tools: [], nextCursor: 'x' } }, 'invalid-tool'],
    ['a lone tool', { name: 't' }, 'invalid-tool'],
    ['one name twice', [{ name: 't' }, { name: 't' }], 'duplicate-name'],
  ])('refuses %s', async (_, file, code) => {
    expect(await codesOf(() => toolsOf(file))).toEqual([code])
  })

  it('reports a name that no file defines, even in a scope that is not built', () => {
    const settings = '{"scopes": {"r": {"hideTools": ["raed"]}}}'
    const dir = withPrompts({ 'a.md': 'a', 'a.tools.json': [{ name: 'read' }], 'dsh-prompt.json': settings })
    expect(build(dir).problems).toEqual(['prompts/dsh-prompt.json:1:33 unknown-tool'])
  })
})

describe('the shipped JSON Schema', () => {
  const fits = new Ajv({ allowUnionTypes: true }).compile(
    JSON.parse(readFileSync(join(ROOT, 'dist/schema.json'), 'utf8')),
  )
  const everything = {
    $schema: 'schema.json',
    provider: 'anthropic',
    model: 'claude-sonnet-4-5',
    tokenizer: 'o200k',
    cache: { ttl: '5m', markers: true, minTokens: 0, readPrice: 0.1, writePrice: 1.25 },
    variables: { cwd: { changes: 'turn', example: 1, description: '' } },
    scopes: {
      r: { vars: { a: null }, onlyTools: [], hideTools: ['t'], context: false, maxTokens: 1, maxBytes: 1 },
    },
    toolOrder: ['<unlisted-tools>'],
    maxTokens: 5,
    maxBytes: 5,
    contextHeader: '',
    ignore: ['drafts/**'],
    rules: { 'duplicate-content': 'off' },
  }

  /** Each copy of `value` with one part replaced, or with an unknown key added. */
  function* mutations(value) {
    yield* [null, true, -1, 1.5, '', 'word', ['<unlisted-tools>'], [1], {}]
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return
    yield { ...value, unknown: {} }
    for (const key of Object.keys(value))
      for (const item of mutations(value[key])) yield { ...value, [key]: item }
  }

  it('agrees with the loader on every key, right or wrong', async () => {
    const verdicts = new Set()
    for (const settings of [everything, ...mutations(everything)]) {
      const loading = load({ 'a.md': 'a', 'dsh-prompt.json': JSON.stringify(settings) })
      const codes = await loading.then(
        () => [],
        ({ diagnostics }) => diagnostics.map(({ code }) => code),
      )
      expect(!codes.includes('invalid-settings'), JSON.stringify(settings)).toBe(fits(settings))
      verdicts.add(fits(settings))
    }
    expect([...verdicts]).toEqual([true, false])
  })
})

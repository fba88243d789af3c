import { createRequire } from 'node:module'
import { join } from 'node:path'
import picocolors from 'picocolors'
import { describe, expect, test, vi } from 'vitest'
import { formatDiagnostics } from '../../src/report/diagnostics/format.js'
import { error } from '../../src/syntax/diagnostic.js'
import { run, section, write } from '../helpers.js'
import { folder } from './helpers.js'

// The schema is written in draft 4, which the Ajv that its package depends on can read.
const require = createRequire(createRequire(import.meta.url).resolve('@microsoft/jest-sarif'))
const ajv = new (require('ajv'))({ schemaId: 'auto' })
ajv.addMetaSchema(require('ajv/lib/refs/json-schema-draft-04.json'))
const validate = ajv.compile(require('./schemas/sarif-2.1.0-rtm.5.json'))

const report = (dir, reporter, ...args) => run(dir, ['lint', ...args, '--reporter', reporter]).stdout

function sarif(dir, ...args) {
  const log = JSON.parse(report(dir, 'sarif', ...args))
  validate(log)
  expect(validate.errors).toBeNull()
  // GitHub asks for more than the schema does.
  const text = { text: expect.stringMatching(/ /) }
  for (const rule of log.runs[0].tool.driver.rules)
    expect(rule).toMatchObject({ shortDescription: text, fullDescription: text, help: text })
  for (const result of log.runs[0].results) expect(result.locations).toHaveLength(1)
  return log.runs[0]
}

test('SARIF fits the 2.1.0 schema with findings, without a place and with none', () => {
  const { results, tool } = sarif(folder({ 'a b#[1].md': 'Hi\n {{nope}} {{open' }), 'prompts', 'gone')
  expect(results.map(({ ruleIndex, level }) => `${level} ${tool.driver.rules[ruleIndex].id}`)).toEqual([
    'error unreadable-path',
    'error unknown-variable',
    'warning unclosed-reference',
  ])
  expect(results[1].locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: 'prompts/a%20b%23%5B1%5D.md' },
    region: { startLine: 2, startColumn: 2, endLine: 2, endColumn: 10 },
  })
  expect(sarif(folder({ 'a.md': 'Fine.' })).results).toEqual([])
})

test('a GitHub annotation has the place, the code and the message', () => {
  const dir = folder({ 'a,b%.md': 'Hi {{open' })
  expect(report(dir, 'github')).toMatch(
    /^::warning file=prompts\/a%2Cb%25\.md,line=1,endLine=1,col=4,endColumn=\d+,title=unclosed-reference::This .*\n$/,
  )
  expect(report(folder({ 'a.md': 'Fine.' }), 'github')).toBe('')
})

describe.skipIf(process.platform === 'win32')('text stays text', () => {
  const nasty = '\x1b[2J\x9b\u202e\r\n::error::forged%0A::stop ##[error]x [a](b)'
  const files = {
    [`${nasty}.md`]: '\x1b]0;title\x07 ::error::x {{nope}}',
    'b.md': section({ name: JSON.stringify(nasty) }, ''),
  }

  test.each(['pretty', 'json', 'github', 'sarif'])('in the %s report', reporter => {
    const text = report(folder(files), reporter)
    expect(text).toContain('duplicate-name')
    expect(text).not.toMatch(/(?!\n)[\p{Cc}\p{Bidi_Control}]|##\[/u)
    const commands = text.split('\n').filter(line => line.trimStart().startsWith('::'))
    expect(commands).toHaveLength(reporter === 'github' ? 2 : 0)
    for (const command of commands) {
      expect(command).toMatch(/^::\w+ file=[^:,]+,line=\d+,endLine=\d+,col=\d+,endColumn=\d+,title=[a-z-]+::/)
      expect(command).not.toContain('forged%0A')
    }
  })

  test('in a SARIF message, where brackets would make a link', () => {
    expect(sarif(folder(files)).results[1].message.text).toContain('\\[a\\](b)')
  })
})

test('paths for a code host lead from the top of the repository, and a problem without a place gets one', () => {
  const dir = folder({ 'a.md': 'Fine.' })
  write(dir, { '.git/HEAD': '' })
  const [{ locations }] = sarif(join(dir, 'prompts'), '.', '--scope', 'nobody').results
  expect(locations[0].physicalLocation.artifactLocation.uri).toBe('prompts/a.md')
})

test.each(['pretty', 'json', 'github', 'sarif'])(
  'the %s report gives related places and fixes, but no credential',
  async reporter => {
    const key = `AKIA${'B3C4'.repeat(4)}`
    const at = (offset, length) => ({ source: { file: 'a.md', text: `tpyo ${key}` }, offset, length })
    const diagnostics = [
      error('usage', 'One.', at(0, 4), { fix: 'typo', related: [[at(5, 1), `first ${key}`]] }),
      error('usage', 'Two.', at(5, 20), { fix: key.toLowerCase() }),
      error('usage', 'Three.', at(0, 1), { fix: key }),
    ]
    vi.stubGlobal('PACKAGE_VERSION', '0.0.0')
    const style = { colors: picocolors.createColors(false), width: 80 }
    const text = await formatDiagnostics(diagnostics, reporter, style, { fromTop: String, anchor: String })
    expect(text).toContain('typo')
    expect(text).toContain('first ****')
    expect(text).not.toMatch(/b3c4/i)
    if (reporter === 'sarif') expect(validate(JSON.parse(text))).toBe(true)
  },
)

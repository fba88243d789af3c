import { createRequire } from 'node:module'
import { describe, expect, test } from 'vitest'
import { run, section } from '../helpers.js'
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
    region: { startLine: 2, startColumn: 2 },
  })
  expect(sarif(folder({ 'a.md': 'Fine.' })).results).toEqual([])
})

test('a GitHub annotation has the place, the code and the message', () => {
  const dir = folder({ 'a,b%.md': 'Hi {{open' })
  expect(report(dir, 'github')).toMatch(
    /^::warning file=prompts\/a%2Cb%25\.md,line=1,col=4,title=unclosed-reference::This .*\n$/,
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
      expect(command).toMatch(/^::\w+ file=[^:,]+,line=\d+,col=\d+,title=[a-z-]+::/)
      expect(command).not.toContain('%0A')
    }
  })

  test('in a SARIF message, where brackets would make a link', () => {
    expect(sarif(folder(files)).results[1].message.text).toContain('\\[a\\](b)')
  })
})

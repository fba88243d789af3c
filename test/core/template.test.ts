import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { PromptError, renderPrompt } from '@dsh-prompt/compiler'
import { ROOT } from '../helpers.js'
import { codesOf } from './failure.js'

const { variables, renders, refuses } = JSON.parse(
  readFileSync(join(ROOT, 'fixtures/templates.json'), 'utf8'),
)
const render = (text, interpolate) =>
  renderPrompt({ sections: [{ name: 's', text, interpolate }], contexts: [], tools: [], variables })
const soup = fc
  .array(
    fc.constantFrom(
      '{{',
      '}}',
      '{',
      '}',
      'a',
      '{{a}}',
      '{{#raw}}',
      '{{/raw}}',
      ' ',
      '\n',
      '\r\n',
      '\\',
      '😀',
    ),
  )
  .map(parts => parts.join(''))
const SEEDED = { seed: 2, numRuns: 2000 }

it.each(renders)('renders %s', (_, text, expected) => expect(render(text)).toBe(expected))

it.each(refuses)('refuses %s', async (_, text, code) => {
  expect(await codesOf(() => render(text))).toEqual([code])
})

it('gives text, or problems that say where they are, for any mix of braces', () => {
  const property = fc.property(soup, text => {
    try {
      render(text)
    } catch (thrown) {
      expect(thrown).toBeInstanceOf(PromptError)
      for (const { message } of thrown.diagnostics) expect(message).toMatch(/^Section "s"/)
    }
    expect(render(text, false)).toBe(text)
  })
  fc.assert(property, SEEDED)
})

it('keeps whatever a raw block holds', () => {
  const inside = soup.filter(text => !text.includes('{{/raw}}'))
  fc.assert(
    fc.property(inside, text => render(`<{{#raw}}${text}{{/raw}}>`) === `<${text}>`),
    SEEDED,
  )
})

it('gets through millions of unclosed braces, and reports a hundred when one closes', async () => {
  const text = '{{a '.repeat(3_000_000)
  expect(render(text) === text).toBe(true)
  expect(await codesOf(() => render(`${text}}}`))).toHaveLength(100)
})

import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { PromptError, renderPrompt, SystemPrompt } from '@dsh-prompt/compiler'
import { codesOf } from './failure.js'

const variables = { a: 'A', list: [{ a: [1] }, 2] }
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
      ...[
        '{{#if a}}',
        '{{#unless not a}}',
        '{{else}}',
        '{{else if a == "b"}}',
        '{{/if}}',
        '{{/unless}}',
        '{{#if ',
        ' or ',
        '"',
      ],
      ...[
        '{{#each list as |a| where a}}',
        '{{#each a.a}}',
        '{{/each}}',
        '{{this}}',
        '{{@last}}',
        '{{> _p}}',
        '{{~',
        '~}}',
        '{{!',
        '--',
      ],
    ),
  )
  .map(parts => parts.join(''))
const SEEDED = { seed: 2, numRuns: 4000 }

it('gives text, or problems that say where they are, for any mix of tags', async () => {
  const property = fc.property(soup, text => {
    try {
      render(text)
    } catch (thrown) {
      expect(thrown).toBeInstanceOf(PromptError)
      for (const { message } of thrown.diagnostics) expect(message).toMatch(/^Section "s", offset \d+: /)
    }
    expect(render(text, false)).toBe(text)
  })
  await fc.assert(property, SEEDED)
})

it('keeps whatever a raw block holds', async () => {
  const inside = soup.filter(text => !text.includes('{{/raw}}'))
  await fc.assert(
    fc.property(inside, text => render(`<{{#raw}}${text}{{/raw}}>`) === `<${text}>`),
    SEEDED,
  )
})

it('gets through millions of unclosed braces, and reports a hundred when one closes', async () => {
  const text = '{{a '.repeat(3_000_000)
  expect(render(text) === text).toBe(true)
  expect(await codesOf(() => render(`${text}}}`))).toHaveLength(100)
})

it('refuses deep nesting, and loops or partials that multiply, by their limits', async () => {
  const nested = depth => `${'{{#if a}}'.repeat(depth)}x${'{{/if}}'.repeat(depth)}`
  expect(render(nested(256))).toBe('x')
  expect(await codesOf(() => render(nested(100_000)))).toEqual(['limit-exceeded'])
  expect(await codesOf(() => render(`${'{{#each list}}'.repeat(60)}${'{{/each}}'.repeat(60)}`))).toEqual([
    'limit-exceeded',
  ])
  const prompt = new SystemPrompt()
  for (let level = 0; level < 60; level++)
    prompt.partial(`_${level}`, level ? `{{> _${level - 1}}}`.repeat(2) : '')
  prompt.section({ name: 's', text: '{{> _59}}' })
  expect(await codesOf(() => prompt.render())).toEqual(['limit-exceeded'])
})

it('counts the lines that partials indent again and again among the steps', async () => {
  const prompt = new SystemPrompt()
  for (let level = 0; level < 250; level++)
    prompt.partial(`_${level}`, level ? `a\n {{> _${level - 1}}}` : 'line\n'.repeat(1000))
  prompt.section({ name: 's', text: '{{> _249}}' })
  expect(await codesOf(() => prompt.render())).toEqual(['limit-exceeded'])
})

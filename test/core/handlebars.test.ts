import { SystemPrompt } from '@dsh-prompt/compiler'
import * as fc from 'fast-check'
import Handlebars from 'handlebars'
import { expect, it } from 'vitest'

const tilde = fc.constantFrom('', '', '', '', '~')
const tag = inside => fc.tuple(tilde, tilde).map(([left, right]) => `{{${left}${inside}${right}}}`)
const joined = (...parts) => fc.tuple(...parts).map(texts => texts.join(''))
const text = fc.constantFrom('word', ' ', '  ', '\t', '\n', '\n', '\n\n', '\r\n', '<&>', '中')

/** Handlebars looks a bare name up in the item, and adds two numbers that touch, so neither occurs here. */
function template(depth, names) {
  const name = fc.constantFrom(...names)
  const simple = [
    text,
    text,
    text,
    name.map(each => `={{${each}}}`),
    tag('! note '),
    tag('!-- {{note}} --'),
    fc.constant('.{{> _part}}'),
  ]
  if (depth === 0) return fc.array(fc.oneof(...simple), { maxLength: 4 }).map(parts => parts.join(''))
  const inner = template(depth - 1, names)
  const optional = (...parts) => fc.option(joined(...parts), { nil: '', freq: 2 })
  const otherwise = optional(tag('else'), inner)
  const block = keyword =>
    name.chain(each => joined(tag(`#${keyword} ${each}`), inner, otherwise, tag(`/${keyword}`)))
  const item = `item${depth}`
  const inLoop = template(depth - 1, [`${item}.name`, `${item}.on`, '@index', '@first', '@last'])
  const loop = fc
    .constantFrom('list', 'nothing')
    .chain(list => joined(tag(`#each ${list} as |${item}|`), inLoop, otherwise, tag('/each')))
  const blocks = [block('if'), block('unless'), ...(names.includes('a') ? [loop] : [])]
  return fc.array(fc.oneof(...simple, ...blocks), { maxLength: 6 }).map(parts => parts.join(''))
}

const word = fc.constantFrom('', 'text', ' {{a}} ', true, false)
const values = fc.record({
  a: word,
  b: word,
  user: fc.record({ name: word }, { noNullPrototype: true }),
  list: fc.array(fc.record({ name: word, on: fc.boolean() }), { minLength: 1, maxLength: 3 }),
  nothing: fc.constant([]),
})

it('gives the same bytes as Handlebars on the grammar that they share', async () => {
  const part = 'one\n{{#if always}}\ntwo\n{{/if}}\nthree'
  const handlebars = Handlebars.create()
  handlebars.registerPartial('_part', part.replace('always', '@root.always'))
  let withBlocks = 0
  const property = fc.property(template(3, ['a', 'b', 'user.name']), values, (body, given) => {
    // Handlebars trims no ends, so each has a letter.
    const source = `A\n${body}\nZ`
    const variables = { ...given, always: true }
    const prompt = new SystemPrompt()
    prompt.partial('_part', part)
    prompt.section({ name: 's', text: source })
    if (body.includes('#')) withBlocks++
    expect(prompt.render({ variables })).toBe(handlebars.compile(source, { noEscape: true })(variables))
  })
  await fc.assert(property, { seed: 3, numRuns: 600 })
  expect(withBlocks).toBeGreaterThan(250)
})

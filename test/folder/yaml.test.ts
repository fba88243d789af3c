import * as fc from 'fast-check'
import { FAILSAFE_SCHEMA, load } from 'js-yaml'
import { expect, it } from 'vitest'
import { entriesOf } from '../../src/syntax/yaml.js'

const toData = ({ type, text, items }) => (type === 'text' ? text : items.map(toData))

it('reads entries one by one as js-yaml reads the whole mapping', async () => {
  const bits = fc.constantFrom(..."ab1-,.'()/ ", ' #', '\n  ', '\n', '\n# c\n')
  const value = fc.array(bits, { maxLength: 6 }).map(list => list.join(''))
  let compared = 0
  const property = fc.property(value, value, (first, second) => {
    const text = `\nx: ${first}\ny: a${second}\nz: [a,\n  b]`
    let whole
    try {
      whole = load(text, { schema: FAILSAFE_SCHEMA })
    } catch {
      return
    }
    const entries = entriesOf(text, { source: { file: 'a.md', text }, offset: 0 })
    expect(Object.fromEntries(entries.map(entry => [entry.key, toData(entry.value())]))).toEqual(whole)
    compared++
  })
  await fc.assert(property, { seed: 3, numRuns: 1000 })
  expect(compared).toBeGreaterThan(300)
})

import { readFileSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { loadCounter } from '../../src/tokens/load.js'
import { project, write } from '../helpers.js'
import { DEEPSEEK_FILE, native, sharedLength } from './oracles.js'

/** A small SentencePiece-style tokenizer with byte fallback, which would put `<s>` before each text. */
function metaspace(merges = ['▁ t', 'h e', '▁t he', 'a t', '▁ c', '▁c at']) {
  const bytes = Array.from(
    { length: 256 },
    (_, byte) => `<0x${Buffer.of(byte).toString('hex').toUpperCase()}>`,
  )
  const tokens = ['<s>', ...bytes, ...'▁theca', ...merges.map(merge => merge.replace(' ', ''))]
  const step = { type: 'Metaspace', replacement: '▁', prepend_scheme: 'first', split: true }
  const single = [{ SpecialToken: { id: '<s>', type_id: 0 } }, { Sequence: { id: 'A', type_id: 0 } }]
  const special_tokens = { '<s>': { id: '<s>', ids: [0], tokens: ['<s>'] } }
  return {
    added_tokens: [{ id: 0, content: '<s>', special: true, normalized: false }],
    normalizer: null,
    pre_tokenizer: step,
    post_processor: { type: 'TemplateProcessing', single, pair: single, special_tokens },
    decoder: step,
    model: {
      type: 'BPE',
      byte_fallback: true,
      vocab: Object.fromEntries(tokens.map((t, id) => [t, id])),
      merges,
    },
  }
}

const saved = content => join(project({ 'tokenizer.json': content }), 'tokenizer.json')
const failure = (code, message = '') => ({
  diagnostics: [{ code, message: expect.stringContaining(message) }],
})

test('a byte-level file counts as the native implementation does, with special spellings as text', async () => {
  const counter = await loadCounter(DEEPSEEK_FILE)
  const expected = native(JSON.parse(readFileSync(DEEPSEEK_FILE, 'utf8')))
  const before = ['Be conc', 'ise. <｜end▁of▁sentence｜>', '\n\n', '中文 12345 🦩']
  const after = before.with(3, '中文 12345 🦚')
  const [a, b] = [await expected(before.join('')), await expected(after.join(''))]
  const builtIn = await loadCounter('deepseek')
  expect(counter.name).toBe(DEEPSEEK_FILE)
  expect(counter.count(before)).toBe(a.length)
  expect(counter.firstDifference(before, after).index).toBe(sharedLength(a, b))
  expect(counter.firstDifference(before, after)).toEqual(builtIn.firstDifference(before, after))
  expect(counter.countEach(before)).toEqual(builtIn.countEach(before))
})

test('a Metaspace file with byte fallback adds no start token, and names tokens by their bytes', async () => {
  const counter = await loadCounter(saved(metaspace()))
  const expected = native(metaspace())
  for (const text of ['', 'the cat', '<s>the  é\ncat 😀'])
    expect(counter.count([text])).toBe((await expected(text)).length)
  expect(counter.countEach(['the c', 'at', ' é', ' the'])).toEqual([2, 0, 3, 1])
  expect(counter.firstDifference(['the cat'], ['theé'])).toEqual({
    index: 1,
    before: new TextEncoder().encode(' cat'),
    after: Uint8Array.of(0xc3),
  })
})

test('a file with a BOM loads', async () => {
  const counter = await loadCounter(saved(`\ufeff${JSON.stringify(metaspace())}`))
  expect(counter.count(['the cat'])).toBe(2)
})

test('a file that changed is read again, even at the same size', async () => {
  const path = saved(metaspace(['h e']))
  expect((await loadCounter(path)).count(['he'])).toBe(2)
  write(join(path, '..'), { 'tokenizer.json': metaspace(['a t']) })
  expect((await loadCounter(path)).count(['he'])).toBe(3)
})

test('a misspelt name or a folder is refused with the built-in names', async () => {
  for (const tokenizer of ['o200', project()])
    await expect(loadCounter(tokenizer)).rejects.toMatchObject(
      failure('unreadable-path', 'deepseek, o200k, cl100k'),
    )
})

test.each(['', 'KEY=hunter2', 'null', '[]', '{"model":{}}', JSON.stringify({ ...metaspace(), model: {} })])(
  'a file that is no tokenizer is refused without being quoted (%#)',
  async content => {
    const thrown = await loadCounter(saved(content)).catch(thrown => thrown)
    expect(thrown).toMatchObject(failure('invalid-tokenizer'))
    expect(thrown.message).not.toContain('hunter2')
  },
)

test('a file over 64 MiB is refused', async () => {
  const path = saved('')
  truncateSync(path, 2 ** 26 + 1)
  await expect(loadCounter(path)).rejects.toMatchObject(failure('limit-exceeded', '64 MiB'))
})

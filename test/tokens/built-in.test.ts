import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { vocabularyOf } from '#vocabularies'
import AiTokenizer from 'ai-tokenizer'
import * as claude from 'ai-tokenizer/encoding/claude'
import * as fc from 'fast-check'
import { beforeAll, describe, expect, test } from 'vitest'
import { BUILT_IN_TOKENIZERS } from '../../src/providers/options.js'
import { Incremental } from '../../src/tokens/incremental.js'
import { loadCounter } from '../../src/tokens/load.js'
import { tokenizerOver } from '../../src/tokens/vocabulary.js'
import { ROOT } from '../helpers.js'
import { oracle, sharedLength } from './oracles.js'

const FRAGMENTS = [
  ...[
    'the',
    ' review',
    'Code',
    'HTTPServer',
    'ing',
    'é',
    'e\u0301',
    'ǅ',
    'ʰ',
    'ʕ',
    'Привет',
    'مرحبا',
    'नमस्ते',
  ],
  ...["'s", "'LL", "'ſ", "'", '.', '/', '//', '{{', '—', '$', '_', '\0', '\x1c', '\u200b', '\u180e'],
  ...[
    ' ',
    ' ',
    '  ',
    '\n',
    '\n',
    '\n\n',
    '\r\n',
    '\t',
    '\x85',
    '\xa0',
    '\u2028',
    '\u3000',
    '\ufeff',
    '\ufeffusing',
  ],
  ...[
    '1',
    '23',
    '4567',
    '²',
    '𝟗',
    '中文',
    '。',
    'かな',
    'カー',
    '・',
    '한글',
    '𠀀',
    '😀',
    '👩‍💻',
    '\ud83d',
    '\ude00',
  ],
  ...['<|endoftext|>', '<｜User｜>', '<｜begin▁of▁sentence｜>'],
]
const text = (maxLength, fragments = FRAGMENTS) =>
  fc.array(fc.constantFrom(...fragments), { maxLength, size: 'max' }).map(parts => parts.join(''))
const edit = fc.record({ piece: fc.nat(), at: fc.nat(), remove: fc.nat(4), insert: text(2) })
const PROSE = readFileSync(join(ROOT, 'node_modules/gpt-tokenizer/README.md'), 'utf8')

function applyEdit(pieces, { piece, at, remove, insert }) {
  const old = pieces[piece % pieces.length]
  const start = at % (old.length + 1)
  return pieces.with(piece % pieces.length, old.slice(0, start) + insert + old.slice(start + remove))
}

describe.each(BUILT_IN_TOKENIZERS)('%s', name => {
  let expected, tokenizer, counter
  const idsOf = text => tokenizer.chunksOf([text]).flatMap(({ ids }) => [...ids])
  const agrees = async text => {
    expect(idsOf(text).join()).toBe((await expected(text)).join())
  }
  const check = (numRuns, ...property) => fc.assert(fc.property(...property), { seed: 3, numRuns })

  beforeAll(async () => {
    expected = oracle(name)
    tokenizer = tokenizerOver(vocabularyOf(name))
    counter = await loadCounter(name)
  })

  test('gives the ids of an independent implementation for a real document', () => agrees(PROSE))

  test('gives the same ids for awkward mixtures of scripts, spaces and special spellings', () =>
    check(1500, text(30), agrees))

  test('gives the same ids for characters from all over Unicode', () =>
    check(300, fc.string({ unit: 'binary', maxLength: 40 }), agrees))

  test('gives the same ids for words of several kilobytes', async () => {
    for (const unit of ['a', ' ', '\n', '=', 'ab', '中', '😀']) await agrees(`x${unit.repeat(2500)}y`)
    for (const alphabet of ['etaoins', '中文的是一不', '-=*#', ' \t'])
      await check(4, text(4000, [...alphabet]), agrees)
  })

  test('after random edits, totals and the first difference are those of the whole texts', () =>
    check(
      400,
      fc.array(text(12), { minLength: 1, maxLength: 6 }),
      edit,
      fc.boolean(),
      async (before, change, sweep) => {
        const after = applyEdit(before, change)
        const [a, b] = [await expected(before.join('')), await expected(after.join(''))]
        const index = sharedLength(a, b)
        const token = ids => (index < ids.length ? tokenizer.bytesOf(ids[index]) : null)
        expect([counter.count(before), counter.count(after)]).toEqual([a.length, b.length])
        expect(counter.firstDifference(before, after)).toEqual({ index, before: token(a), after: token(b) })
        expect(counter.countEach(after).reduce((sum, count) => sum + count)).toBe(b.length)
        if (sweep) counter.sweep()
      },
    ))

  test('edits inside one long piece are found at the same token as in the whole text', async () => {
    const ids = await expected(PROSE)
    await check(8, edit, async change => {
      const after = applyEdit([PROSE], change)
      expect(counter.firstDifference([PROSE], after).index).toBe(sharedLength(ids, await expected(after[0])))
    })
  })

  test('a token belongs to the piece where it starts', () => {
    expect(counter.countEach(['', 'Hel', 'lo wor', 'ld', '', ' and the rest'])).toEqual([0, 1, 1, 0, 0, 3])
    expect(counter.countEach([])).toEqual([])
  })

  test('the first difference carries the bytes of both tokens, or null past the end', () => {
    const bytes = text => new TextEncoder().encode(text)
    expect(counter.firstDifference(['Be short'], ['Be ', 'brief'])).toEqual({
      index: 1,
      before: bytes(' short'),
      after: bytes(' brief'),
    })
    expect(counter.firstDifference([], ['Be'])).toEqual({ index: 0, before: null, after: bytes('Be') })
  })

  test('an array that the caller changes is counted afresh', () => {
    const pieces = ['one']
    expect(counter.count(pieces)).toBe(1)
    pieces[0] = 'one two'
    expect(counter.count(pieces)).toBe(2)
  })
})

test('claude gives the ids of the library that its vocabulary comes from', async () => {
  const library = new AiTokenizer(claude)
  const tokenizer = tokenizerOver(vocabularyOf('claude'))
  const agrees = pieces => {
    expect(tokenizer.chunksOf(pieces).flatMap(({ ids }) => [...ids])).toEqual(library.encode(pieces.join('')))
  }
  agrees([PROSE])
  const fragments = FRAGMENTS.filter(fragment => !/[\x85\ufeff]/.test(fragment))
  await fc.assert(fc.property(fc.array(text(12, fragments)), agrees), { seed: 3, numRuns: 300 })
})

test.each(['a', ' ', '中'])('a 16 MiB run of "%s" is counted', async unit => {
  const counter = await loadCounter('o200k')
  const sample = unit.repeat(1024)
  const times = Math.floor(2 ** 24 / Buffer.byteLength(sample))
  expect(counter.count([sample.repeat(times)])).toBe(counter.count([sample]) * times)
})

describe('work saved', () => {
  const long = Array.from({ length: 40_000 }, (_, line) => `Rule ${line} is about case ${line * 7919}.`).join(
    '\n',
  )

  /** How many characters each call of the result has tokenized. */
  function measured() {
    let characters = 0
    const incremental = new Incremental(text => ((characters += text.length), new Uint32Array()), '\\S(?= )')
    const work = pieces => ((characters = 0), incremental.chunksOf(pieces), characters)
    return { work, sweep: () => incremental.sweep() }
  }

  test('an edit in one long piece is tokenized only nearby', () => {
    const { work } = measured()
    expect(work([long])).toBeGreaterThan(long.length * 0.9)
    expect(work([`${long.slice(0, 5000)}new ${long.slice(5000)}`])).toBeLessThan(20_000)
  })

  test('a sweep keeps what was used since the one before, and forgets the rest', () => {
    const { work, sweep } = measured()
    const first = work([PROSE])
    sweep()
    expect(work([PROSE])).toBe(0)
    sweep()
    sweep()
    expect(work([PROSE])).toBe(first)
  })

  test('without sweeps, old text is forgotten while text in use stays', () => {
    const { work } = measured()
    const filler = 'word '.repeat(1500)
    work([`first ${filler}`])
    work([PROSE])
    for (let step = 0; step < 5000; step++) {
      work([`${step} ${filler}`])
      if (step % 500 === 0) expect(work([PROSE])).toBe(0)
    }
    expect(work([`first ${filler}`])).toBeGreaterThan(7000)
  })
})

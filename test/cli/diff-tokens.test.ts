import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { project, run, section } from '../helpers.js'
import { oracle, sharedLength } from '../tokens/oracles.js'

const ATOMS = [
  'word',
  'ing',
  ' the',
  'The',
  '12',
  '345',
  '.',
  '/',
  '#',
  ' ',
  '  ',
  '\n',
  '\n\n',
  '\t',
  '日本',
  '語',
  '😀',
  '👩‍💻',
  'é',
  "'s",
  '<|endoftext|>',
  '<｜User｜>',
]
const atoms = most => fc.array(fc.constantFrom(...ATOMS), { maxLength: most })
const edit = fc.record({
  sections: fc.array(atoms(12), { minLength: 1, maxLength: 4 }),
  which: fc.nat(),
  at: fc.oneof(fc.constantFrom(0, 1), fc.double({ min: 0, max: 1, noNaN: true })),
  removed: fc.nat(4),
  inserted: atoms(3),
})

/** Each case is a scope of its own, so that one run of the binary checks them all. */
const cases = (await fc.sample(edit, { seed: 3, numRuns: 250 })).map(
  ({ sections, which, at, removed, inserted }) => {
    const before = sections.map(parts => parts.join(''))
    const characters = [...before[which % before.length]]
    characters.splice(Math.round(at * characters.length), removed, ...inserted)
    return { before, after: before.with(which % before.length, characters.join('')) }
  },
)

it.each(['deepseek', 'o200k', 'cl100k'])(
  'gives the index and totals of tokenizing both prompts whole with %s',
  async tokenizer => {
    const files = {}
    cases.forEach((versions, scope) => {
      for (const [side, bodies] of Object.entries(versions)) {
        bodies.forEach(
          (body, index) => (files[`${side}/s${scope}/${index}.md`] = section({ scope: `s${scope}` }, body)),
        )
      }
    })
    const { stdout } = run(project(files), [
      'diff',
      'before',
      'after',
      '--tokenizer',
      tokenizer,
      '--format',
      'json',
    ])
    const reports = new Map(JSON.parse(stdout).scopes.map(report => [report.scope, report]))
    const encode = oracle(tokenizer)
    const join = bodies =>
      bodies
        .map(body => body.replace(/^\s*\n/, '').trimEnd())
        .filter(Boolean)
        .join('\n\n')

    let changes = 0
    for (const [index, { before, after }] of cases.entries()) {
      const [old, now] = [join(before), join(after)]
      const [oldIds, nowIds] = [await encode(old), await encode(now)]
      const shared = sharedLength(oldIds, nowIds)
      const { tokens, firstChange } = reports.get(`s${index}`)
      expect(tokens, JSON.stringify([old, now])).toMatchObject({
        before: oldIds.length,
        after: nowIds.length,
        shared,
      })
      const byte = Buffer.byteLength([...now].slice(0, sharedLength([...old], [...now])).join(''))
      expect(firstChange).toEqual(old === now ? null : expect.objectContaining({ token: shared, byte }))
      if (firstChange) changes++
    }
    expect(changes).toBeGreaterThan(150)
  },
)

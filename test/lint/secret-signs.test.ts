import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { PATTERNS } from '../../src/secrets/credentials.js'
import { isSecretName, SECRET_NAME } from '../../src/secrets/names.js'
import { bySecretlint, SIGNS } from '../../src/secrets/secretlint.js'

/** The patterns that the installed rules search a text with, so that a new rule is tested too. */
function searchedPatterns() {
  const text = 'Some text.'
  const spy = vi.spyOn(String.prototype, 'matchAll')
  bySecretlint(text)
  const patterns = spy.mock.calls.filter((_, index) => spy.mock.contexts[index] === text).flat()
  spy.mockRestore()
  return patterns
}

const LOOKAROUND = /\(\?<?[!=](?:\\.|\[(?:\\.|[^\]])*\]|\((?:\\.|[^()])*\)|[^()])*\)/g

/** Texts for a pattern. fast-check takes no lookaround, so each is also tried after what a lookbehind may ask for. */
async function matchesOf(pattern) {
  const source = pattern.source
    .replace(LOOKAROUND, '')
    .replace(/^\(\?:\^\|_\)|\$$/g, '')
    .replaceAll('\\b', '')
    .replace(/\(\?<\w+>/g, '(')
  const drawn = await fc.sample(fc.stringMatching(new RegExp(`^(?:${source})$`)), { seed: 1, numRuns: 100 })
  return ['', 'Bearer ', 'Authorization: ', 'https://']
    .flatMap(before => drawn.flatMap(text => [before + text, before + text.toUpperCase()]))
    .filter(text => text.match(pattern))
}

test('whatever a pattern of secretlint matches is let through to it', async () => {
  const patterns = searchedPatterns()
  expect(patterns.length).toBeGreaterThan(15)
  for (const pattern of patterns) {
    const matches = await matchesOf(pattern)
    expect(matches.length, pattern.source).toBeGreaterThan(20)
    expect(matches.filter(text => !SIGNS.test(text))).toEqual([])
  }
})

test('whatever one of our patterns matches holds one of its signs', async () => {
  for (const [, signs, pattern] of PATTERNS) {
    const matches = await matchesOf(pattern)
    expect(matches.length, pattern.source).toBeGreaterThan(0)
    expect(matches.filter(text => !signs.some(sign => text.toLowerCase().includes(sign)))).toEqual([])
  }
})

test('whatever is named like a secret holds one of the stems', async () => {
  const names = await matchesOf(SECRET_NAME)
  expect(names.length).toBeGreaterThan(50)
  expect(names.filter(name => !isSecretName(name))).toEqual([])
})

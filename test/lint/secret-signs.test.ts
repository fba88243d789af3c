import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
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

/** A pattern that matches no less, and that fast-check can draw from. */
const drawable = ({ source }) =>
  new RegExp(`^(?:${source.replace(/\(\?<?!.*?\)|\\b/g, '').replace(/\(\?<\w+>/g, '(')})$`)

test('whatever a pattern of secretlint matches is let through to it', () => {
  const patterns = searchedPatterns()
  expect(patterns.length).toBeGreaterThan(15)
  for (const pattern of patterns) {
    const drawn = fc.sample(fc.stringMatching(drawable(pattern)), { seed: 1, numRuns: 100 })
    const matches = [...drawn, ...drawn.map(text => text.toUpperCase())].filter(text => text.match(pattern))
    expect(matches.length, pattern.source).toBeGreaterThan(20)
    expect(matches.filter(text => !SIGNS.test(text))).toEqual([])
  }
})

import { expect, test } from 'vitest'
import { headingsOf } from '../../src/syntax/outline.js'

test('a heading has the offset of its line, its level and its title, whatever the line ends', () => {
  expect(headingsOf('# One\r\n\r\nTwo\nlines\n---\n  ### Three ###')).toEqual([
    { offset: 0, level: 1, title: 'One' },
    { offset: 9, level: 2, title: 'Two lines' },
    { offset: 23, level: 3, title: 'Three' },
  ])
})

test.each([
  ['a code fence', '````\n```\n\n# no\n````'],
  ['a code fence directly below a tag', '<example>\n```sh\nls\n\n# no\n```\n</example>'],
  ['an HTML block', '<div>\n# no\n</div>'],
  ['a comment', '<!--\n```\n\n# no\n-->'],
  ['a list', '- item\n\n  # no'],
  ['a long quote', '> # no\n'.repeat(100)],
  ['indented code', '    # no'],
])('a line in %s is no heading', (_, text) => {
  expect(headingsOf(`${text}\n\n# yes`).map(heading => heading.title)).toEqual(['yes'])
})

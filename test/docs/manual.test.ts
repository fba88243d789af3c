// `npm run docs` runs this file with --update, which rewrites the manual's tables, transcripts and picture.
import { existsSync, readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it } from 'vitest'
import { ROOT } from '../helpers.js'
import { read } from './markdown.js'
import { picture } from './picture.js'
import { withTables } from './reference.js'
import { withTranscripts } from './shell.js'

const PAGES = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync(join(ROOT, 'docs')).map(name => `docs/${name}`),
].filter(name => name.endsWith('.md'))

it.each(PAGES)('%s is current (else: npm run docs)', async page => {
  await expect(withTables(withTranscripts(page))).toMatchFileSnapshot(join(ROOT, page))
})

it('the picture is current (else: npm run docs)', async () => {
  await expect(picture()).toMatchFileSnapshot(join(ROOT, 'docs/terminal.svg'))
})

it.each(PAGES)('has no broken link in %s', page => {
  const links = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
  const isBroken = ([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page
    if (!existsSync(join(ROOT, target))) return true
    const slugs = read(target)
      .match(/(?<=^#+ ).*/gm)
      ?.map(title =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      )
    return anchor !== undefined && !slugs.includes(anchor)
  }
  expect(links.filter(isBroken).map(([link]) => link)).toEqual([])
})

import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../helpers.js'

const DIST = join(ROOT, 'dist')

test('the notices credit the tokenizer data and every package with code in the bundle', () => {
  const notices = readFileSync(join(DIST, 'THIRD-PARTY-NOTICES.md'), 'utf8')
  // esbuild heads each module's code with its path.
  const bundled = readdirSync(DIST, { recursive: true })
    .filter(file => file.endsWith('.js'))
    .flatMap(file => [
      ...readFileSync(join(DIST, file), 'utf8').matchAll(/^\/\/ \S*node_modules\/((?:@[^/]+\/)?[^/]+)/gm),
    ])
  for (const name of new Set(bundled.map(match => match[1]))) expect(notices).toContain(`### ${name} `)
  for (const holder of ['2022 OpenAI', '2023 DeepSeek', 'Coder Technologies', 'Unicode, Inc'])
    expect(notices).toContain(holder)
})

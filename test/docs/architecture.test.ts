import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it } from 'vitest'
import { ROOT } from '../helpers.js'

const read = (...path) => readFileSync(join(ROOT, ...path), 'utf8')
const FILES = readdirSync(join(ROOT, 'src'), { recursive: true }).filter(file => file.endsWith('.ts'))

it('finds each step of a build where the architecture page says', () => {
  const steps = [...read('docs/architecture.md').matchAll(/^\| `(\w+)` +\| `(\S+\.ts)`/gm)]
  expect(steps).not.toEqual([])
  for (const [, name, file] of steps) expect(read('src', file)).toContain(`function ${name}(`)
})

it('has no import cycle, even of types', () => {
  const done = new Set()
  const visit = (file, above) => {
    expect(above).not.toContain(file)
    if (done.has(file)) return
    for (const [, path] of read('src', file).matchAll(/(?:from |import\()'(\.[^']+)\.js'/g))
      visit(join(dirname(file), `${path}.ts`), [...above, file])
    done.add(file)
  }
  for (const file of FILES) visit(file, [])
})

it('touches files only in host', () => {
  expect(FILES.filter(file => dirname(file) !== 'host' && /'node:fs/.test(read('src', file)))).toEqual([])
})

// How well `diff` foretells the usage that providers reported. docs/caching.md describes the method.
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'
import { table } from '../format.js'

const inProject = path => fileURLToPath(new URL(`../../${path}`, import.meta.url))

async function loadUsageReader() {
  const entryPoints = [inProject('src/providers/usage.ts')]
  const { outputFiles } = await build({ entryPoints, bundle: true, format: 'esm', write: false })
  return (await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`)).readUsage
}

/** What `diff` says of two calls, whose usage it is not shown. */
function foretell(cwd, calls) {
  calls.forEach(({ url, request }, at) =>
    writeFileSync(join(cwd, `${at}.json`), JSON.stringify({ url, request })),
  )
  const args = [inProject('bin/dsh-prompt.js'), 'diff', '0.json', '1.json', '--json']
  return JSON.parse(execFileSync(process.execPath, args, { cwd, maxBuffer: 2 ** 28 })).scopes[0].cache
}

const percent = share => (Number.isNaN(share) ? '–' : `${(100 * share).toFixed(1)}%`)
const shareOf = (pairs, test) => percent(pairs.filter(test).length / pairs.length)

function figures(pairs) {
  const agrees = ({ reusable, read }) => reusable > 0 === read > 0
  const isSure = ({ verdict }) => verdict !== 'possible'
  const errors = pairs
    .filter(({ read }) => read > 0)
    .map(({ reusable, read }) => Math.abs(reusable / read - 1))
    .sort((a, b) => a - b)
  return [
    pairs.length,
    shareOf(pairs, agrees),
    shareOf(pairs, isSure),
    shareOf(pairs.filter(isSure), agrees),
    shareOf(pairs, ({ atLeast, read, atMost }) => atLeast <= read && read <= atMost),
    percent(errors[errors.length >> 1] ?? NaN),
  ]
}

/** `folder` holds `.jsonl` files, each a sequence of calls as `{ url, request, usage }`. */
export async function recordings({ root, recordings: folder }) {
  if (!folder) throw new Error('The "recordings" suite needs --recordings <folder>.')
  const readUsage = await loadUsageReader()
  const pairs = []
  for (const file of readdirSync(folder).filter(name => name.endsWith('.jsonl'))) {
    const lines = readFileSync(join(folder, file), 'utf8').split('\n')
    const calls = lines.filter(line => line.trim()).map(line => JSON.parse(line))
    for (let at = 1; at < calls.length; at++) {
      const { url, request, usage } = calls[at]
      const read = readUsage(usage)?.read
      const isClaude = /claude/i.test(`${url} ${request.model}`)
      if (read !== undefined) pairs.push({ ...foretell(root, calls.slice(at - 1, at + 1)), read, isClaude })
    }
  }
  const headings = [
    'pairs',
    'hit or not agrees',
    'sure',
    'sure and right',
    'in range',
    'median error of a hit',
  ]
  const row = table('Consecutive calls', 'provider', ...headings)
  row('all', ...figures(pairs))
  row('Claude on any host', ...figures(pairs.filter(({ isClaude }) => isClaude)))
  for (const name of [...new Set(pairs.map(({ provider }) => provider))].sort())
    row(name, ...figures(pairs.filter(({ provider }) => provider === name)))
}

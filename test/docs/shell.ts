// Follows a page from top to bottom, as a reader would.
import { spawnSync } from 'node:child_process'
import { cpSync, mkdirSync, symlinkSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect } from 'vitest'
import { BIN, commit, ENV, project, ROOT, write } from '../helpers.js'
import { read } from './markdown.js'

/** A project with the package installed, and folders of the repository copied to these places. */
export function installed(folders = {}) {
  const dir = project({ 'package.json': { type: 'module' }, '.gitignore': 'node_modules\n' })
  for (const folder of ['.bin', '@dsh-prompt'])
    mkdirSync(join(dir, 'node_modules', folder), { recursive: true })
  symlinkSync(ROOT, join(dir, 'node_modules/@dsh-prompt/compiler'))
  symlinkSync(BIN, join(dir, 'node_modules/.bin/dsh-prompt'))
  for (const [from, to] of Object.entries(folders))
    cpSync(join(ROOT, from), join(dir, to), { recursive: true })
  return dir
}

/** The example folder, with one word changed since the last commit. */
export function edited() {
  const dir = installed({ prompts: 'prompts' })
  commit(dir)
  write(dir, { 'prompts/tools/bash.md': read('prompts/tools/bash.md').replace('concise', 'brief') })
  return dir
}

/** Runs a command line, with stderr in its place among stdout. */
export function shell(cwd, line, env = {}) {
  const PATH = join(cwd, 'node_modules/.bin') + delimiter + ENV.PATH
  return spawnSync('sh', ['-ec', `exec 2>&1; ${line}`], {
    cwd,
    env: { ...ENV, PATH, COLUMNS: '80', ...env },
    encoding: 'utf8',
  })
}

const START = {
  'docs/tutorial.md': () => installed(),
  'docs/cache-misses.md': () => installed({ 'fixtures/replay': '.', 'fixtures/requests': '.' }),
}

/**
 * The page with the real output in each `console` block. A block after "`path`:" is saved as that file, and an `sh`
 * block of our commands must succeed, but for the endless `watch`. `<!-- commit -->` and `<!-- run: … -->` do what the
 * prose asks of the reader.
 */
export function withTranscripts(page) {
  let made
  const dir = () => (made ??= START[page]?.() ?? installed({ prompts: 'prompts' }))
  const succeed = script => expect(shell(dir(), script)).toMatchObject({ status: 0 })
  const step = /^<!-- (commit|run: .*) -->$|(?:`([\w/-]+\.\w+)`:\n\n)?^```(\w+)\n([^]*?)^```$/gm
  return read(page).replace(step, (whole, action, file, language, body) => {
    if (action === 'commit') commit(dir())
    else if (action) succeed(action.slice('run: '.length))
    else if (language === 'console') {
      const transcript = body.match(/^\$ .*\n/gm).map(line => line + shell(dir(), line.slice(2)).stdout)
      return whole.replace(body, () => transcript.join(''))
    } else if (file) write(dir(), { [file]: body })
    else if (language === 'sh' && body.startsWith('dsh-prompt'))
      succeed(body.replace(/^dsh-prompt watch.*/gm, ''))
    return whole
  })
}

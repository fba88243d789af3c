import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { open } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, it, onTestFinished } from 'vitest'
import { BIN, ENV, project } from '../helpers.js'

const ERASE = '\r\x1b[K'

/** The screen after a build that waits over a second for a pipe. util-linux's `script` gives it a terminal. */
async function stuckBuild(redirect = '', TERM = 'xterm') {
  const cwd = project({ 'prompts/a.md': 'Hello {{name}}.' })
  execFileSync('mkfifo', ['value'], { cwd })
  const line = `"$NODE" "$BIN" build --var-file name=value ${redirect}`
  const env = { ...ENV, TERM, BIN, NODE: process.execPath }
  const child = spawn('script', ['--quiet', '--command', line, '/dev/null'], { cwd, env })
  onTestFinished(() => void child.kill())
  let screen = ''
  child.stdout.on('data', text => (screen += text))
  // Opening the pipe waits for the build to open it too.
  const pipe = await open(join(cwd, 'value'), 'w')
  await sleep(1100)
  await pipe.write('you')
  await Promise.all([pipe.close(), once(child, 'close')])
  return screen
}

it.runIf(process.platform === 'linux')(
  'shows a status after a second, only on a terminal, and erases it before the output',
  async () => {
    const builds = [stuckBuild(), stuckBuild('2>&1 | cat'), stuckBuild('', 'dumb')]
    const [terminal, ...others] = await Promise.all(builds)
    expect(terminal).toMatch(/Reading file 1 of 1 \(\d+s\)/)
    expect(terminal.split(ERASE).at(-1)).toBe('Hello you.\r\n')
    expect(others).toEqual(['Hello you.\r\n', 'Hello you.\r\n'])
  },
)

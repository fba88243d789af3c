import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { BIN, ENV, project } from '../helpers.js'

const ERASE = '\r\x1b[K'

/** A build that is stuck in a synchronous read of a pipe until `release`. util-linux's `script` gives it a terminal. */
function stuckBuild(redirect = '', TERM = 'xterm') {
  const cwd = project({ 'prompts/a.md': 'Hello {{name}}.' })
  execFileSync('mkfifo', ['value'], { cwd })
  const line = `"$NODE" "$BIN" build --var-file name=value ${redirect}`
  const env = { ...ENV, TERM, BIN, NODE: process.execPath }
  const child = spawn('script', ['--quiet', '--command', line, '/dev/null'], { cwd, env })
  onTestFinished(() => void child.kill())
  let screen = ''
  child.stdout.on('data', text => (screen += text))
  const release = async () => {
    writeFileSync(join(cwd, 'value'), 'you')
    await once(child, 'close')
    return screen
  }
  return { screen: () => screen, release }
}

describe.runIf(process.platform === 'linux')('progress', () => {
  it('shows on a terminal during synchronous work, and is erased before the output', async () => {
    const { screen, release } = stuckBuild()
    await vi.waitFor(() => expect(screen()).toMatch(/Working \(\d+s\)/), 10_000)
    expect((await release()).split(ERASE).at(-1)).toBe('Hello you.\r\n')
  })

  it('stays out of a piped stderr and a dumb terminal', async () => {
    const builds = [stuckBuild('2>&1 | cat'), stuckBuild('', 'dumb')]
    await sleep(1600)
    for (const { release } of builds) expect(await release()).toBe('Hello you.\r\n')
  })
})

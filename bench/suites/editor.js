// The language server against `watch`, on the same edits of two copies of one folder.
import { deepStrictEqual } from 'node:assert'
import { spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { createProtocolConnection } from 'vscode-languageserver-protocol/node'
import { BIN, race, watcher } from '../contenders.js'
import { duration, sections, table, times, verdict } from '../format.js'
import { makeProject } from '../project.js'

const PAUSE_MS = 150

/** From sending a change to its diagnostics. Each edit also mistypes a name, so that a stale answer cannot pass. */
export async function typist({ cwd, fileAt }) {
  const child = spawn(process.execPath, [BIN, 'lsp', '--stdio'], { stdio: ['pipe', 'pipe', 'inherit'] })
  const connection = createProtocolConnection(child.stdout, child.stdin)
  let hear
  connection.onNotification('textDocument/publishDiagnostics', report => hear(report))
  connection.listen()
  await connection.sendRequest('initialize', { rootUri: pathToFileURL(cwd).href, capabilities: {} })
  async function send(method, textDocument, contentChanges) {
    const { uri, version } = textDocument
    const { promise, resolve } = Promise.withResolvers()
    hear = report => report.uri === uri && report.version === version && resolve(report.diagnostics)
    await connection.sendNotification(`textDocument/${method}`, { textDocument, contentChanges })
    return promise
  }
  let turn = 0
  return {
    async sample() {
      const { path, text } = fileAt(turn++)
      const uri = pathToFileURL(path).href
      await send('didOpen', {
        uri,
        languageId: 'markdown',
        version: 3 * turn,
        text: readFileSync(path, 'utf8'),
      })
      await sleep(PAUSE_MS)
      const started = performance.now()
      const found = await send('didChange', { uri, version: 3 * turn + 1 }, [{ text: `${text}{{slip}}` }])
      const time = performance.now() - started
      deepStrictEqual(
        found.filter(({ severity }) => severity === 1).map(({ code }) => code),
        ['unknown-variable'],
      )
      await send('didChange', { uri, version: 3 * turn + 2 }, [{ text }])
      return time
    },
    finish: () => void child.kill(),
  }
}

export async function editor(options) {
  const row = table(
    '`lsp`, from keystroke to diagnostics, against a `watch` report',
    'work',
    'lsp',
    'watch',
    'ratio',
    'goal',
  )
  for (const count of [40, 1000]) {
    const [typed, saved] = [makeProject(options, { count }), makeProject(options, { count })]
    const watching = await watcher(saved.cwd, saved.fileAt)
    const paced = { ...watching, sample: () => sleep(PAUSE_MS).then(watching.sample) }
    const [ours, theirs] = await race([await typist(typed), paced], options.rounds)
    const ratio = ours.time / theirs.time
    row(
      sections(count),
      duration(ours.time),
      duration(theirs.time),
      times(ratio),
      verdict('at most 2x', ratio <= 2),
    )
  }
}

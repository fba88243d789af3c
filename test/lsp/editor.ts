import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { expect, onTestFinished } from 'vitest'
import { createProtocolConnection } from 'vscode-languageserver-protocol/node'
import { TextDocument } from 'vscode-languageserver-textdocument'
import { BIN, ENV } from '../helpers.js'

/** An editor on `dir` that talks to the built binary. In a text, "‸" is the cursor. */
export async function editor(dir) {
  const child = spawn(process.execPath, [BIN, 'lsp', '--stdio'], {
    env: ENV,
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  const connection = createProtocolConnection(child.stdout, child.stdin)
  const uriOf = file => pathToFileURL(join(dir, file)).href
  const fileOf = uri => relative(dir, fileURLToPath(uri)).replaceAll('\\', '/')
  const [documents, published, previews, logs] = [new Map(), new Map(), [], []]
  connection.onNotification(
    'textDocument/publishDiagnostics',
    each => void published.set(fileOf(each.uri), each),
  )
  connection.onNotification('dsh-prompt/preview', each => void previews.push(each))
  connection.onNotification('window/logMessage', each => void logs.push(each))
  connection.listen()
  const workspace = { workspaceEdit: { documentChanges: true, resourceOperations: ['rename'] } }
  await connection.sendRequest('initialize', {
    processId: process.pid,
    rootUri: uriOf(''),
    capabilities: { workspace },
  })
  await connection.sendNotification('initialized', {})
  onTestFinished(async () => {
    await connection.sendRequest('shutdown')
    await connection.sendNotification('exit')
    expect([await once(child, 'exit'), logs]).toEqual([[0, null], []])
  })

  const documentOf = file =>
    documents.get(file) ?? TextDocument.create(uriOf(file), '', 0, readFileSync(join(dir, file), 'utf8'))
  const textIn = (file, range) => documentOf(file).getText(range)

  /** Opens or changes a buffer, and gives a way to ask at its cursor. */
  async function type(file, typed = documentOf(file).getText()) {
    const [uri, text, version] = [
      uriOf(file),
      typed.replace('‸', ''),
      (documents.get(file)?.version ?? 0) + 1,
    ]
    const document = TextDocument.create(uri, 'markdown', version, text)
    documents.set(file, document)
    await (version === 1
      ? connection.sendNotification('textDocument/didOpen', {
          textDocument: { uri, languageId: 'markdown', version, text },
        })
      : connection.sendNotification('textDocument/didChange', {
          textDocument: { uri, version },
          contentChanges: [{ text }],
        }))
    const position = document.positionAt(Math.max(0, typed.indexOf('‸')))
    const range = { start: document.positionAt(0), end: document.positionAt(text.length) }
    return (method, more = {}) =>
      connection.sendRequest(`textDocument/${method}`, { textDocument: { uri }, position, range, ...more })
  }

  return {
    type,
    published,
    previews,
    /** With the cursor at the start of `word`. */
    at: (file, word) => type(file, documentOf(file).getText().replace(word, '‸$&')),
    close(file) {
      documents.delete(file)
      return connection.sendNotification('textDocument/didClose', { textDocument: { uri: uriOf(file) } })
    },
    command: (name, file, ...rest) =>
      connection.sendRequest('workspace/executeCommand', {
        command: `dsh-prompt.${name}`,
        arguments: [uriOf(file), ...rest],
      }),
    /** Waits until a file's diagnostics, each as its code and the text that it marks, are these. */
    shows: (file, expected) =>
      expect
        .poll(
          () => published.get(file)?.diagnostics.map(each => `${each.code} ${textIn(file, each.range)}`),
          { timeout: 30_000, interval: 10 },
        )
        .toEqual(expected),
    places: locations =>
      locations.map(({ uri, range }) => `${fileOf(uri)} ${textIn(fileOf(uri), range)}`).sort(),
    edited: (file, edits) => TextDocument.applyEdits(documentOf(file), edits),
    /** Applies a workspace edit and saves. */
    async apply({ documentChanges }) {
      for (const { kind, textDocument, edits, oldUri, newUri } of documentChanges) {
        const file = fileOf(textDocument?.uri ?? oldUri)
        if (kind) renameSync(join(dir, file), fileURLToPath(newUri))
        else writeFileSync(join(dir, file), this.edited(file, edits))
        if (documents.has(file)) await this.close(file)
      }
    },
  }
}

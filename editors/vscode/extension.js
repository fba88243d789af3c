// Starts `dsh-prompt lsp`, and shows the preview that it sends. All else is the server's work.
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { commands, EventEmitter, Uri, ViewColumn, window, workspace } from 'vscode'
import { LanguageClient, TransportKind } from 'vscode-languageclient/node'

const INSTALLED = 'node_modules/@dsh-prompt/compiler/bin/dsh-prompt.js'
const PREVIEW = Uri.parse('dsh-prompt:/Rendered prompt.txt')
let client

/** The project's own version comes first, so that the editor agrees with CI. */
function serverOptions() {
  const roots = workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? []
  const setting = workspace.getConfiguration('dsh-prompt').get('path')
  const module = setting
    ? resolve(roots[0] ?? '', setting)
    : roots.map(root => resolve(root, INSTALLED)).find(existsSync)
  const common = { args: ['lsp'], transport: TransportKind.stdio }
  // The editor's own Node is too old. On Windows, npm installs a command as a batch file.
  return module
    ? { ...common, command: 'node', args: [module, 'lsp'] }
    : { ...common, command: 'dsh-prompt', options: { shell: process.platform === 'win32' } }
}

async function showPrompt() {
  const uri = window.activeTextEditor?.document.uri.toString()
  const scopes = uri && (await commands.executeCommand('dsh-prompt.scopes', uri))
  if (!scopes) return window.showInformationMessage('Open a file of a prompt folder first.')
  const scope = scopes.length > 1 ? await window.showQuickPick(scopes, { placeHolder: 'Scope' }) : scopes[0]
  if (scope) await commands.executeCommand('dsh-prompt.preview', uri, scope)
}

export async function activate({ subscriptions }) {
  const changed = new EventEmitter()
  let preview = ''

  async function start() {
    await client?.dispose().catch(() => {})
    const patterns = ['**/*.{md,MD,markdown,mdc,mdx}', '**/{dsh-prompt,vars,*.tools}.json']
    const documentSelector = patterns.map(pattern => ({ scheme: 'file', pattern }))
    client = new LanguageClient('dsh-prompt', 'dsh-prompt', serverOptions(), { documentSelector })
    client.onNotification('dsh-prompt/preview', ({ text, reveal }) => {
      preview = text
      changed.fire(PREVIEW)
      if (reveal)
        window.showTextDocument(PREVIEW, {
          viewColumn: ViewColumn.Beside,
          preserveFocus: true,
          preview: false,
        })
    })
    await client.start().catch(() => {
      window.showErrorMessage(
        'Cannot run dsh-prompt, which needs Node 26 on the PATH. Install it in the project, or set "dsh-prompt.path".',
      )
    })
  }

  subscriptions.push(
    workspace.registerTextDocumentContentProvider(PREVIEW.scheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: () => preview,
    }),
    workspace.onDidCloseTextDocument(({ uri }) => {
      if (uri.scheme === PREVIEW.scheme) commands.executeCommand('dsh-prompt.preview')
    }),
    workspace.onDidChangeConfiguration(event => event.affectsConfiguration('dsh-prompt.path') && start()),
    commands.registerCommand('dsh-prompt.showPrompt', showPrompt),
    commands.registerCommand('dsh-prompt.restart', start),
  )
  await start()
}

export function deactivate() {
  return client?.dispose()
}

import { basename } from 'node:path'
import {
  CodeActionKind,
  LSPErrorCodes,
  MarkupKind,
  ResponseError,
  TextDocuments,
  TextDocumentSyncKind,
  type ClientCapabilities,
  type CompletionItem,
  type Connection,
  type Hover,
  type Position,
  type ServerCapabilities,
  type WorkspaceEdit,
} from 'vscode-languageserver'
import { TextDocument } from 'vscode-languageserver-textdocument'
import { SECTION_EXTENSION, SETTINGS_FILE, VARS_FILE } from '../host/listing.js'
import { displayPath } from '../host/reader.js'
import { GLOBAL } from '../program/scope.js'
import { redact } from '../report/diagnostics/redact.js'
import { diagnosticsOf, hasErrors } from '../syntax/diagnostic.js'
import { memo } from '../syntax/memo.js'
import { VERSION } from '../syntax/version.js'
import type { Target } from '../workspace/target.js'
import { completeJson, completeMarkdown } from './completion.js'
import { quickFixes } from './diagnostics.js'
import { definitionsIn, hints, lenses } from './figures.js'
import { hoverText } from './hover.js'
import { endsInFrontmatter, keyNamed } from './keys.js'
import { isSame, type Mention } from './mention.js'
import { namesAt } from './names.js'
import { Places, toRange, touches } from './places.js'
import { Preview } from './preview.js'
import type { OpenBase, Project, Snapshot } from './project.js'
import { Projects } from './projects.js'
import { checkRenamable, mentionsIn, refuse, rename, type Renaming } from './rename.js'

/** In ms, how long a folder must be still before lenses and hints are renewed in every editor. */
const REFRESH_DELAY = 300
const COMMANDS = { preview: 'dsh-prompt.preview', scopes: 'dsh-prompt.scopes' }

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  completionProvider: { triggerCharacters: ['{', '.', ':', '>', '"', '#', '/', '@', '_'] },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  renameProvider: { prepareProvider: true },
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
  codeLensProvider: {},
  inlayHintProvider: true,
  executeCommandProvider: { commands: Object.values(COMMANDS) },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
}

/** A file of a prompt folder, as of the last keystroke. */
interface Context {
  file: string
  project: Project
  snapshot: Snapshot
  target: Target
}

const namesOf = memo(({ path, reader }: Snapshot) => namesAt(path, reader))

function mentionAt({ snapshot, file }: Context, position: Position): Mention | undefined {
  const cursor = { start: position, end: position }
  return namesOf(snapshot).mentions.find(
    ({ name, at }) => name && at.source.file === file && touches(toRange(at), cursor),
  )
}

/** Answers the protocol on `connection`. Each question goes to the folder of its document, if it has one. */
export function serve(connection: Connection, openBase: OpenBase): void {
  const documents = new TextDocuments(TextDocument)
  const places = new Places(documents)
  const preview = new Preview(connection)
  let client: ClientCapabilities['workspace']
  // An editor asks again by itself only for the document that is being typed in.
  const refresh = setTimeout(() => {
    if (client?.codeLens?.refreshSupport) connection.sendRequest('workspace/codeLens/refresh').catch(() => {})
    if (client?.inlayHint?.refreshSupport) connection.languages.inlayHint.refresh().catch(() => {})
  }, REFRESH_DELAY)
  const projects = new Projects(connection, places, openBase, () => {
    preview.refresh()
    refresh.refresh()
  })

  async function inFolder<T>(uri: string, answer: (context: Context) => T | Promise<T>): Promise<T | null> {
    const path = places.pathOf(uri)
    const project = path === undefined ? undefined : projects.of(path)
    const snapshot = await project?.snapshot()
    if (!snapshot?.target) return null
    try {
      return await answer({ file: displayPath(path!), project: project!, snapshot, target: snapshot.target })
    } catch (thrown) {
      throw new ResponseError(LSPErrorCodes.RequestFailed, redact(diagnosticsOf(thrown))[0]!.message)
    }
  }

  function textBefore(uri: string, end: Position): string {
    const text = documents.get(uri)?.getText({ start: { line: 0, character: 0 }, end }) ?? ''
    return text.replace(/\r\n?/g, '\n')
  }

  function toEdit({ edits, moves }: Renaming): WorkspaceEdit {
    const open = places.open()
    const changes = [...edits].map(([file, list]) => ({
      textDocument: { uri: places.uriOf(file, open), version: open.get(file)?.version ?? null },
      edits: list.map(({ at, text }) => ({ range: toRange(at), newText: text })),
    }))
    const { documentChanges, resourceOperations = [] } = client?.workspaceEdit ?? {}
    if (moves.size > 0 && !resourceOperations.includes('rename'))
      refuse(`This editor cannot rename files, and the name is that of ${[...moves.keys()][0]}.`)
    if (!documentChanges && moves.size === 0)
      return { changes: Object.fromEntries(changes.map(each => [each.textDocument.uri, each.edits])) }
    const renames = [...moves].map(
      ([from, to]) => ({ kind: 'rename', oldUri: places.uriOf(from), newUri: places.uriOf(to) }) as const,
    )
    return { documentChanges: [...changes, ...renames] }
  }

  connection.onInitialize(({ capabilities, workspaceFolders, rootUri }) => {
    client = capabilities.workspace
    places.setRoots(workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []))
    // Paths in messages lead from here, and outside a repository a link may not leave it.
    process.chdir(places.roots[0] ?? '.')
    return { capabilities: CAPABILITIES, serverInfo: { name: 'dsh-prompt', version: VERSION } }
  })
  connection.onInitialized(() => {
    if (!client?.workspaceFolders) return
    connection.workspace.onDidChangeWorkspaceFolders(async () => {
      places.setRoots((await connection.workspace.getWorkspaceFolders())?.map(({ uri }) => uri) ?? [])
      projects.sync()
    })
  })
  for (const on of [documents.onDidChangeContent, documents.onDidSave, documents.onDidClose])
    on(() => projects.sync())

  connection.onCodeAction(({ textDocument: { uri }, range }) =>
    inFolder(uri, ({ snapshot, file }) => quickFixes(snapshot, file, uri, range)),
  )

  connection.onCompletion(({ textDocument: { uri }, position }) =>
    inFolder(uri, ({ file, snapshot, target }): CompletionItem[] => {
      const isJson = [SETTINGS_FILE, VARS_FILE].includes(basename(file))
      if (!isJson && !SECTION_EXTENSION.test(file)) return []
      const cursor = {
        file,
        before: textBefore(uri, position),
        names: namesOf(snapshot),
        program: target.folder!.program,
      }
      const { typed, offers } = (isJson ? completeJson : completeMarkdown)(cursor)
      const range = { start: { ...position, character: position.character - typed.length }, end: position }
      return offers.map(({ text, ...item }) => ({
        ...item,
        textEdit: { range, newText: text ?? item.label },
      }))
    }),
  )

  connection.onHover(({ textDocument: { uri }, position }) =>
    inFolder(uri, (context): Hover | null => {
      const { snapshot, target } = context
      const mention = mentionAt(context, position)
      const lines = textBefore(uri, { line: position.line + 1, character: 0 }).trimEnd()
      const word = /^\w+(?=:)/.exec(lines.slice(lines.lastIndexOf('\n') + 1))?.[0] ?? ''
      const key = position.character < word.length && endsInFrontmatter(lines) ? keyNamed(word) : undefined
      const value = mention ? hoverText(mention, namesOf(snapshot), target.folder!.program) : key?.meaning
      // As plain text, a description can bring no link and no image.
      return value
        ? { contents: { kind: MarkupKind.PlainText, value }, range: mention && toRange(mention.at) }
        : null
    }),
  )

  connection.onDefinition(({ textDocument: { uri }, position }) =>
    inFolder(uri, context => {
      const mention = mentionAt(context, position)
      const found = namesOf(context.snapshot).mentions.filter(
        each => mention && each.role === 'definition' && isSame(each, mention),
      )
      return places.locationsOf(found.map(({ at }) => at))
    }),
  )

  connection.onReferences(({ textDocument: { uri }, position, context: { includeDeclaration } }) =>
    inFolder(uri, async context => {
      const [mention, reader] = [mentionAt(context, position), projects.reader()]
      if (!mention) return null
      const all = mentionsIn(await projects.family(context.project, reader), reader)
      const found = all.filter(
        each => isSame(each, mention) && (includeDeclaration || each.role !== 'definition'),
      )
      return places.locationsOf(found.map(({ at }) => at))
    }),
  )

  connection.onPrepareRename(({ textDocument: { uri }, position }) =>
    inFolder(uri, context => {
      const mention = mentionAt(context, position)
      if (mention) checkRenamable(mention)
      return mention && { range: toRange(mention.at), placeholder: mention.name }
    }),
  )

  connection.onRenameRequest(({ textDocument: { uri }, position, newName }) =>
    inFolder(uri, async context => {
      const [mention, reader] = [mentionAt(context, position), projects.reader()]
      const versions = (): string =>
        documents
          .all()
          .map(({ version }) => version)
          .join()
      const asked = versions()
      if (!mention) return null
      const renaming = await rename(
        mention,
        newName.trim(),
        await projects.family(context.project, reader),
        reader,
      )
      return versions() === asked ? toEdit(renaming) : refuse('A file changed meanwhile. Try again.')
    }),
  )

  // A figure that cannot be had, as without its tokenizer, is left out: the diagnostics say why.
  const orNone = (thrown: unknown): [] => diagnosticsOf(thrown) && []
  connection.onCodeLens(({ textDocument: { uri } }) =>
    inFolder(uri, async ({ target, file }) =>
      (await lenses(target, file).catch(orNone)).map(({ at, scope, title }) => ({
        range: toRange(at),
        command: { title, command: COMMANDS.preview, arguments: [uri, scope] },
      })),
    ),
  )

  connection.languages.inlayHint.on(({ textDocument: { uri }, range }) =>
    inFolder(uri, async ({ project, snapshot, target, file }) => {
      const compare = !hasErrors(snapshot.diagnostics) && (await project.base())
      const all = compare ? await hints(target, file, compare).catch(orNone) : []
      return all.filter(({ position }) => touches(range, { start: position, end: position }))
    }),
  )

  connection.onExecuteCommand(({ command, arguments: [uri, scope] = [] }) => {
    if (typeof uri !== 'string') return preview.close()
    return inFolder<unknown>(uri, ({ project, target, file }) =>
      command === COMMANDS.scopes
        ? target.scopes
        : preview.show(project, scope ?? definitionsIn(target, file)[0]?.scope ?? GLOBAL),
    )
  })

  documents.listen(connection)
  connection.listen()
}

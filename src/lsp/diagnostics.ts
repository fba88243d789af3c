import { resolve } from 'node:path'
import {
  CodeActionKind,
  DiagnosticSeverity,
  type CodeAction,
  type Connection,
  type Diagnostic as Shown,
  type Range,
} from 'vscode-languageserver'
import type { TextDocument } from 'vscode-languageserver-textdocument'
import { displayPath } from '../host/reader.js'
import { SETTINGS_FILE } from '../host/listing.js'
import { ALSO_HERE } from '../lint/findings.js'
import { redact } from '../report/diagnostics/redact.js'
import { clip, visible } from '../report/terminal.js'
import type { Diagnostic } from '../syntax/diagnostic.js'
import type { Position } from '../syntax/source.js'
import { readSource } from './names.js'
import { toPosition, touches, type Places } from './places.js'
import type { Snapshot } from './project.js'

function rangeOf(at: Pick<Diagnostic, 'line' | 'column' | 'endLine' | 'endColumn'>): Range {
  const { endLine: line = at.line, endColumn: column = at.column } = at
  return { start: toPosition(at), end: toPosition({ line, column }) }
}

/** A related place has only a start. It is most often a tag, and else a word. */
function extentOf(place: Position, lines: readonly string[] = []): Range {
  const written = /^(?:\{\{[^{}]*\}\}|[\w.]*)/.exec(lines[place.line - 1]?.slice(place.column - 1) ?? '')![0]
  return rangeOf({ ...place, endColumn: place.column + written.length })
}

/** Sends each file the diagnostics of every folder that reads it, whenever they change. */
export class Publisher {
  readonly #byFolder = new Map<string, Map<string, Shown[]>>()
  readonly #sent = new Map<string, { json: string; version: number | undefined }>()

  constructor(
    private readonly connection: Connection,
    private readonly places: Places,
  ) {}

  #byFile(
    { path, reader, diagnostics }: Snapshot,
    laid: readonly string[],
    open: ReadonlyMap<string, TextDocument>,
  ): Map<string, Shown[]> {
    const files = new Map<string, Shown[]>()
    const add = (file: string, shown: Shown): unknown =>
      files.get(file)?.push(shown) ?? files.set(file, [shown])
    const lines = new Map<string, string[] | undefined>()
    const everywhere = laid.length > 0 ? laid : [displayPath(resolve(path, SETTINGS_FILE))]
    for (const diagnostic of redact(diagnostics)) {
      const { code, message, file, related = [] } = diagnostic
      const severity = diagnostic.severity === 'error' ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning
      const shown: Shown = { source: 'dsh-prompt', code, severity, message, range: rangeOf(diagnostic) }
      const relatedInformation = related.map(place => ({
        location: { uri: this.places.uriOf(place.file, open), range: rangeOf(place) },
        message: place.message,
      }))
      // A fault of the whole folder, such as an exceeded budget, shows in whatever is being edited.
      for (const each of file && file !== displayPath(path) ? [file] : everywhere)
        add(each, related.length > 0 ? { ...shown, relatedInformation } : shown)
      for (const place of related.filter(({ message }) => message === ALSO_HERE)) {
        const own = lines.getOrInsertComputed(place.file, path => readSource(path, reader)?.text.split('\n'))
        add(place.file, { ...shown, range: extentOf(place, own) })
      }
    }
    return files
  }

  /** Without a snapshot, takes back what was said of the folder. */
  publish(folder: string, snapshot?: Snapshot, versions: ReadonlyMap<string, number> = new Map()): void {
    const open = this.places.open()
    const before = this.#byFolder.get(folder)?.keys() ?? []
    const now = snapshot ? this.#byFile(snapshot, [...versions.keys()], open) : new Map<string, Shown[]>()
    this.#byFolder.set(folder, now)
    for (const file of new Set([...versions.keys(), ...before, ...now.keys()])) {
      const all = [...this.#byFolder.values()].flatMap(files => files.get(file) ?? [])
      const unique = new Map(all.map(each => [JSON.stringify(each), each]))
      const [json, version] = [[...unique.keys()].join(), versions.get(file)]
      const sent = this.#sent.get(file)
      if (sent?.json === json && sent.version === version) continue
      this.#sent.set(file, { json, version })
      const uri = this.places.uriOf(file, open)
      void this.connection.sendDiagnostics({ uri, version, diagnostics: [...unique.values()] })
    }
  }
}

export function quickFixes({ diagnostics }: Snapshot, file: string, uri: string, range: Range): CodeAction[] {
  return redact(diagnostics.filter(each => each.file === file && touches(rangeOf(each), range)))
    .filter(each => each.fix !== undefined)
    .map(each => ({
      title: each.fix ? `Change to ${clip(visible(each.fix), 60)}` : 'Delete it',
      kind: CodeActionKind.QuickFix,
      isPreferred: true,
      edit: { changes: { [uri]: [{ range: rangeOf(each), newText: each.fix! }] } },
    }))
}

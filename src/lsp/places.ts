// The editor names files by URI and counts from 0. The compiler names them as reports do, and counts from 1.
// Both count UTF-16 units within a line, so neither line ends nor emoji need converting.
import { join, resolve } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import type { Location, Position, Range, TextDocuments } from 'vscode-languageserver'
import type { TextDocument } from 'vscode-languageserver-textdocument'
import { disk, displayPath, isInside } from '../host/reader.js'
import { attempt } from '../syntax/diagnostic.js'
import { positionOf, type Span } from '../syntax/source.js'

export function toPosition({ line = 1, column = 1 }: { line?: number; column?: number }): Position {
  return { line: line - 1, character: column - 1 }
}

export function toRange({ source, offset, length = 0 }: Span): Range {
  const [start, end] = [offset, offset + length].map(at => toPosition(positionOf({ source, offset: at })))
  return { start: start!, end: end! }
}

export function isBefore(a: Position, b: Position): boolean {
  return a.line < b.line || (a.line === b.line && a.character < b.character)
}

/** Their ends count, since a cursor stands just past what was typed. */
export function touches(a: Range, b: Range): boolean {
  return !isBefore(a.end, b.start) && !isBefore(b.end, a.start)
}

function localPath(uri: string): string | undefined {
  try {
    return resolve(fileURLToPath(uri))
  } catch {
    return undefined
  }
}

/** The workspace's folders and the open documents. A folder that was opened through a link goes by its real path. */
export class Places {
  #roots: { given: string; real: string }[] = []

  constructor(private readonly documents: TextDocuments<TextDocument>) {}

  get roots(): string[] {
    return this.#roots.map(({ real }) => real)
  }

  setRoots(uris: readonly string[]): void {
    this.#roots = uris
      .flatMap(uri => localPath(uri) ?? [])
      .flatMap(given => {
        const found = attempt([], () => disk.resolve(given))
        return found?.kind === 'directory' ? { given, real: found.path } : []
      })
  }

  #move(path: string, from: 'given' | 'real', to: 'given' | 'real'): string {
    const root = this.#roots.find(each => isInside(path, each[from]))
    return root ? join(root[to], path.slice(root[from].length)) : path
  }

  /** Undefined for what is no file, such as an untitled buffer. */
  pathOf(uri: string): string | undefined {
    const path = localPath(uri)
    return path && this.#move(path, 'given', 'real')
  }

  /** The open documents, by file. */
  open(): Map<string, TextDocument> {
    return new Map(
      this.documents.all().flatMap(document => {
        const path = this.pathOf(document.uri)
        return path ? [[displayPath(path), document]] : []
      }),
    )
  }

  /** An open document keeps the editor's own spelling. */
  uriOf(file: string, open: ReadonlyMap<string, TextDocument> = this.open()): string {
    return open.get(file)?.uri ?? pathToFileURL(this.#move(resolve(file), 'real', 'given')).href
  }

  locationsOf(spans: readonly Span[]): Location[] {
    const open = this.open()
    return spans.map(span => ({ uri: this.uriOf(span.source.file, open), range: toRange(span) }))
  }
}

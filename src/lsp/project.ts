import { resolve } from 'node:path'
import type { TextDocument } from 'vscode-languageserver-textdocument'
import type { Rendered } from '../evaluate/rendered.js'
import { headLogOf } from '../host/git.js'
import { isInside, type Reader } from '../host/reader.js'
import { lintTarget } from '../lint/lint.js'
import type { ComparisonReport } from '../report/comparison/report.js'
import { attempt, diagnosticsOf, hasErrors, tidy, type Diagnostic } from '../syntax/diagnostic.js'
import { loadFolder } from '../workspace/load.js'
import { openTarget, type Target } from '../workspace/target.js'
import { Workspace } from '../workspace/workspace.js'

/** One load of a prompt folder. Whatever is worked out from it is kept beside it. */
export interface Snapshot {
  readonly path: string
  readonly reader: Reader
  /** Absent when there was nothing to go on with. */
  readonly target?: Target
  /** All that `lint` would say, not yet masked. */
  readonly diagnostics: readonly Diagnostic[]
}

export type Compare = (target: Target, scopes: Map<string, Rendered>) => Promise<ComparisonReport>
/** Reads a folder as it is in HEAD. Undefined if there is no comparing with that. */
export type OpenBase = (path: string) => Promise<Compare | undefined>

export async function takeSnapshot(path: string, reader: Reader): Promise<Snapshot> {
  const problems: Diagnostic[] = []
  try {
    const target = await openTarget(path, { reader }, problems)
    const { diagnostics } = await lintTarget(target, { broken: hasErrors(problems) })
    return { path, reader, target, diagnostics: tidy([...problems, ...diagnostics]) }
  } catch (thrown) {
    return { path, reader, diagnostics: tidy([...problems, ...diagnosticsOf(thrown)]) }
  }
}

/** The folders that a prompt is made of, the base first, as absolute paths. */
export function layersAt(path: string, reader: Reader): string[] {
  return attempt([], () => loadFolder(path, reader, []))?.layers.map(layer => resolve(layer)) ?? [path]
}

interface Events {
  /** `versions` has those of the open documents that the load saw, by file. */
  loaded(snapshot: Snapshot, versions: ReadonlyMap<string, number>): void
  failed(error: unknown): void
}

/** A prompt folder, kept current as its files and the editor's buffers change. */
export class Project {
  readonly #workspace: Workspace<Snapshot>
  readonly #laid = new Map<string, { version: number; text: string }>()
  #loading: Promise<unknown>
  #base: ReturnType<OpenBase> | undefined

  constructor(
    readonly path: string,
    private readonly openBase: OpenBase,
    events: Events,
  ) {
    const headLog = headLogOf(path)
    this.#workspace = new Workspace(async reader => {
      if (headLog) reader.track(headLog)
      const versions = new Map([...this.#laid].map(([file, { version }]) => [file, version]))
      const snapshot = await takeSnapshot(path, reader).catch(error => {
        events.failed(error)
        throw error
      })
      events.loaded(snapshot, versions)
      return snapshot
    })
    this.#loading = this.#workspace.reload()
    this.#loading
      .then(() =>
        this.#workspace.watch(({ changes }) => {
          if (changes.some(change => change.path === headLog)) this.#base = undefined
        }),
      )
      .catch(events.failed)
  }

  /** Whether a file lies in one of the folder's layers. */
  holds(file: string): boolean {
    const layers = this.#workspace.current?.target?.folder?.layers ?? [this.path]
    return layers.some(layer => isInside(resolve(file), resolve(layer)))
  }

  /** Lays the open documents that bear on the folder over the disk, and takes away those that were closed. */
  sync(open: ReadonlyMap<string, TextDocument>): void {
    for (const file of this.#laid.keys()) {
      if (!open.has(file) && this.#laid.delete(file)) this.#loading = this.#workspace.set(file, undefined)
    }
    for (const [file, document] of open) {
      const [laid, text] = [this.#laid.get(file), document.getText()]
      if (laid?.version === document.version && laid.text === text) continue
      // A link in the folder may lead to a file outside it.
      if (!this.holds(file) && !this.#workspace.current?.target?.folder?.reads(resolve(file))) continue
      this.#laid.set(file, { version: document.version, text })
      this.#loading = this.#workspace.set(file, text)
    }
  }

  /** With every keystroke so far. */
  async snapshot(): Promise<Snapshot | undefined> {
    for (let awaited; awaited !== this.#loading;) await (awaited = this.#loading)
    return this.#workspace.current
  }

  base(): ReturnType<OpenBase> {
    return (this.#base ??= this.openBase(this.path))
  }

  close(): Promise<void> {
    return this.#workspace.close()
  }
}

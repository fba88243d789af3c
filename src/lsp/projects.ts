import { basename, dirname, join, resolve } from 'node:path'
import type { Connection } from 'vscode-languageserver'
import { Buffers } from '../host/buffers.js'
import { findSettings } from '../host/find-settings.js'
import { SETTINGS_FILE } from '../host/listing.js'
import { disk, type Reader } from '../host/reader.js'
import { TrackedReader } from '../host/tracked-reader.js'
import { attempt } from '../syntax/diagnostic.js'
import { Publisher } from './diagnostics.js'
import type { Places } from './places.js'
import { layersAt, Project, type OpenBase } from './project.js'

/** What the commands take when they are given no folder. */
const DEFAULT_FOLDER = 'prompts'

/** The prompt folders in which a document has been opened. */
export class Projects {
  readonly #all = new Map<string, Project>()
  readonly #publisher: Publisher

  constructor(
    private readonly connection: Connection,
    private readonly places: Places,
    private readonly openBase: OpenBase,
    private readonly onChange: () => void,
  ) {
    this.#publisher = new Publisher(connection, places)
  }

  #isPromptFolder(path: string): boolean {
    const isDefault = basename(path) === DEFAULT_FOLDER && this.places.roots.includes(dirname(path))
    return !!attempt([], () => disk.resolve(isDefault ? path : join(path, SETTINGS_FILE)))
  }

  #folderOf(file: string): string | undefined {
    for (let path = resolve(file); path !== dirname(path);)
      if (this.#isPromptFolder((path = dirname(path)))) return path
    return undefined
  }

  #open(path: string): void {
    const project: Project = new Project(path, this.openBase, {
      loaded: (snapshot, versions) => {
        if (this.#all.get(path) !== project) return
        this.#publisher.publish(path, snapshot, versions)
        // Its layers may be others now, or its settings gone.
        setImmediate(() => this.sync())
        this.onChange()
      },
      failed: error => this.connection.console.error(String((error as Error).stack ?? error)),
    })
    this.#all.set(path, project)
  }

  /** Brings the folders into line with the open documents. */
  sync(): void {
    const open = this.places.open()
    for (const [path, project] of this.#all) {
      if (this.#isPromptFolder(path)) continue
      this.#all.delete(path)
      this.#publisher.publish(path)
      void project.close()
    }
    for (const file of open.keys()) {
      const path = this.#folderOf(file)
      if (path && !this.#all.has(path)) this.#open(path)
    }
    for (const project of this.#all.values()) project.sync(open)
  }

  /** A file's own folder, or else one that extends the folder that it is in. */
  of(file: string): Project | undefined {
    return this.#all.get(this.#folderOf(file)!) ?? this.#all.values().find(each => each.holds(file))
  }

  /** The disk as it is now, under every open document. */
  reader(): Reader {
    const buffers = new Buffers(new TrackedReader())
    for (const [file, document] of this.places.open()) buffers.set(file, document.getText())
    return buffers
  }

  /** The project's folder, and each of the workspace that shares a layer with it, at any remove. */
  async family({ path }: Project, reader: Reader): Promise<string[]> {
    const paths = new Set([path, ...this.#all.keys(), ...(await findSettings(this.places.roots))])
    const layers = new Map([...paths].map(each => [each, layersAt(each, reader)]))
    const family = new Set([path])
    for (const member of family)
      for (const [other, theirs] of layers)
        if (theirs.some(layer => layers.get(member)!.includes(layer))) family.add(other)
    return [...family]
  }
}

import glob from 'fast-glob'
import { toFastGlob } from './ignore-globs.js'
import type { EntryKind } from './reader.js'

/** An entry of a directory. It has the methods of a `Dirent` that fast-glob calls. */
export class GlobEntry {
  /** fast-glob cannot match line ends or backslashes in a name. */
  readonly name: string
  /** From the top of the search, with forward slashes. */
  readonly path: string

  constructor(
    readonly trueName: string,
    public real: string,
    public kind: EntryKind,
    readonly parent?: GlobEntry,
  ) {
    this.name = trueName.replace(/[\n\r\u2028\u2029\\]/g, encodeURIComponent)
    this.path = parent?.path ? `${parent.path}/${trueName}` : trueName
  }

  isFile(): boolean {
    return this.kind !== 'directory'
  }
  isDirectory(): boolean {
    return this.kind === 'directory'
  }
  isSymbolicLink(): boolean {
    return false
  }
}

/**
 * The files below `top` that no glob ignores, and the files and directories that one does. fast-glob reads through
 * `list`, as its `fs` option allows, so that a git revision or unsaved buffers are searched like the disk.
 */
export function globFiles(
  top: string,
  ignore: readonly string[],
  list: (directory: GlobEntry) => GlobEntry[],
): { files: GlobEntry[]; ignored: Set<GlobEntry> } {
  const ignored = new Set<GlobEntry>()
  const directories = new Map<string, GlobEntry>()
  const readdirSync = (path: string): GlobEntry[] => {
    // The first call is for the top.
    const directory = directories.get(path) ?? new GlobEntry('', top, 'directory')
    const entries = list(directory)
    ignored.delete(directory)
    for (const entry of entries) {
      ignored.add(entry)
      if (entry.isDirectory()) directories.set(`${path.replace(/\/$/, '')}/${entry.name}`, entry)
    }
    return entries
  }
  const files = glob
    .sync('**', {
      cwd: top,
      ignore: ignore.map(toFastGlob),
      dot: true,
      objectMode: true,
      unique: false,
      fs: { readdirSync } as unknown as glob.Options['fs'],
    })
    .map(({ dirent }) => dirent as unknown as GlobEntry)
  for (const file of files) ignored.delete(file)
  return { files, ignored }
}

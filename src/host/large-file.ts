import { readFileSync, statSync } from 'node:fs'

/** Reads a file that has a limit of its own, above that of a prompt's files. */
export function readLargeFile(path: string, mostBytes: number): Buffer | 'too-large' | 'unreadable' {
  try {
    const stats = statSync(path)
    return !stats.isFile() ? 'unreadable' : stats.size > mostBytes ? 'too-large' : readFileSync(path)
  } catch {
    return 'unreadable'
  }
}

import type { Skipped } from '../host/listing.js'
import type { Program } from '../program/program.js'

/** A loaded folder. After errors it holds whatever could be read. */
export interface Folder {
  /** As reports show it. */
  readonly path: string
  readonly program: Program
  /** The folders that it is made of, the base first, as reports show them. */
  readonly layers: readonly string[]
  readonly skipped: readonly Skipped[]
  /** Some file of settings or values failed to load, so a variable that seems unknown may be defined there. */
  readonly incomplete: boolean
  /** The same, for a tool. */
  readonly lacksTools?: boolean
  /** Whether a file at this real path would be read as part of the folder. */
  reads(real: string): boolean
}

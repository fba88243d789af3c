const MIB = 1024 * 1024

/** Input past one of these is refused with `limit-exceeded`. */
export const LIMITS = {
  fileBytes: 16 * MIB,
  frontmatterBytes: 64 * 1024,
  files: 100_000,
  totalBytes: 256 * MIB,
  depth: 256,
  /** In one JSON or env file. Each costs hundreds of bytes, so the file's size alone does not bound memory. */
  values: 500_000,
} as const

/** A file reports about this many faults of a kind and no more, so that hostile input costs little. */
export const MOST_FAULTS = 100

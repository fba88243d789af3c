const MIB = 1024 * 1024

/** Input past one of these is refused with `limit-exceeded`. */
export const LIMITS = {
  fileBytes: 16 * MIB,
  frontmatterBytes: 64 * 1024,
  files: 100_000,
  totalBytes: 256 * MIB,
  depth: 256,
} as const

import { createReadStream, statSync } from 'node:fs'
import { pipeline, Readable } from 'node:stream'
import { createGunzip } from 'node:zlib'
import { pathError } from './reader.js'

export const STDIN = '-'
const CHUNK_BYTES = 1024 * 1024

/** A compressed stream that is damaged or stops early. All that came before is good. */
export class CutShort extends Error {}

/** The size of a regular file. A pipe has none, and can be read only once. */
export function fileSize(path: string): number | undefined {
  try {
    const stats = path === STDIN ? undefined : statSync(path)
    return stats?.isFile() ? stats.size : undefined
  } catch (cause) {
    throw pathError('read', path, cause)
  }
}

/** The bytes of a file or of stdin, unzipped if they are gzip. `onRead` hears of the bytes as they are stored. */
export async function* readChunks(path: string, onRead?: (bytes: number) => void): AsyncGenerator<Buffer> {
  const highWaterMark = Math.min(CHUNK_BYTES, fileSize(path) || CHUNK_BYTES)
  const stream = path === STDIN ? process.stdin : createReadStream(path, { highWaterMark })
  const source: AsyncIterator<Buffer> = stream[Symbol.asyncIterator]()
  async function* from(next: IteratorResult<Buffer>): AsyncGenerator<Buffer> {
    for (; !next.done; next = await source.next()) {
      onRead?.(next.value.length)
      yield next.value
    }
  }
  try {
    const first = await source.next()
    // No text starts with gzip's first byte.
    if (first.done || first.value[0] !== 0x1f) yield* from(first)
    else yield* pipeline(Readable.from(from(first), { highWaterMark: 1 }), createGunzip(), () => {})
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code?.startsWith('Z_')) throw new CutShort()
    throw pathError('read', path, cause)
  } finally {
    stream.destroy()
  }
}

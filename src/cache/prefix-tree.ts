import { blockText, sameBlock } from '../providers/call.js'
import type { Weight } from '../providers/framing.js'
import type { CallBlock } from '../providers/types.js'

/** One call's use of the cache. */
export interface Visit<Tag> {
  serial: number
  time: number | undefined
  tag: Tag | undefined
  settings: readonly unknown[]
  /** How long an automatic cache keeps what it stored. */
  minutes: number
  /** How many blocks it had, and whether it had a marker. */
  length: number
  marked: boolean
}

/** A stored prefix. It lasts for `minutes` from the call that last wrote or read it. */
export interface CacheEntry<Tag> {
  visit: Visit<Tag>
  minutes: number
}

/** Up to this many ways on from a prefix are compared one by one. More are found by a digest. */
const MOST_COMPARED = 4

function digest({ block, opens }: { block: CallBlock; opens: boolean }): string {
  return process
    .getBuiltinModule('node:crypto')
    .hash('sha1', `${opens} ${block.role}\0${blockText(block)}`, 'base64')
}

/** A prefix that some call began with. Calls that share one share its nodes, so each block is held once. */
export class PrefixNode<Tag> {
  /** The ways on from here that were taken last, latest first. */
  recent: PrefixNode<Tag>[] = []
  /** All of them, once there are too many to compare. */
  #byDigest: Map<string, PrefixNode<Tag>> | undefined
  entries: CacheEntry<Tag>[] | undefined

  constructor(
    public block: CallBlock,
    /** Whether the block is the first of its message. */
    readonly opens: boolean,
    readonly weight: Weight,
    /** About the characters that it holds. */
    readonly size: number,
    public last: Visit<Tag>,
  ) {}

  find(block: CallBlock, opens: boolean): PrefixNode<Tag> | undefined {
    let found: PrefixNode<Tag> | undefined
    // Behind a wide branch, the digest is cheaper than several blocks that differ.
    const compared = this.#byDigest ? Math.min(1, this.recent.length) : this.recent.length
    for (let at = 0; at < compared && !found; at++) {
      const child = this.recent[at]!
      if (child.opens === opens && sameBlock(child.block, block)) found = child
    }
    found ??= this.#byDigest?.get(digest({ block, opens }))
    if (!found) return undefined
    if (found !== this.recent[0]) this.#prefer(found)
    // The copy without a marker is the one that later calls will equal.
    if (found.block.marker) found.block = block
    return found
  }

  add(child: PrefixNode<Tag>): void {
    if (this.recent.length === MOST_COMPARED && !this.#byDigest) {
      this.#byDigest = new Map(this.recent.map(each => [digest(each), each]))
    }
    this.#byDigest?.set(digest(child), child)
    if (this.recent.length === 0) this.recent = [child]
    else this.#prefer(child)
  }

  #prefer(child: PrefixNode<Tag>): void {
    this.recent = [child, ...this.recent.filter(each => each !== child)].slice(0, MOST_COMPARED)
  }

  /** Drops the ways on that no call has taken since `serial`, and gives the others. */
  prune(serial: number): Iterable<PrefixNode<Tag>> {
    if (this.recent.some(child => child.last.serial < serial))
      this.recent = this.recent.filter(child => child.last.serial >= serial)
    for (const [key, child] of this.#byDigest ?? [])
      if (child.last.serial < serial) this.#byDigest!.delete(key)
    return this.#byDigest?.values() ?? this.recent
  }
}

function pruneAll<Tag>(
  roots: Iterable<PrefixNode<Tag>>,
  serial: number,
  visit: (node: PrefixNode<Tag>) => void,
): void {
  const stack = [...roots]
  for (let node; (node = stack.pop());) {
    visit(node)
    for (const child of node.prune(serial)) stack.push(child)
  }
}

/** Forgets the prefixes that were used longest ago, down to `size`, but never the latest call's. Gives what is left. */
export function shrink<Tag>(roots: readonly PrefixNode<Tag>[], size: number): number {
  const sizes = new Map<number, number>()
  pruneAll(roots, 0, ({ last, size }) => sizes.set(last.serial, (sizes.get(last.serial) ?? 0) + size))
  let [kept, oldest] = [0, 0]
  for (const [serial, more] of [...sizes].sort(([a], [b]) => b - a)) {
    if (kept > 0 && kept + more > size) break
    kept += more
    oldest = serial
  }
  pruneAll(roots, oldest, () => {})
  return kept
}

// Finds the earlier call that a call goes on from. The simulator knows it while the prefix holds; once that is
// broken, the last messages of each conversation still give it away.
import type { Outcome } from '../cache/simulator.js'
import { sameJson } from '../providers/call.js'
import { MARKER_KEYS } from '../providers/tool-entry.js'
import type { CacheRules, CallBlock } from '../providers/types.js'
import type { LogPlace } from './records.js'

/** The characters of requests to remember. The conversations that have been silent longest go first. */
export const MOST_REMEMBERED = 64e6
/** What a conversation costs beside its text. */
const OVERHEAD = 4000
/** A call is known by each of its last blocks, since the next may drop or rewrite some. */
const ANCHORS = 4
const SAMPLES = 32

export interface LoggedConversation {
  /** From 1. */
  id: number
  /** Its last call, until it is forgotten. */
  latest?: Remembered
}

/** What stays known of a call for as long as the simulator has its prefix. */
export interface LoggedTurn {
  conversation: LoggedConversation
  at: LogPlace
  time: number | undefined
  rules: CacheRules
  /** In blocks: all, and up to the end of the model's last reply. */
  length: number
  replied: number
  /** Its input in tokens: as estimated, and as logged. */
  total: number
  input?: number
  summed?: boolean
}

export interface Remembered {
  turn: LoggedTurn
  blocks: CallBlocks
  size: number
  keys: number[]
}

/** An earlier call, and how many blocks of each lead up to the last that both have. */
export interface Link {
  turn: LoggedTurn
  /** Absent once a later call has taken its place. */
  blocks?: CallBlocks
  here: number
  there: number
  /** It is the step before this call in one conversation, not only a call that starts alike. */
  continues: boolean
}

function mix(hash: number, value: number): number {
  return Math.imul(hash ^ value ^ (hash >>> 15), 0x9e3779b1)
}

/** A long text is sampled: its ends, and evenly between. Neither markers nor the order of keys count. */
function hashOf(value: unknown): number {
  if (typeof value === 'string') {
    const { length } = value
    const stride = Math.max(1, (length / SAMPLES) | 0)
    let hash = length
    for (let at = 0; at < length; at += at < SAMPLES || at >= length - SAMPLES - stride ? 1 : stride)
      hash = mix(hash, value.charCodeAt(at))
    return hash
  }
  if (typeof value !== 'object' || !value) return value == null ? 0 : hashOf(String(value))
  if (Array.isArray(value)) return value.reduce((hash: number, item) => mix(hash, hashOf(item)), 1)
  let sum = 0
  for (const key in value) {
    const item = (value as Record<string, unknown>)[key]
    if (item != null && !MARKER_KEYS.includes(key)) sum = (sum + mix(key.length, hashOf(item))) | 0
  }
  return sum
}

/** A call's blocks in the provider's order, with fingerprints that are worked out when asked for. */
export class CallBlocks {
  /** How many come before the messages. */
  readonly head: number
  readonly #prints: Int32Array
  readonly list: CallBlock[]

  constructor(list: readonly CallBlock[]) {
    this.list = [...list]
    const first = list.findIndex(({ part }) => part === 'messages')
    this.head = first < 0 ? list.length : first
    this.#prints = new Int32Array(list.length)
  }

  print(at: number): number {
    const { role, value } = this.list[at]!
    return (this.#prints[at] ||= mix(role.length, hashOf(value)) >> 1)
  }

  prints(from: number, to: number): Set<number> {
    const prints = new Set<number>()
    for (let at = from; at < to; at++) prints.add(this.print(at))
    return prints
  }

  /**
   * Takes the earlier call's copy of each block that both have, so that this call's body can be freed at once.
   * The first `shared` are known to be the same. Behind a break, the simulator holds the block, which gets the old value.
   */
  adopt(earlier: CallBlocks, shared: number, shift: number): void {
    this.list.forEach((block, at) => {
      const from = at < Math.max(shared, this.head) ? at : at - shift
      const old = earlier.list[from]
      if (!old || block.marker || old.marker) return
      if (at < shared) this.list[at] = old
      else if (block.role === old.role && sameJson(block.value, old.value)) block.value = old.value
      else return
      this.#prints[at] ||= earlier.#prints[from]!
    })
  }

  /** A block with the one before it, since many users say "yes". */
  key(at: number): number {
    return mix(mix(0, at > this.head ? this.print(at - 1) : 0), this.print(at)) >> 1
  }
}

/** Whether most of the shorter history is in the longer, as it still is after a cut or an edit. */
function isSameHistory(blocks: CallBlocks, here: number, earlier: CallBlocks, there: number): boolean {
  const [own, known] = [blocks.prints(blocks.head, here), earlier.prints(earlier.head, there)]
  let common = 0
  for (const print of own) if (known.has(print)) common++
  // Two blocks at the end of two long histories may be chance.
  return 2 * common > Math.min(own.size, known.size) || (common > 2 && 3 * common > own.size)
}

export class Linker {
  conversations = 0
  readonly #byKey = new Map<number, Remembered[]>()
  /** Oldest first. */
  readonly #remembered = new Set<Remembered>()
  #size = 0

  find(
    blocks: CallBlocks,
    { replied, rules }: LoggedTurn,
    { previous, sharedBlocks }: Outcome<LoggedTurn>,
  ): Link | undefined {
    const { length } = blocks.list
    const linkTo = (turn: LoggedTurn, here: number, there: number): Link => {
      const { latest } = turn.conversation
      const isLatest = latest?.turn === turn
      const isRetry = here === length && there === turn.length
      // Its reply follows the blocks in common. Whatever else it had after them was only for that one call.
      const follows = replied > here || (there === turn.length && here < length && turn.replied > 0)
      const continues = here > blocks.head && turn.replied <= there && (isRetry || follows)
      return { turn, blocks: isLatest ? latest.blocks : undefined, here, there, continues }
    }
    for (let here = length; here > Math.max(sharedBlocks, blocks.head); here--) {
      const key = blocks.key(here - 1)
      for (const { turn, blocks: earlier, keys } of this.#byKey.get(key) ?? []) {
        const there = turn.length - keys.indexOf(key)
        const link = linkTo(turn, here, there)
        // Many users open with the same words, and one question may be put to several models.
        const isCopy = here === length && (replied === 0 || turn.rules !== rules)
        if (link.continues && !isCopy && isSameHistory(blocks, here, earlier, there)) return link
      }
    }
    return previous && linkTo(previous, sharedBlocks, sharedBlocks)
  }

  /** Makes a call the latest of the conversation that it continues, or of a new one. */
  add(turn: LoggedTurn, blocks: CallBlocks, link: Link | undefined, size: number): void {
    const before = link?.continues ? link.turn.conversation.latest : undefined
    // A call that goes on from the middle of a conversation is a fork, and has a row of its own.
    if (link?.continues && (!before || before.turn === link.turn || before.turn.replied <= link.there)) {
      turn.conversation = link.turn.conversation
      if (before) this.#forget(before)
    } else turn.conversation.id = ++this.conversations
    const keys: number[] = []
    for (let at = turn.length - 1; at >= blocks.head && keys.length < ANCHORS; at--) keys.push(blocks.key(at))
    const latest = (turn.conversation.latest = { turn, blocks, size: size + OVERHEAD, keys })
    for (const key of keys) this.#byKey.set(key, [latest, ...(this.#byKey.get(key) ?? []).slice(0, ANCHORS)])
    this.#remembered.add(latest)
    this.#size += latest.size
    if (this.#size <= MOST_REMEMBERED) return
    for (const oldest of this.#remembered) {
      if (this.#size <= 0.9 * MOST_REMEMBERED || oldest === latest) break
      this.#forget(oldest)
    }
  }

  #forget(old: Remembered): void {
    this.#remembered.delete(old)
    this.#size -= old.size
    old.turn.conversation.latest = undefined
    for (const key of old.keys) {
      const others = this.#byKey.get(key)?.filter(each => each !== old)
      if (others?.length) this.#byKey.set(key, others)
      else this.#byKey.delete(key)
    }
  }
}

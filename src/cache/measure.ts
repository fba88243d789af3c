// How many tokens a call has, and how many of them it shares with an earlier one.
import { blockText } from '../providers/call.js'
import type { Framing } from '../providers/framing.js'
import type { CallBlock } from '../providers/types.js'
import { commonPrefix } from './first-change.js'
import type { PrefixNode } from './prefix-tree.js'

/** A count's best estimate, and its range. */
export interface Range {
  low: number
  best: number
  high: number
}

/** A request as its server tokenizes it. */
export interface Encoded {
  ids: ArrayLike<number>
  exact: boolean
}

/** Running totals over a call's blocks. */
export class Ruler {
  /** The tokens up to the end of each block. */
  readonly ends: number[] = []
  readonly #fewer = [0]
  readonly #more = [0]

  constructor(
    nodes: readonly PrefixNode<unknown>[],
    private readonly framing: Framing,
    forcesTool: boolean,
  ) {
    let [tokens, fewer, more, afterTools] = [0, 0, 0, 0]
    for (const { block, weight } of nodes) {
      if (block.part === 'tools') afterTools = framing.afterTools + (forcesTool ? framing.forced : 0)
      else if (block.part === 'messages') {
        tokens += afterTools
        afterTools = 0
      }
      this.ends.push(Math.round((tokens += weight.tokens)))
      this.#fewer.push((fewer += weight.fewer))
      this.#more.push((more += weight.more))
    }
  }

  /** The tokens of the first `count` blocks, and `extra` more. */
  upTo(count: number, extra: number = 0): Range {
    const best = Math.round((count > 0 ? this.ends[count - 1]! : 0) + extra)
    if (best === 0) return { low: 0, best, high: 0 }
    const { under, over, slack } = this.framing
    const low = Math.max(1, Math.floor((best - this.#fewer[count]!) * (1 - under) - slack))
    return { low, best, high: Math.ceil(best * (1 + over) + slack + this.#more[count]!) }
  }
}

/** Of the ways on from a fork, the one that starts most like `next`, with the text that they have in common. */
export function likest<Tag>(
  next: CallBlock,
  others: readonly PrefixNode<Tag>[],
): { node?: PrefixNode<Tag>; common: string; share: number } {
  const alike = others.filter(({ block }) => block.part === next.part && block.role === next.role)
  const text = alike.length > 0 ? blockText(next) : ''
  let [node, length]: [PrefixNode<Tag> | undefined, number] = [undefined, 0]
  for (const other of alike) {
    const common = commonPrefix(blockText(other.block), text)
    if (common > length) [node, length] = [other, common]
  }
  return { node, common: text.slice(0, length), share: length && length / text.length }
}

/** A server always evaluates a request's last token again. That of an open prompt is still to come. */
export function sharedIds(before: Encoded, after: Encoded, isOpen?: boolean): Range {
  const most = Math.min(before.ids.length, after.ids.length - (isOpen ? 0 : 1))
  let best = 0
  while (best < most && before.ids[best] === after.ids[best]) best++
  const error = before.exact && after.exact ? 0 : Math.ceil(best * 0.05)
  return { low: best - error, best, high: best + error }
}

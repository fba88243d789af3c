// How much of a call earlier calls had already sent, so that a cache could have given it.
import type { Outcome } from '../cache/simulator.js'
import { sameBlock } from '../providers/call.js'
import { findBreak, newCharacters, type Break } from './break.js'
import type { CallBlocks, Link, LoggedTurn } from './link.js'

export interface Prospect {
  /** The earlier call. Its blocks are absent once a later one has taken its place. */
  turn: LoggedTurn
  earlier?: CallBlocks
  /** How many blocks of this call it covers, and the tokens among them that are new. */
  reach: number
  fresh: number
  /** What stands in the way, if the two calls differ within that. */
  broken?: Break
}

/** Two system prompts with no more characters than this in common belong to different agents. */
const CHANCE_CHARACTERS = 80
/** The first calls of two conversations have one prompt if this share of what follows their break is the same. */
const ALIKE = 0.8
/** Or if this many tokens of the system text come before it. */
const LONG_START = 1000

export function tokensUpTo({ ends }: Outcome, count: number): number {
  return ends[count - 1] ?? 0
}

function freshTokens(
  outcome: Outcome,
  blocks: CallBlocks,
  earlier: CallBlocks,
  broken: Break,
  reach: number,
): number {
  const known = earlier.prints(broken.at, earlier.list.length)
  let fresh = 0
  for (let at = broken.at; at < reach; at++) {
    if (known.has(blocks.print(at))) continue
    const [was, is] = [earlier.list[at]?.value, blocks.list[at]!.value]
    const isText = typeof was === 'string' && typeof is === 'string'
    const edit = at === broken.at ? broken.edit : isText && { before: was, after: is, offset: 0 }
    const share = edit ? newCharacters(edit) / (edit.after.length || 1) : 1
    fresh += share * (tokensUpTo(outcome, at + 1) - tokensUpTo(outcome, at))
  }
  return fresh
}

function systemOf({ list, head }: CallBlocks): string {
  const texts = list
    .slice(0, head)
    .filter(({ part, value }) => part === 'system' && typeof value === 'string')
  return texts.reduce((text, { value }) => text + value, '')
}

/** A sub-agent may be handed the history, under instructions of its own. */
function isOtherAgent(earlier: CallBlocks, blocks: CallBlocks, { edit }: Break): boolean {
  if (edit && edit.offset > CHANCE_CHARACTERS) return false
  const [before, after] = [systemOf(earlier), systemOf(blocks)]
  const kept = after.length - newCharacters({ before, after, offset: 0 })
  return before !== after && kept <= Math.min(CHANCE_CHARACTERS, before.length / 2, after.length / 2)
}

/** A call that opens a conversation, and whose tools or system text no earlier call had. */
function ofOpening(outcome: Outcome, blocks: CallBlocks, { conversation }: LoggedTurn): Prospect | undefined {
  if (!conversation.latest) return undefined
  const { turn, blocks: earlier } = conversation.latest
  const broken = findBreak(earlier, blocks, earlier.head, blocks.head, turn.rules)
  // Another choice of tools is another agent.
  if (!broken || (broken.cause === 'tool' && !broken.edit)) return undefined
  let reach = blocks.head
  const twin = (): boolean => {
    const [was, is] = [earlier.list[reach - blocks.head + earlier.head], blocks.list[reach]]
    return !!was && !!is && sameBlock(was, is)
  }
  while (twin()) reach++
  const fresh = freshTokens(outcome, blocks, earlier, broken, reach)
  if (
    fresh <= (1 - ALIKE) * (tokensUpTo(outcome, blocks.head) - outcome.shared) &&
    !isOtherAgent(earlier, blocks, broken)
  )
    return { turn, earlier, reach, fresh, broken }
  const firstSystem = blocks.list.findIndex(({ part }) => part === 'system')
  const start = tokensUpTo(outcome, Math.max(0, firstSystem))
  if (broken.block.part !== 'system' || outcome.shared - start < LONG_START) return undefined
  reach = outcome.sharedBlocks + 1
  return { turn, earlier, reach, fresh: tokensUpTo(outcome, reach) - outcome.shared, broken }
}

/** Undefined when the call has nothing to do with an earlier one, but for what it happens to read. */
export function prospectOf(outcome: Outcome, blocks: CallBlocks, link: Link): Prospect | undefined {
  const { turn, blocks: earlier, here: reach } = link
  if (reach < blocks.head) return ofOpening(outcome, blocks, turn)
  const broken =
    reach > outcome.sharedBlocks ? findBreak(earlier!, blocks, link.there, reach, turn.rules) : undefined
  if (!broken) return { turn, earlier, reach, fresh: 0 }
  if (broken.block.part !== 'messages' && isOtherAgent(earlier!, blocks, broken)) return undefined
  return { turn, earlier, reach, fresh: freshTokens(outcome, blocks, earlier!, broken, reach), broken }
}

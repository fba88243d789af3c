// The tokens that a provider puts around a request's text. See docs/caching.md for how they were fitted.
import { claude } from './anthropic.js'
import { contentsOf, kindOf } from './blocks.js'
import { toolOf } from './call.js'
import type { Body } from './read.js'
import { toolLine } from './tool.js'
import type { CacheRules, CallBlock } from './types.js'

export interface Framing {
  /** The model's tokens for each of the tokenizer's, in text and in a tool's line of JSON. */
  text: number
  schema: number
  /** Before all else. */
  start: number
  /** For each message, tool and tool call. */
  message: number
  tool: number
  call: number
  /** Instructions on the use of tools: before the first tool, and before the first message. */
  tools: number
  afterTools: number
  /** A count is within this share of the truth, and then this many tokens. */
  error: number
  slack: number
}

/** A count of tokens, with how many fewer or more there may be in what the body does not show. */
export interface Weight {
  tokens: number
  fewer: number
  more: number
}

/** More than any model's context holds: the bound where the body gives none. */
export const UNBOUNDED = 2_000_000

const PLAIN: Framing = {
  text: 1,
  schema: 1,
  start: 0,
  message: 4,
  tool: 4,
  call: 10,
  tools: 0,
  afterTools: 0,
  error: 0.25,
  slack: 200,
}
const CLAUDE: Framing = {
  ...PLAIN,
  text: 1.05,
  schema: 1.09,
  call: 50,
  tools: 175,
  afterTools: 320,
  error: 0.1,
  slack: 40,
}

const FRAMINGS: readonly (readonly [RegExp, Framing])[] = [
  [claude('opus-4.[78]|\\w+-5(.\\d)?'), { ...CLAUDE, text: 1.42 }],
  [/claude|^anthropic|^bedrock $/, CLAUDE],
  [/^xai/, { ...PLAIN, start: 128 }],
  [/^deepseek/, { ...PLAIN, tools: 220 }],
]

export function framingOf({ provider, model = '' }: CacheRules): Framing {
  const name = `${provider} ${model.toLowerCase()}`
  return FRAMINGS.find(([names]) => names.test(name))?.[1] ?? PLAIN
}

/** The hidden definition of a provider's own tool, as recorded calls show it. */
const BUILT_IN: readonly (readonly [RegExp, number])[] = [
  [/^web_search_\d/, 1700],
  [/^web_search/, 4400],
  [/^code_execution_/, 1700],
  [/^(computer|memory|text_editor)_/, 1000],
]
const IMAGE = { tokens: 1000, most: 6000 }
const FILE_TOKENS = 2000
/** Encrypted text takes about this many characters for a token. */
const SEALED_CHARACTERS = 5

/** `last` is the block before it in the prefix. */
export function weigh(
  block: CallBlock,
  last: CallBlock | undefined,
  framing: Framing,
  count: (text: string) => number,
): Weight {
  const { part, value } = block
  let tokens = last ? 0 : framing.start
  if (part === 'tools' || (part === 'system' && typeof value !== 'string')) {
    if (last?.part !== 'tools') tokens += framing.tools
    const read = typeof value === 'string' ? undefined : toolOf(value as Body)
    if (read?.builtIn) {
      const type = String(read.tool.parameters.type)
      const hidden = BUILT_IN.find(([types]) => types.test(type))?.[1] ?? 200
      return { tokens: tokens + hidden, fewer: hidden, more: UNBOUNDED }
    }
    const line = read ? toolLine({ ...read.tool, strict: undefined }) : (value as string)
    return { tokens: tokens + framing.tool + framing.schema * count(line), fewer: 0, more: 0 }
  }
  if (last?.part !== part || last.index !== block.index) tokens += framing.message
  if (typeof value === 'string') return { tokens: tokens + framing.text * count(value), fewer: 0, more: 0 }

  const { texts, calls, images, sealed, files } = contentsOf(block)
  for (const text of texts) tokens += framing.text * count(text)
  const guessed = images * IMAGE.tokens + files * FILE_TOKENS + sealed / SEALED_CHARACTERS
  // Reasoning may be a summary of what the model reads.
  const isOpen = files > 0 || kindOf(block) === 'reasoning'
  return {
    tokens: tokens + calls * framing.call + guessed,
    fewer: guessed,
    more: isOpen ? UNBOUNDED : images * IMAGE.most + sealed,
  }
}

// The tokens that a provider puts around a request's text. See docs/caching.md for how they were fitted.
import { claude } from './anthropic.js'
import { contentsOf, kindOf } from './blocks.js'
import { toolOf } from './call.js'
import type { ProviderName } from './options.js'
import { textField, type Fields } from './fields.js'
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
  /** What the latter gain when a call is forced. */
  forced: number
  /** The truth lies at most these shares below and above a count, and then `slack` tokens. */
  under: number
  over: number
  slack: number
  /** A further share for the tools, where the provider rewrites their JSON. */
  schemaError: number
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
  schema: 1.3,
  start: 3,
  message: 4,
  tool: 2,
  call: 15,
  tools: 90,
  afterTools: 0,
  forced: 0,
  under: 0.25,
  over: 0.4,
  slack: 50,
  schemaError: 0.6,
}
const CLAUDE: Framing = {
  ...PLAIN,
  text: 1.05,
  schema: 1.04,
  start: 0,
  message: 4,
  tool: 16,
  call: 70,
  under: 0.06,
  over: 0.3,
  slack: 30,
  schemaError: 0.05,
}
/** From Opus 4.7 on, the same text is more tokens. */
const LATER_CLAUDE: Framing = { ...CLAUDE, text: 1.48, schema: 1.31, tool: 28, call: 66, under: 0.2 }
const OPENAI: Framing = {
  ...PLAIN,
  schema: 0.93,
  message: 3,
  tool: 0,
  call: 5,
  tools: 0,
  under: 0.03,
  over: 0.05,
  slack: 20,
}

/** Anthropic publishes the length of its instructions for a free and a forced choice of tool. */
function withToolPrompt(framing: Framing, free: number, forced: number): Framing {
  // In recorded calls, about this much of them stands behind the system prompt's marker.
  const afterTools = Math.min(free, 315)
  return { ...framing, tools: free - afterTools, afterTools, forced: forced - free }
}

const CLAUDES: readonly (readonly [RegExp, Framing])[] = [
  [claude('(opus|sonnet|haiku)-4.[56]'), withToolPrompt(CLAUDE, 496, 588)],
  [claude('3.5-haiku|3-haiku'), withToolPrompt(CLAUDE, 264, 355)],
  [claude('(opus|sonnet)-4(.[01])?|3(.[57])?-[a-z]+'), withToolPrompt(CLAUDE, 313, 315)],
  [claude('opus-4.7'), withToolPrompt(LATER_CLAUDE, 675, 804)],
  [claude('sonnet-5'), withToolPrompt(LATER_CLAUDE, 354, 474)],
  [/claude-[a-z]+-\d/, withToolPrompt(LATER_CLAUDE, 290, 410)],
  // With no model named, the range spans both kinds.
  [/^/, withToolPrompt({ ...CLAUDE, over: 0.8 }, 496, 588)],
]

const PROVIDERS: Partial<Record<ProviderName, Framing>> = {
  openai: OPENAI,
  deepseek: {
    ...PLAIN,
    start: 1,
    message: 2,
    schema: 1.23,
    tool: 0,
    call: 33,
    tools: 220,
    under: 0.1,
    over: 0.1,
    slack: 100,
  },
  gemini: { ...PLAIN, text: 1.04, schema: 1, start: 0, message: 0, tool: 0, call: 60, tools: 0 },
  // Its hidden preamble is cached like the rest, and reasoning that it keeps is not in the body.
  xai: { ...PLAIN, start: 160, call: 40, tools: 0, slack: 400 },
  mistral: { ...PLAIN, schema: 1.5, tool: 0, call: 7, tools: 0 },
  zai: { ...PLAIN, schema: 1.15, tool: 18, call: 4 },
  // Nothing is known of its template, so an estimate adds next to nothing.
  unknown: { ...PLAIN, schema: 1, tools: 0, slack: 300 },
  bedrock: { ...PLAIN, call: 60, tools: 400, slack: 500 },
}

export function framingOf({ provider, model, tokenizer, tokenizerExact, cacheControl }: CacheRules): Framing {
  const name = model?.toLowerCase() ?? ''
  const isClaude =
    provider === 'anthropic' || (cacheControl && (tokenizer === 'claude' || name.includes('claude')))
  const framing = isClaude ? CLAUDES.find(([names]) => names.test(name))![1] : (PROVIDERS[provider] ?? PLAIN)
  const isFitted = isClaude ? tokenizer === 'claude' : tokenizerExact
  if (isFitted) return framing
  return { ...framing, under: Math.max(framing.under, 0.15), over: Math.max(framing.over, 0.3) }
}

/** The hidden definition of a provider's own tool, as recorded calls show it. */
const BUILT_IN: readonly (readonly [RegExp, number])[] = [
  [/^web_search_\d/, 1700],
  [/^web_search/, 4400],
  [/^code_execution_/, 4100],
  [/^(computer|memory|text_editor)_/, 1100],
]
const IMAGE = { tokens: 1000, most: 6000 }
const FILE_TOKENS = 2000
/** Encrypted text takes about this many characters for a token. */
const SEALED_CHARACTERS = 3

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
    const read = typeof value === 'string' ? undefined : toolOf(value as Fields)
    if (read?.builtIn) {
      const type = textField(read.tool.parameters, 'type')
      const hidden = BUILT_IN.find(([types]) => types.test(type))?.[1] ?? 200
      return { tokens: tokens + hidden, fewer: hidden, more: UNBOUNDED }
    }
    const line = read ? toolLine({ ...read.tool, strict: undefined }) : (value as string)
    tokens += framing.tool + framing.schema * count(line)
    return { tokens, fewer: tokens * framing.schemaError, more: tokens * framing.schemaError }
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

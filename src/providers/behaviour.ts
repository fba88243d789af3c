// How each provider's cache behaves, as far as a simulator needs it. Writing a request needs none of this.
import { memo } from '../syntax/memo.js'
import { claude } from './anthropic.js'
import { NOVA, UNCACHED } from './bedrock.js'
import type { ProviderName } from './options.js'
import type { CacheRules, CallPart, RequestFormat, Ttl } from './types.js'

/** What a change of one setting costs. */
interface SettingRule {
  /** The first part that is lost, with all after it. */
  loses: CallPart
  /** More may be lost, from this part on. */
  perhaps?: CallPart
  /** The provider does not say how much is lost, so it may be nothing. */
  unsure?: boolean
  /** Leaving the setting out means this, as does "auto". */
  default?: unknown
  /** No other value changes the prompt. */
  only?: string
}

export interface Behaviour {
  /** `markers`: only a prefix that ended at one is stored. `prefix`: any, in multiples of `step` tokens. */
  stores: 'markers' | 'prefix' | 'nothing'
  step: number
  /** A stored prefix is certain to be read. */
  promised: boolean
  /** How many positions a marker looks at, its own included. */
  lookBack: number
  /** A run of tool calls is one position, and so is a run of results. */
  joinsToolRuns?: boolean
  /** The provider marks the results of the tools that it runs itself. */
  marksServerResults?: boolean
  /** It may also cache a request that has no marker. */
  bestEffort?: boolean
  /** The minutes for which an unused entry lasts by default. Undefined when that is not public, or memory decides. */
  minutes?: number
  /** For an estimate where no minimum is known. It never makes a verdict. */
  likelyMinimum?: number
  /** The longest prefix that is cached. */
  maxTokens?: number
  /** A new user turn removes all earlier reasoning from the prompt. */
  stripsThinking?: boolean
  /** A field of a message that is read only in a request with tools. */
  readWithTools?: string
  /** Built-in tools that are part of the system text. */
  systemTools?: RegExp
  /** By path in the body. `images` and `citations` stand for whether the messages have any. */
  settings: Readonly<Record<string, SettingRule>>
}

export const TTL_MINUTES: Record<Ttl, number> = { '5m': 5, '30m': 30, '1h': 60, '12h': 720 }

const MESSAGES: SettingRule = { loses: 'messages' }
const AT_LEAST_MESSAGES: SettingRule = { loses: 'messages', perhaps: 'tools' }
const UNSAID: SettingRule = { loses: 'tools', unsure: true }

const CLAUDE: Behaviour = {
  stores: 'markers',
  step: 1,
  promised: true,
  lookBack: 20,
  joinsToolRuns: true,
  marksServerResults: true,
  minutes: 5,
  systemTools: /^web_(search|fetch)/,
  settings: {
    speed: { loses: 'system', perhaps: 'tools', default: 'standard' },
    citations: { loses: 'system' },
    tool_choice: { ...MESSAGES, default: { type: 'auto' } },
    'toolConfig.toolChoice': { ...MESSAGES, default: { auto: {} } },
    images: MESSAGES,
    thinking: { ...AT_LEAST_MESSAGES, default: { type: 'disabled' } },
    'additionalModelRequestFields.thinking': AT_LEAST_MESSAGES,
    'output_config.effort': { ...AT_LEAST_MESSAGES, default: 'high' },
    'output_config.format': AT_LEAST_MESSAGES,
  },
}

const AUTOMATIC: Behaviour = { stores: 'prefix', step: 1, promised: false, lookBack: 0, settings: {} }

const OPENAI_SETTINGS: Behaviour['settings'] = {
  parallel_tool_calls: { ...UNSAID, default: true },
  'text.format': { ...UNSAID, default: { type: 'text' } },
  response_format: { ...UNSAID, default: { type: 'text' } },
  'text.verbosity': { ...UNSAID, default: 'medium' },
  verbosity: { ...UNSAID, default: 'medium' },
  'reasoning.effort': UNSAID,
  reasoning_effort: UNSAID,
  service_tier: UNSAID,
}

const STRIPS_THINKING = claude('3(.[57])?-\\w+|(opus|sonnet)-4(.[01])?|(sonnet|haiku)-4.5')
/** Sliding-window and recurrent models resume only where the server saved their state. */
const CANNOT_REWIND = /gemma|gpt-oss|mamba|jamba|rwkv|lfm|granite-?4|nemotron|qwen-?3([._]5|-next)/

const BEHAVIOURS: Record<ProviderName, (model: string, rules: CacheRules) => Behaviour> = {
  anthropic: model => ({ ...CLAUDE, stripsThinking: STRIPS_THINKING.test(model) }),
  bedrock(model, { markers, tokenizer }) {
    if (UNCACHED.test(model) && !markers) return { ...AUTOMATIC, stores: 'nothing' }
    const own = { ...CLAUDE, promised: false, bestEffort: true, stripsThinking: STRIPS_THINKING.test(model) }
    // Nova has the choice of tool in its system text.
    if (NOVA.test(model)) return { ...own, maxTokens: 20_000, settings: { 'toolConfig.toolChoice': UNSAID } }
    return markers || tokenizer === 'claude' ? own : { ...AUTOMATIC, likelyMinimum: 1024 }
  },
  openai(model, { implicitMarker, modelKnown, host }) {
    if (implicitMarker) {
      const settings = { ...OPENAI_SETTINGS, prompt_cache_key: { loses: 'tools' } } as const
      return { stores: 'markers', step: 1, promised: modelKnown, lookBack: 21, minutes: 30, settings }
    }
    const isLatest = /gpt-5\.5/.test(model)
    return {
      ...AUTOMATIC,
      step: isLatest ? 2048 : 128,
      minutes: isLatest || (host !== 'azure' && /gpt-(5|4\.1)/.test(model)) ? 30 : 10,
      stripsThinking: true,
      settings: OPENAI_SETTINGS,
    }
  },
  deepseek: () => ({
    ...AUTOMATIC,
    step: 128,
    readWithTools: 'reasoning_content',
    // At this effort, its template puts instructions before all else.
    settings: { user_id: { loses: 'tools' }, reasoning_effort: { loses: 'tools', only: 'max' } },
  }),
  gemini: () => ({ ...AUTOMATIC, settings: { cachedContent: { loses: 'tools' } } }),
  xai: () => ({ ...AUTOMATIC, step: 64 }),
  mistral: () => ({ ...AUTOMATIC, step: 64 }),
  zai: () => ({ ...AUTOMATIC, likelyMinimum: 64 }),
  vllm: model => ({ ...AUTOMATIC, step: 16, promised: !CANNOT_REWIND.test(model) }),
  'llama.cpp': model => ({ ...AUTOMATIC, promised: !CANNOT_REWIND.test(model) }),
  // The commonest minimum among hosted caches.
  unknown: () => ({ ...AUTOMATIC, likelyMinimum: 1024 }),
}

/** A log asks about the same rules for every call. */
const behaviourUnder = memo((rules: CacheRules) =>
  BEHAVIOURS[rules.provider](rules.model?.toLowerCase() ?? '', rules),
)

export function behaviourOf(rules: CacheRules, format?: RequestFormat): Behaviour {
  // Another maker's model in Anthropic's format is most often on a local server, which has no minimum.
  if (rules.provider === 'unknown' && format === 'anthropic') return AUTOMATIC
  return behaviourUnder(rules)
}

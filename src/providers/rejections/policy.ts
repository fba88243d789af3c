// What each provider refuses, as of January 2027. `sure` needs its guide or its own error message.
import type { JsonPath } from '../../syntax/json.js'
import type { ProviderName, ProviderOptions } from '../options.js'
import { namedProvider } from '../rules.js'
import type { CacheRules, Call, RequestFormat } from '../types.js'

export type Certainty = 'sure' | 'unsure'

/** A fault that is left out is accepted, or nothing says otherwise. */
export interface Policy {
  /** The formats that its own API takes. Any other passes through something that may mend the fault. */
  formats: readonly RequestFormat[]
  duplicateTool?: Certainty
  maxTools?: readonly [number, Certainty]
  /** Words that end the sentence about `maxTools`. */
  maxToolsWhere?: string
  maxDeferredTools?: readonly [number, Certainty]
  maxDescription?: readonly [number, Certainty]
  arrayWithoutItems?: Certainty
  danglingRef?: Certainty
  /** For the keys of a schema's own `properties`. */
  keys?: readonly [RegExp, string, Certainty]
  /** Keywords that may not stand at the top of a schema. */
  notAtTop?: readonly [readonly string[], Certainty]
  /** Whose rules a strict tool follows. */
  strict?: readonly ['openai' | 'anthropic', Certainty]
  /** What differs for a strict tool, and for a schema under `parameters`, which Gemini reads in a narrower dialect. */
  whenStrict?: Partial<Policy>
  underParameters?: Partial<Policy>
  /** Also, that no longer lifetime follows a shorter one. */
  maxMarkers?: readonly [number, Certainty]
  anyMarker?: Certainty
  markerOnMessage?: Certainty
  markerOnRequest?: Certainty
  /** A marker on a deferred tool, and no tool that is not deferred. */
  deferredTools?: Certainty
  blankText?: Certainty
  besideCachedContent?: Certainty
  /** In thinking mode with tools: a call without its reasoning, and a forced `tool_choice`. */
  lostReasoning?: Certainty
  forcedTool?: Certainty
}

/** Who receives a request. */
interface Receiver {
  /** As messages name it. */
  name: string
  policy: Policy
  /** Nothing is known to stand between the request and the provider. */
  isDirect: boolean
}

export interface Rejection {
  /** A whole sentence or two, given the words for "<provider> rejects". */
  say(rejects: string): string
  certainty: Certainty
  /** With `tool`, its place in the list, the path leads into the tool; without, into the body. */
  tool?: number
  path: JsonPath
  related?: readonly JsonPath[]
  /** Rejections with one cause are reported as one. */
  cause?: string
}

const COMBINATORS = ['oneOf', 'anyOf', 'allOf']

const claudeSchemas = (certainty: Certainty): Partial<Policy> => ({
  keys: [/^[\w.-]{1,64}$/, '1 to 64 ASCII letters, digits, "_", "." and "-"', certainty],
  notAtTop: [COMBINATORS, certainty],
  strict: ['anthropic', certainty],
})

const CLAUDE: Partial<Policy> = { duplicateTool: 'sure', maxMarkers: [4, 'sure'], blankText: 'sure' }

type PolicyOf = (rules: CacheRules, format: RequestFormat | undefined) => Policy

const POLICIES: Partial<Record<ProviderName, PolicyOf>> = {
  anthropic: () => ({
    formats: ['anthropic'],
    ...CLAUDE,
    ...claudeSchemas('sure'),
    maxDeferredTools: [10_000, 'sure'],
    markerOnMessage: 'unsure',
    deferredTools: 'sure',
  }),
  bedrock: ({ model = '' }) => ({
    formats: ['bedrock', 'anthropic'],
    ...CLAUDE,
    markerOnRequest: 'sure',
    // It serves other makers' models too, and the reports of blank text are about Claude.
    ...(model.includes('claude') ? claudeSchemas('unsure') : { blankText: 'unsure' }),
  }),
  openai: ({ host, modelKnown, implicitMarker }, format) => {
    // A folder may go to either API, and of the Responses API these limits are not known.
    const isChat = format === 'openai-chat' || (host === 'azure' && !format)
    return {
      formats: ['openai', 'openai-chat'],
      maxTools: [128, isChat ? 'sure' : 'unsure'],
      maxToolsWhere: format === 'openai' ? '' : ' in Chat Completions',
      maxDescription:
        host === 'azure'
          ? [1024, isChat ? 'sure' : 'unsure']
          : format === 'openai'
            ? undefined
            : [1024, 'unsure'],
      arrayWithoutItems: 'unsure',
      notAtTop: [[...COMBINATORS, 'enum', 'not'], 'sure'],
      strict: ['openai', 'sure'],
      whenStrict: { arrayWithoutItems: 'sure', danglingRef: 'sure' },
      // On Azure, the model's name is only a deployment's.
      anyMarker: modelKnown && !implicitMarker ? (host ? 'unsure' : 'sure') : undefined,
    }
  },
  gemini: () => ({
    formats: ['gemini'],
    duplicateTool: 'sure',
    maxTools: [512, 'sure'],
    arrayWithoutItems: 'unsure',
    danglingRef: 'sure',
    underParameters: {
      arrayWithoutItems: 'sure',
      // Only its SDK's types say so.
      keys: [/^[a-zA-Z_]\w{0,63}$/, 'a letter or "_", then up to 63 letters, digits and "_"', 'unsure'],
    },
    besideCachedContent: 'sure',
  }),
  deepseek: ({ model }) => {
    // That name has stood for several models, and the earliest took no reasoning back.
    const thinking = model === 'deepseek-reasoner' ? 'unsure' : 'sure'
    return {
      formats: ['deepseek'],
      duplicateTool: 'sure',
      maxTools: [128, 'unsure'],
      lostReasoning: thinking,
      forcedTool: thinking,
    }
  },
  xai: () => ({ formats: ['openai', 'openai-chat'], maxTools: [200, 'sure'] }),
}

/** `call` is absent for a folder. One that names no provider is held only to what is wrong anywhere. */
export function receiverOf(options: ProviderOptions, rules: CacheRules, call: Call | undefined): Receiver {
  const provider = namedProvider(options)
  const host = rules.host ?? call?.host
  const policy = (provider && POLICIES[provider]?.({ ...rules, host }, call?.format)) ?? { formats: [] }
  const { model } = options
  // A cloud serves these two makers' models behind an API of its own.
  const isRouted = host
    ? provider === 'deepseek' || provider === 'xai'
    : /^(?!models\/|arn:)[^/]+\//.test(model ?? '')
  // Many servers take OpenAI's formats, so a body that names no model says nothing of its receiver.
  const isGuess = provider === 'openai' && !host && model === undefined && call?.provider === provider
  return {
    name: provider === 'openai' && host ? host : provider && provider !== 'unknown' ? provider : 'a provider',
    policy: { danglingRef: 'unsure', ...policy },
    isDirect: !isRouted && !isGuess && (!call || (!call.relayed && policy.formats.includes(call.format))),
  }
}

import type { ModelRules, ProviderData } from './types.js'

/** A provider that caches on its own, and takes no marker. */
export function automatic(data: Partial<ProviderData>, rules: Partial<ModelRules> = {}): ProviderData {
  return {
    asOf: '2027-01',
    current: {
      // The chat template decides; most put the system text first.
      order: ['system', 'tools'],
      orderAssumed: true,
      markers: false,
      toolMarker: false,
      maxMarkers: 0,
      writePrice: 1,
      ttls: {},
      tokenizer: 'o200k',
      tokenizerExact: false,
      ...rules,
    },
    models: [[/^/, {}]],
    ...data,
  }
}

export const deepseek = automatic(
  {
    owns: /^deepseek-(?!ai\/)/,
    models: [
      // Only other hosts still serve these, at their own prices.
      [/deepseek-(v3|r1)\b/, { readPrice: undefined }],
      // The shipped vocabulary is V3's, and V4's is not confirmed to be the same. "chat" and "reasoner" became V4 too.
      [/deepseek-(v4\.1-)?flash\b/, { tokenizerExact: false, readPrice: 0.02 }],
      [/deepseek-(v4|chat|reasoner)\b/, { tokenizerExact: false }],
    ],
  },
  // The dearest of its models' read prices, so that a saving is not overstated.
  { orderAssumed: undefined, readPrice: 0.033, tokenizer: 'deepseek', tokenizerExact: true },
)

const TOOLS_FIRST: Partial<ModelRules> = { order: ['tools', 'system'] }

/** A server of one's own. */
function server(owns: RegExp): ProviderData {
  const models: ProviderData['models'] = [
    [/deepseek-(v3|r1)\b(?!.*(distill|qwen))/, { tokenizer: 'deepseek', tokenizerExact: true }],
    [/qwen-?3[._]5|glm-?4[._][5-7]/, TOOLS_FIRST],
    [/^/, {}],
  ]
  return automatic({ owns, anyModel: true, models }, { minTokens: 0, writePrice: undefined })
}

// The dearest of its models' read prices, so that a saving is not overstated.
export const xai = automatic({ owns: /^grok-/ }, { readPrice: 0.25 })
export const mistral = automatic({ owns: /^(mis|minis|magis|codes|devs|pix|vox)tral-/ }, { readPrice: 0.1 })
export const zai = automatic({ owns: /^glm-/ }, TOOLS_FIRST)
export const vllm = server(/^hosted_vllm\//)
/** A GGUF file's name, or that of its quantisation. */
export const llamaCpp = server(/gguf\b|[-_.:]i?q\d_(k|[01]|x+s)/)
export const unknown = automatic({ models: [] }, { tokenizer: 'deepseek', writePrice: undefined })

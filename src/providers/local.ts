import type { ProviderData } from './types.js'

/** A server of one's own, with a cache that reuses whole multiples of `step` tokens for any model. */
function server(step: number): ProviderData {
  return {
    asOf: '2027-01',
    current: {
      // The chat template decides; most put the system text first.
      order: ['system', 'tools'],
      orderAssumed: true,
      markers: false,
      toolMarker: false,
      maxMarkers: 0,
      reuse: { by: 'step', step },
      minTokens: 0,
      tokenizer: 'o200k',
      tokenizerExact: false,
    },
    models: [
      [/deepseek-(v3|r1)\b(?!.*(distill|qwen))/, { tokenizer: 'deepseek', tokenizerExact: true }],
      [/^/, {}],
    ],
    ttls: {},
  }
}

export const vllm = server(16)
export const llamaCpp = server(1)

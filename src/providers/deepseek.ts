import type { ProviderData } from './types.js'

/** Its requests are plain Chat Completions bodies: see `writeChat`. */
export const deepseek: ProviderData = {
  asOf: '2027-01',
  owns: /^deepseek-(?!ai\/)/,
  current: {
    order: ['system', 'tools'],
    markers: false,
    toolMarker: false,
    maxMarkers: 0,
    ttls: {},
    // The dearest of its models' read prices, so that a saving is not overstated.
    readPrice: 0.033,
    writePrice: 1,
    tokenizer: 'deepseek',
    tokenizerExact: true,
  },
  models: [
    // Only other hosts still serve these, at their own prices.
    [/deepseek-(v3|r1)\b/, { readPrice: undefined }],
    // The shipped vocabulary is V3's, and V4's is not confirmed to be the same. "chat" and "reasoner" became V4 too.
    [/deepseek-(v4\.1-)?flash\b/, { tokenizerExact: false, readPrice: 0.02 }],
    [/deepseek-(v4|chat|reasoner)\b/, { tokenizerExact: false }],
  ],
}

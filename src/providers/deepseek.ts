import { plainNames } from './tool-entry.js'
import type { ProviderData } from './types.js'

/** Its requests are plain Chat Completions bodies: see `writeChat` and `readChat`. */
export const deepseek: ProviderData = {
  asOf: '2027-01',
  owns: /^(deepseek\/)?deepseek-(?!ai\/)/,
  current: {
    order: ['system', 'tools'],
    markers: false,
    toolMarker: false,
    maxMarkers: 0,
    reuse: { by: 'unpublished' },
    // The dearest of its models' read prices, so that a saving is not overstated.
    readPrice: 0.033,
    writePrice: 1,
    tokenizer: 'deepseek',
    tokenizerExact: true,
  },
  models: [
    [/deepseek-(chat|reasoner|v3|r1)\b/, {}],
    // The shipped vocabulary is V3's, and V4's is not confirmed to be the same.
    [/deepseek-v4\b/, { tokenizerExact: false }],
  ],
  ttls: {},
  toolName: plainNames(64),
}

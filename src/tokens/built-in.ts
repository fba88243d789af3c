import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import type { TokenCounter } from './token-counter.js'
import { Counter, type Tokenizer } from './counter.js'
import { Encoder } from './encoder.js'
import { Incremental } from './incremental.js'
import { RankTable } from './rank-table.js'
import { Splitter, type SplitRules } from './splitter.js'

const counters = new Map<string, TokenCounter>()

/** `scripts/token-data.js` writes these files; `imports` in package.json finds them from any folder. */
function readData(file: string): Buffer {
  return readFileSync(createRequire(import.meta.url).resolve(`#tokenizers/${file}`))
}

export function builtInTokenizer(name: string): Tokenizer {
  const ranks = new RankTable(readData(`${name}.ranks`))
  const rules = JSON.parse(readData(`${name}.json`).toString()) as SplitRules & { safeCut: string }
  const encoder = new Encoder(ranks, new Splitter(rules))
  const incremental = new Incremental(text => encoder.encode(text), rules.safeCut)
  return {
    runsOf: pieces => incremental.runsOf(pieces),
    startsOf({ ids }) {
      const starts: number[] = []
      let offset = 0
      for (const id of ids) {
        starts.push(offset)
        offset += ranks.sizeOf(id)
      }
      return starts
    },
    bytesOf: id => ranks.bytesOf(id),
    sweep: () => incremental.sweep(),
  }
}

export function builtInCounter(name: string): TokenCounter {
  if (!counters.has(name)) counters.set(name, new Counter(name, builtInTokenizer(name)))
  return counters.get(name)!
}

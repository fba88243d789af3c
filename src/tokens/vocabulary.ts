// Nothing that this file reaches may use a Node module or Buffer: it is all of a `tokenizers/<name>` entry.
import { Counter, type Tokenizer } from './counter.js'
import { Encoder } from './encoder.js'
import { Incremental } from './incremental.js'
import { RankTable } from './rank-table.js'
import { Splitter, type SplitRules } from './splitter.js'

/** What scripts/token-data.js derives for a built-in tokenizer. */
export interface Vocabulary {
  rules: SplitRules & { safeCut: string }
  ranks: Uint8Array
}

export function tokenizerOver({ rules, ranks: table }: Vocabulary): Tokenizer {
  const ranks = new RankTable(table)
  const encoder = new Encoder(ranks, new Splitter(rules))
  const incremental = new Incremental(text => encoder.encode(text), rules.safeCut)
  return {
    chunksOf: pieces => incremental.chunksOf(pieces),
    startsOf({ ids }) {
      const starts: number[] = []
      let offset = 0
      for (const id of ids) {
        starts.push(offset)
        offset += ranks.bytesOf(id).length
      }
      return starts
    },
    bytesOf: id => new Uint8Array(ranks.bytesOf(id)),
    sweep: () => incremental.sweep(),
  }
}

export function counterOver(name: string, vocabulary: Vocabulary): Counter {
  return new Counter(name, tokenizerOver(vocabulary))
}

import { ByteLevelDecoder, Tokenizer as HuggingFaceTokenizer } from '@huggingface/tokenizers'
import { readLargeFile } from '../host/large-file.js'
import { fail } from '../syntax/diagnostic.js'
import { BUILT_IN_TOKENIZERS } from '../providers/options.js'
import { Counter, type Chunk, type Tokenizer } from './counter.js'

const MAX_MIB = 64
/** How far past the last token the next is sought, when a normalizer has rewritten the text. */
const SEARCH_REACH = 64

/** The parts of a `tokenizer.json` that are read here. */
interface TokenizerFile {
  added_tokens?: { id: number; content: string; special?: boolean; lstrip?: boolean; rstrip?: boolean }[]
  normalizer?: { type?: string; normalizers?: unknown[] } | null
  post_processor?: unknown
  pre_tokenizer?: unknown
  decoder?: unknown
  model: { continuing_subword_prefix?: string | null; end_of_word_suffix?: string | null }
}

let latest: { bytes: Buffer; counter: Counter } | undefined

const readsBytes = (file: TokenizerFile): boolean =>
  JSON.stringify([file.pre_tokenizer, file.decoder]).includes('"type":"ByteLevel"')

/** Turns a vocabulary entry into the bytes that it stands for. */
function spellingOf(file: TokenizerFile): (token: string) => Buffer {
  const byteOf: Record<string, number> = new ByteLevelDecoder({ type: 'ByteLevel' }).byte_decoder
  const isByteLevel = readsBytes(file)
  const { continuing_subword_prefix: prefix, end_of_word_suffix: suffix } = file.model
  return token => {
    if (prefix && token.startsWith(prefix)) token = token.slice(prefix.length)
    if (suffix && token.endsWith(suffix)) token = token.slice(0, -suffix.length)
    if (isByteLevel) return Buffer.from([...token].flatMap(char => byteOf[char] ?? [...Buffer.from(char)]))
    if (/^<0x[\dA-F]{2}>$/.test(token)) return Buffer.from(token.slice(3, 5), 'hex')
    return Buffer.from(token.replaceAll('▁', ' '))
  }
}

/** The library gives no offsets, so tokens are matched to the text: exactly, unless a normalizer changed it. */
function align({ text, ids }: Chunk, bytesOf: (id: number) => Buffer): number[] {
  const folded = (bytes: Buffer): string => bytes.toString('latin1').toLowerCase()
  const source = folded(Buffer.from(text))
  let at = 0
  return Array.from(ids, id => {
    let token = folded(bytesOf(id))
    if (!source.startsWith(token, at)) token = token.replace(/^ /, '')
    const skipped = source.slice(at, at + token.length + SEARCH_REACH).indexOf(token)
    if (skipped < 0) return at
    at += skipped + token.length
    return at - token.length
  })
}

/** A server cuts the text at its special tokens, and encodes what lies between. It runs no normalizer. */
function serverIdsOf(file: TokenizerFile, encode: (text: string) => Uint32Array): Tokenizer['serverIds'] {
  return (text, { bos, addsBos }) => {
    const { added_tokens: added = [], normalizer } = file
    const opensWithSpecial = JSON.stringify(file.post_processor ?? null).includes('"single":[{"SpecialToken"')
    const whole = bos && (addsBos ?? opensWithSpecial) && !text.startsWith(bos) ? bos + text : text
    const present = added.filter(({ content }) => content && whole.includes(content))
    const idOf = new Map(present.map(({ content, id }) => [content, id]))
    const spellings = [...idOf.keys()].sort((a, b) => b.length - a.length)
    const parts =
      idOf.size > 0 ? whole.split(new RegExp(`(${spellings.map(RegExp.escape).join('|')})`)) : [whole]
    const isUnchanged =
      !normalizer ||
      normalizer.normalizers?.length === 0 ||
      (normalizer.type === 'NFC' && text === text.normalize())
    return {
      ids: parts.flatMap(part => idOf.get(part) ?? (part ? [...encode(part)] : [])),
      faithful: readsBytes(file) && isUnchanged && !present.some(({ lstrip, rstrip }) => lstrip || rstrip),
    }
  }
}

function tokenizerOf(file: TokenizerFile, path: string): Tokenizer {
  // Without its special tokens, their spellings are plain text; without a post-processor, it adds none.
  const added_tokens = (file.added_tokens ?? []).filter(token => !token.special)
  const library = new HuggingFaceTokenizer({ ...file, added_tokens, post_processor: null }, {})
  const spell = spellingOf(file)
  const bytesOf = (id: number): Buffer => spell(library.id_to_token(id) ?? '')
  const encode = (text: string): Uint32Array => {
    try {
      return new Uint32Array(library.encode(text, { add_special_tokens: false }).ids)
    } catch {
      const builtIn = 'Try a built-in tokenizer, which also takes very long words.'
      return fail('invalid-tokenizer', `This tokenizer failed on the prompt. ${builtIn}`, path)
    }
  }
  return {
    // No cut is known to be safe for an arbitrary tokenizer, so the text is one chunk.
    chunksOf(pieces) {
      const text = pieces.join('')
      return text ? [{ text, ids: encode(text) }] : []
    },
    startsOf: chunk => align(chunk, bytesOf),
    bytesOf: id => new Uint8Array(bytesOf(id)),
    serverIds: serverIdsOf(file, encode),
  }
}

function read(path: string): Buffer {
  const bytes = readLargeFile(path, MAX_MIB * 1024 * 1024)
  if (bytes === 'too-large') fail('limit-exceeded', `A tokenizer file may hold at most ${MAX_MIB} MiB.`, path)
  if (bytes !== 'unreadable') return bytes
  const choices = `Use ${BUILT_IN_TOKENIZERS.join(', ')}, or the path of a Hugging Face tokenizer.json.`
  return fail(
    'unreadable-path',
    `The tokenizer "${path}" is neither built in nor a readable file. ${choices}`,
  )
}

function parse(bytes: Buffer, path: string): Tokenizer {
  try {
    return tokenizerOf(JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes)), path)
  } catch {
    // The cause is left out: it can quote the file, which may be any file at all.
    const advice =
      'Use the tokenizer.json that comes with the model, as UTF-8, not its tokenizer_config.json.'
    return fail(
      'invalid-tokenizer',
      `This is not a Hugging Face tokenizer that can be loaded. ${advice}`,
      path,
    )
  }
}

/** Reads the file on every call, and parses it again unless it is the latest one, byte for byte. */
export function fileCounter(path: string): Counter {
  const bytes = read(path)
  if (latest?.counter.name !== path || !latest.bytes.equals(bytes))
    latest = { bytes, counter: new Counter(path, parse(bytes, path)) }
  return latest.counter
}

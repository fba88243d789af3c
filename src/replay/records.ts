// A log's bytes as JSON values: line by line where it can be, else as one document.
import { CutShort } from '../host/stream.js'
import { recordsIn } from '../providers/log-shapes.js'
import { fail } from '../syntax/diagnostic.js'
import { isRecord, parseJson } from '../syntax/json.js'

const MIB = 1024 * 1024
/** For one line, and for all that has to be held at once. */
export const WHOLE_BYTES = 256 * MIB
const YAML_BYTES = 32 * MIB
const CASSETTE = /^(?:(?:http_)?interactions|when):/m
/** How many lines may be broken before the first whole one, in a log that was cut or has a banner. */
const MOST_LEADING = 20
const NEWLINE = 10

/** A record of a document has an `entry` in place of a line. Both count from 1. */
export interface LogPlace {
  file: string
  line: number | null
  entry?: number
}

export interface LogRecord {
  at: LogPlace
  /** Undefined when it is not JSON. */
  value: unknown
  /** About the characters that it holds. */
  size: number
}

export function refuseSize(what: string, limit: number, file?: string): never {
  const cure = 'Split it, or write it as JSON lines, oldest first.'
  return fail(
    'limit-exceeded',
    `${what} must be read whole, and is over the limit of ${limit / MIB} MiB. ${cure}`,
    file,
  )
}

/** The lines that end in each chunk. */
async function* linesOf(chunks: AsyncIterable<Buffer>, file: string): AsyncGenerator<Buffer[]> {
  let [pending, size]: [Buffer[], number] = [[], 0]
  try {
    for await (const chunk of chunks) {
      const lines: Buffer[] = []
      let start = 0
      for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
        const piece = chunk.subarray(start, end)
        lines.push(size > 0 ? Buffer.concat([...pending, piece]) : piece)
        ;[pending, size] = [[], 0]
      }
      pending.push(chunk.subarray(start))
      if ((size += chunk.length - start) > WHOLE_BYTES) refuseSize('A line', WHOLE_BYTES, file)
      yield lines
    }
  } catch (thrown) {
    if (!(thrown instanceof CutShort)) throw thrown
    // What is missing counts as one broken line, even if the cut fell between two.
    pending.push(Buffer.from('…'))
  }
  yield [Buffer.concat(pending)]
}

async function parseYaml(text: string, file: string): Promise<unknown[]> {
  if (text.length > YAML_BYTES) refuseSize('A cassette', YAML_BYTES, file)
  const { loadAll, CORE_SCHEMA, binaryTag, YAMLException } = await import('js-yaml')
  // Ruby spells the tag with one "!".
  const schema = CORE_SCHEMA.withTags(binaryTag, { ...binaryTag, tagName: '!binary' })
  try {
    const documents = loadAll(text, { schema, json: true })
    // Aliases can make a small file stand for an endless one.
    let left = 4 * text.length
    for (const stack = [...documents]; stack.length > 0;) {
      const value = stack.pop()
      const items =
        typeof value === 'object' && value && !ArrayBuffer.isView(value) ? Object.values(value) : []
      if ((left -= typeof value === 'string' ? value.length / 16 : items.length) < 0)
        fail('limit-exceeded', 'The aliases in this cassette expand too far.', file)
      for (const item of items) stack.push(item)
    }
    return documents.filter(document => document != null)
  } catch (thrown) {
    if (!(thrown instanceof YAMLException)) throw thrown
    return fail(
      'invalid-log',
      `This cassette is not valid YAML, at line ${(thrown.mark?.line ?? 0) + 1}.`,
      file,
    )
  }
}

async function parseCsv(text: string, delimiter: string, file: string): Promise<unknown[]> {
  const { parse } = await import('csv-parse/sync')
  try {
    return parse(text, {
      columns: names => names.map(name => name.toLowerCase()),
      delimiter,
      record_delimiter: '\n',
      trim: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
    })
  } catch (thrown) {
    return fail('invalid-log', `This is not valid CSV, at line ${(thrown as { lines: number }).lines}.`, file)
  }
}

/** Where V8 finds the fault, if it says. The rest of its message may quote the log. */
function faultyLine(text: string): string {
  try {
    JSON.parse(text)
  } catch (thrown) {
    const line = /\(line (\d+) column \d+\)$/.exec((thrown as Error).message)?.[1]
    if (line) return ` at line ${line}`
  }
  return ''
}

async function parseDocuments(text: string, file: string): Promise<unknown[]> {
  if (text.includes('\0'))
    fail('invalid-encoding', 'This file is not UTF-8 text or gzip. Save it as UTF-8.', file)
  if (/^\s*[[{]/.test(text)) {
    // `jq` prints one indented value after another.
    const documents = text
      .split(/(?<=\n[}\]])\s*\n(?=[{[])/)
      // Helicone's export leaves a comma after its last record.
      .map(each => parseJson(each) ?? parseJson(each.replace(/,\n\]\s*$/, ']')))
    if (documents.some(Boolean)) return documents
    fail(
      'invalid-log',
      `This is not valid JSON${faultyLine(text)}, nor JSON lines. It may have been cut short.`,
      file,
    )
  }
  if (CASSETTE.test(text)) return parseYaml(text, file)
  const delimiter = /^[\w". ]+([,;\t])[\w". ,;\t]+\n/.exec(text.slice(0, 10_000))?.[1]
  if (delimiter) return parseCsv(text, delimiter, file)
  if (!text.trim()) return []
  return fail(
    'invalid-log',
    'This is no log of calls: it is not JSON lines, JSON, CSV or a YAML cassette.',
    file,
  )
}

/** Gives a log's records in batches. All of a document come in one. */
export async function* readRecords(chunks: AsyncIterable<Buffer>, file: string): AsyncGenerator<LogRecord[]> {
  /** The lines so far, until one of them shows that each is a record. */
  let held: string[] | undefined = []
  let [line, entry, size, leading] = [0, 0, 0, 0]
  /** Entries count on through the file, since each of its lines may be a list. */
  const entriesOf = (values: readonly unknown[], length: number): LogRecord[] =>
    values.map(value => ({ at: { file, line: null, entry: ++entry }, value, size: length / values.length }))
  const recordsOf = (text: string, line: number, value = parseJson(text)): LogRecord[] => {
    const many = recordsIn(value)
    if (many) return entriesOf(many, text.length)
    return value !== undefined || text.trim() ? [{ at: { file, line }, value, size: text.length }] : []
  }
  for await (const lines of linesOf(chunks, file)) {
    const batch: LogRecord[][] = []
    for (const bytes of lines) {
      line++
      // Each file of several that were joined may start with a BOM.
      const text = bytes.toString('utf8', bytes[0] === 0xef && bytes[1] === 0xbb ? 3 : 0)
      if (!held) {
        batch.push(recordsOf(text, line))
        continue
      }
      const mayOpen = leading <= MOST_LEADING && /^\s*[{[]/.test(text) && (leading === 0 || text[0] === '{')
      const value = mayOpen ? parseJson(text) : undefined
      if (isRecord(value) || Array.isArray(value)) {
        batch.push(
          held.flatMap((each, index) => recordsOf(each, index + 1)),
          recordsOf(text, line, value),
        )
        held = undefined
        continue
      }
      if (text.trim()) leading += leading === 0 && text.trim() === '[' ? Infinity : 1
      held.push(text.endsWith('\r') ? text.slice(0, -1) : text)
      if ((size += bytes.length + 1) > WHOLE_BYTES)
        refuseSize('A log that is not JSON lines', WHOLE_BYTES, file)
    }
    yield batch.flat()
  }
  if (!held) return
  const documents = await parseDocuments(held.splice(0).join('\n'), file)
  yield entriesOf(
    documents.flatMap(document => recordsIn(document) ?? [document]),
    size,
  )
}

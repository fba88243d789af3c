import { resolve } from 'node:path'
import { SEPARATOR } from '../evaluate/render.js'
import type { Segment } from '../evaluate/segment.js'
import { SECTION_EXTENSION } from '../host/listing.js'
import { disk, displayPath } from '../host/reader.js'
import type { ProviderOptions } from '../providers/options.js'
import type { ToolSchema } from '../providers/tool.js'
import { refuseConflict } from '../syntax/conflicts.js'
import { attempt, fail, type Diagnostic } from '../syntax/diagnostic.js'
import { readFrontmatter, skipBlankLines } from '../syntax/frontmatter.js'
import type { Source } from '../syntax/source.js'
import { lessFinalNewline, toSource } from '../syntax/text.js'
import { refuseCallLog } from '../workspace/call-log.js'
import { openRoot } from '../workspace/files.js'
import { holdsJson } from '../workspace/json-target.js'
import { openTarget } from '../workspace/target.js'

/** The prompt that an imported folder must rebuild. */
export interface Original {
  text: string
  /** The offsets at which a request's blocks start. */
  seams: Set<number>
  tools: readonly ToolSchema[]
  options: Pick<ProviderOptions, 'provider' | 'model'>
  /** The line of the file on which `text` starts, unless the file is JSON. */
  firstLine?: number
  /** What is taken from the file, with its places there. A saved build's `stretches` are its secret values. */
  copied: Pick<Segment, 'text' | 'trace' | 'stretches'>[]
  /** Each way in which this differs from the file, as a sentence. */
  notes: string[]
}

const LINE_ENDS = 'Line ends became LF.'
const KEY = /^[a-z_][\w-]*(?=:)/gm
/** A key comes first, and no prose or heading follows a blank line. A rule with text below it fails one of these. */
const OPENS_WITH_KEY = /^(?:#.*\n)*[a-z_][\w-]*:(?!\/)/
const HOLDS_PROSE = /\n\n(?!\s|(?:#.*\n)*[a-z_][\w-]*:|$)/

/** Where the text starts, after any frontmatter. That is never parsed, since it is often not valid YAML. */
function skipFrontmatter(source: Source, notes: string[]): number {
  const fence = attempt([], () => readFrontmatter(source))
  const inside = fence && `${fence.yaml}\n`.replace(/.*\n/, '')
  if (fence && (inside === '' || (OPENS_WITH_KEY.test(inside!) && !HOLDS_PROSE.test(inside!)))) {
    const keys = [...new Set(inside!.match(KEY))].slice(0, 10).join(', ')
    const last = source.text.slice(0, fence.end - 1).split('\n').length
    notes.push(`The frontmatter, up to line ${last}, is left out unread${keys && ` (${keys})`}.`)
    return fence.end
  }
  if (/^\s*---/.test(source.text))
    notes.push('The opening "---" starts no frontmatter keys, so it is kept as text.')
  return 0
}

/** The text less what no section can hold, and where that starts. */
function trim(whole: string, notes: string[]): { text: string; start: number } {
  const start = skipBlankLines(whole, 0)
  const text = whole.slice(start).trimEnd()
  if (text !== whole) notes.push('Blank lines before the text, or white space after it, are left out.')
  return { text, start }
}

function readText(source: Source, bytes: Buffer): Original {
  refuseConflict(source)
  const notes: string[] = []
  if (bytes.indexOf('\ufeff') === 0) notes.push('The byte order mark is left out.')
  if (bytes.includes('\r')) notes.push(LINE_ENDS)
  const skipped = skipFrontmatter(source, notes)
  const body = skipped && skipBlankLines(source.text, skipped)
  const { text, start } = trim(lessFinalNewline(source.text.slice(body)), notes)
  const firstLine = source.text.slice(0, body + start).split('\n').length
  const copied = [{ text, trace: (offset: number) => ({ at: { source, offset: body + start + offset } }) }]
  return { text, seams: new Set(), tools: [], options: {}, firstLine, copied, notes }
}

async function readJson(path: string, bytes: Buffer, problems: Diagnostic[]): Promise<Original> {
  // A pipe can be read only once.
  const target = await openTarget(path, { reader: { ...disk, read: () => bytes } }, problems)
  const { parts, tools, options } = await target.evaluate(target.scopes[0]!, {}, problems)
  const notes: string[] = []
  const blocks = parts.system.map(({ lead, text }) => lead + text).filter(block => block !== '')
  if (blocks.some(block => block.includes('\0')))
    fail('invalid-encoding', 'The system text holds \\u0000, which no section can. Remove it.', target.path)
  if (blocks.some(block => block.includes('\r'))) notes.push(LINE_ENDS)

  let whole = ''
  let spaced = 0
  const seams: number[] = []
  blocks.forEach((block, index) => {
    if (index > 0 && !/[\r\n]/.test(blocks[index - 1]!.at(-1)! + block[0]!)) {
      whole += SEPARATOR
      spaced++
    }
    const text = block.replace(/\r\n?/g, '\n')
    seams.push(whole.length + skipBlankLines(text, 0))
    whole += text
  })
  if (spaced > 0)
    notes.push(`A blank line now stands where system blocks met with no line break (${spaced}).`)
  const { text, start } = trim(whole, notes)

  const builtIn = parts.tools.length - tools.length
  if (builtIn > 0) notes.push(`The provider's built-in tools are left out (${builtIn}).`)
  if (tools.length > 0)
    notes.push('Each tool keeps its name, description, schema, examples, "strict" and "defer_loading" only.')
  notes.push(
    target.kind === 'request'
      ? 'Messages, cache markers and other request fields are left out.'
      : 'Runtime context, section names and lifetimes are left out.',
  )
  const { provider, model } = options
  const names = new Set(tools.map(({ name }) => name))
  const copied = [...parts.system, ...parts.tools.filter(({ name }) => names.has(name))]
  return {
    text,
    seams: new Set(seams.map(seam => seam - start)),
    tools,
    options: { provider, model },
    copied,
    notes,
  }
}

/** Reads a Markdown or text file, a captured request or a saved build. */
export async function readOriginal(path: string, problems: Diagnostic[]): Promise<Original> {
  const { lone } = openRoot(path, disk)
  if (!lone) fail('usage', `import takes one file, but ${path} is a folder.`)
  const bytes = Buffer.from(disk.read(lone.real))
  const source = toSource(bytes, displayPath(resolve(path)), true)
  if (!SECTION_EXTENSION.test(path)) await refuseCallLog(source)
  const isJson = !SECTION_EXTENSION.test(path) && (await holdsJson(source))
  return isJson ? readJson(path, bytes, problems) : readText(source, bytes)
}

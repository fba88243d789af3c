// Where frontmatter and text are mistaken for each other, a restriction or a passage would be lost in silence.
import { fail } from '../syntax/diagnostic.js'
import type { Frontmatter } from '../syntax/frontmatter.js'
import type { Source } from '../syntax/source.js'
import { YAML_ADVICE, type YamlEntry } from '../syntax/yaml.js'
import { SECTION_KEYS } from './section.js'

const OUR_KEY = new RegExp(`^ *(?:${SECTION_KEYS.join('|')}) *:`, 'im')
// The alternatives overlap, so they stand in a lookahead, which is never backtracked into.
const KEY_LINES = String.raw`(?:(?= *[\w-]+ *[:=]|[ \t]+\S|- |#).*\n|[ \t]*\n){1,40}`
const FENCE_LIKE = String.raw`[ \t\u00a0\u200b\ufeff]*(?:-{2,}|[\u2013\u2014]+-*|\+{3})[ \t\u200b]*`
const HEADING_OR_COMMENT = String.raw`(?:#{1,6} .*|<!--(?:(?!-->)[^])*--> *)`
/** Keys that were meant as frontmatter, but stand below a heading or a comment, or lack a proper opening fence. */
const BELOW_HEADING = new RegExp(`^(${HEADING_OR_COMMENT}\\n\\s*)--- *\\n(${KEY_LINES})--- *(?:\\n|$)`)
const BADLY_OPENED = new RegExp(`^(?:${FENCE_LIKE}\\n|(?=[\\w-]+:))(${KEY_LINES})${FENCE_LIKE}(?:\\n|$)`)
const LOOK_AHEAD = 2048

/** A comment, unless it is a key that was turned off. */
const HEADING = /^#{1,6} (?![a-z][\w-]*:)\S.*(\n[ \t]*\n)?/m
const CLOSERS: Record<string, string> = { '[': ']', '{': '}', '"': '"', "'": "'" }

function reject(source: Source, offset: number, message: string, length?: number): never {
  return fail('invalid-frontmatter', message, { source, offset, length })
}

/** For a file without frontmatter: throws if our keys would be sent as text. */
export function refuseMisplacedKeys(source: Source, start: number): void {
  const head = source.text.slice(start, start + LOOK_AHEAD)
  const [, above = '', below = ''] = BELOW_HEADING.exec(head) ?? []
  if (OUR_KEY.test(below)) {
    const message = 'Frontmatter must come first in the file. Move this block to the top.'
    reject(source, start + above.length, message, 3)
  }
  const keys = BADLY_OPENED.exec(head)?.[1]
  // Between a text's own "Name: …" line and a rule, one capitalised key is prose.
  if (keys && (/^\w/.test(head) ? new RegExp(OUR_KEY, 'm') : OUR_KEY).test(keys.replaceAll('=', ':'))) {
    reject(
      source,
      start,
      'Frontmatter is YAML that opens with a line of exactly "---". Add or mend that line.',
      3,
    )
  }
}

/** For frontmatter with none of our keys: throws if it reads as text between two rules. */
export function refuseProse(
  source: Source,
  { start, yaml }: Frontmatter,
  entries: readonly YamlEntry[],
): void {
  const heading = HEADING.exec(yaml)
  const labels = entries.filter(({ key }) => !/^[a-z$_][\w.-]*$/.test(key))
  const isSentence = ({ typed }: YamlEntry): boolean =>
    /(?<=[\p{L})])[.!?\u3002\uff01]$/u.test(typed.trimEnd())
  const isProse =
    (heading?.[1] ? entries : labels).some(isSentence) ||
    (labels.length === entries.length &&
      (heading || labels.some(({ typed }) => typed.trim().split(/\s+/, 3).length > 2)))
  if (!isProse) return
  const message =
    'The text between these "---" lines would be taken for frontmatter and left out. ' +
    'To keep it, remove this line or put two more lines of "---" above it. To drop it, delete it.'
  reject(source, start, message, 3)
}

/** For an entry that is not parsed: throws if it would take a line of text, or a key of ours, with it. */
export function refuseSwallowed({ key, typed, at }: YamlEntry): void {
  if (!typed.trimEnd().includes('\n')) return
  const closer = CLOSERS[typed.trimStart()[0]!]
  const from = closer ? typed.lastIndexOf(closer) + 1 : 0
  const rest = typed.slice(from)
  const nests = /^[ \t]*(?:[\n#|>&!])/.test(typed) && !closer
  const stray =
    /\n(?![\s#\]}]|-\s|$)/.exec(rest)?.index ??
    (nests ? undefined : OUR_KEY.exec(rest.replaceAll('\t', ' '))?.index)
  if (stray === undefined) return
  const offset = at.source.text.indexOf(typed, at.offset + key.length) + from + stray
  const message = `This line would be passed over as part of "${key}". Start each key at the margin. ${YAML_ADVICE}`
  reject(at.source, offset + Number(rest[stray] === '\n'), message)
}

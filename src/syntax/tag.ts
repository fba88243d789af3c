// What stands inside one tag. How tags nest, and what white space they take, is the template parser's concern.
import { parseReference, toolNamed, VARIABLE_NAME, VARIABLE_NAME_RULE } from './expression.js'
import { textNode, type Argument, type Reference } from './tree.js'

export const RAW_OPEN = '{{#raw}}'
export const RAW_CLOSE = '{{/raw}}'
export const KEEP_BRACES = `For literal braces, wrap them in ${RAW_OPEN}…${RAW_CLOSE} or set "interpolate: false".`
const EACH = /^(\S+)(?:\s+as\s*\|\s*([^\s|]+)\s*\|)?(?:\s+where\s([^]*))?$/
const ARGUMENT = /\s+([a-z][a-z0-9_]*)=("[^"]*"|'[^']*'|[^\s"']+)/y

/** `_shared/safety`, however its path is written. */
export function partialName(path: string): string {
  return path
    .replace(/^\.?\//, '')
    .replace(/\.md$/i, '')
    .normalize()
}

/** What follows `>`, at the offset `base`. Undefined if it is malformed. */
export function parseInclude(written: string, base: number): { name: string; args: Argument[] } | undefined {
  const [whole = '', quoted, bare] = /^(?:"([^"]+)"|([^\s"]+))/.exec(written) ?? []
  const args: Argument[] = []
  let end = whole.length
  for (let match; (ARGUMENT.lastIndex = end), (match = ARGUMENT.exec(written)); end = ARGUMENT.lastIndex) {
    const offset = base + ARGUMENT.lastIndex - match[2]!.length
    const value = /^["']/.test(match[2]!)
      ? textNode(match[2]!.slice(1, -1), offset + 1)
      : parseReference(match[2]!, offset)
    if (!value || match[1] === 'this') break
    args.push({ name: match[1]!, value })
  }
  return whole && end === written.length ? { name: partialName(quoted ?? bare!), args } : undefined
}

/** What follows `#each`, at the offset `base`. There is no `list` if it is malformed. `filter` ends the text. */
export function parseLoop(
  written: string,
  base: number,
): { list?: Reference; item: string; filter?: string } {
  const [, list = '', item = 'this', filter] = EACH.exec(written) ?? []
  return { list: VARIABLE_NAME.test(item) ? parseReference(list, base) : undefined, item, filter }
}

/** Why a tag is neither a reference nor a block, and the tag that was meant if that is clear. */
export function explainTag(inside: string): { message: string; fix?: string } {
  if (inside === '/raw') return { message: `This ${RAW_CLOSE} has no ${RAW_OPEN} before it.` }
  if (/^~?\s*(?:[#/^]|else\b)/.test(inside))
    return {
      message: `The blocks are #if, #unless, #each and #raw, and "else" stands only inside one. ${KEEP_BRACES}`,
    }
  if (/^\s*(?:else-?if|elsif|elif)\s/.test(inside))
    return { message: 'Write "else if", in two words, inside a block.' }
  if (/^\s*\.\.\//.test(inside))
    return { message: 'Outer names stay visible inside a block, so leave out the "../".' }
  const likely = inside.trim().replace(/^[^.:]*(?=\.|$)/, word => word.toLowerCase().replaceAll('-', '_'))
  const fix =
    likely.length < 40 && (parseReference(likely, 0) ?? toolNamed(likely)) ? `{{${likely}}}` : undefined
  const advice = fix ? `Did you mean ${fix}?` : VARIABLE_NAME_RULE
  return { message: `This is not a variable reference. ${advice} ${KEEP_BRACES}`, fix }
}

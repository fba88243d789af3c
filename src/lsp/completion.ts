// What is being typed does not parse yet, so the text before the cursor says what is wanted.
import { getLocation } from 'jsonc-parser'
import { CompletionItemKind } from 'vscode-languageserver'
import { toPartial, type Body } from '../program/body.js'
import { typeOf } from '../program/declaration.js'
import type { Program } from '../program/program.js'
import { GLOBAL } from '../program/scope.js'
import { formatSubject, walkBody } from '../program/walk.js'
import { attempt } from '../syntax/diagnostic.js'
import { LOOP_NAMES, TOOL_LIST } from '../syntax/expression.js'
import { declaredAs } from './hover.js'
import { meaningIn } from './json-mentions.js'
import { endsInFrontmatter, FRONTMATTER_KEYS, keyNamed } from './keys.js'
import type { Mention } from './mention.js'
import type { Names } from './names.js'

export interface Offer {
  label: string
  kind: CompletionItemKind
  /** What goes in, if more than the label. */
  text?: string
  detail?: string
}

/** What may stand in place of `typed`, the end of the text before the cursor. */
export interface Offers {
  typed: string
  offers: Offer[]
}

export interface Cursor {
  file: string
  /** The file's text up to the cursor, with LF line ends. */
  before: string
  names: Names
  program: Program
}

const ICONS: Record<Mention['kind'], CompletionItemKind> = {
  variable: CompletionItemKind.Variable,
  field: CompletionItemKind.Field,
  value: CompletionItemKind.EnumMember,
  tool: CompletionItemKind.Function,
  partial: CompletionItemKind.File,
  scope: CompletionItemKind.Module,
}
const TAGS = ['#if', '#unless', '#each', '#raw', 'else', '/if', '/unless', '/each', '/raw', '>']
/** Of the text before the cursor, to find what is being typed. */
const MOST_READ = 2000
const NOTHING: Offers = { typed: '', offers: [] }

function words(labels: readonly string[], kind: CompletionItemKind = CompletionItemKind.Keyword): Offer[] {
  return labels.map(label => ({ label, kind }))
}

/** The names of a kind that something defines and that start with `lead`, less that. */
function defined({ names, program }: Cursor, kind: Mention['kind'], lead: string = ''): Offer[] {
  const all = names.mentions.filter(
    each => each.role === 'definition' && each.kind === kind && each.name.startsWith(lead),
  )
  const labels = new Set(all.map(({ name }) => name.slice(lead.length)))
  if (kind === 'scope') for (const { name } of program.scopes) labels.add(name)
  if (lead === `${TOOL_LIST}[].`) labels.add('name').add('description')
  return [...labels]
    .filter(label => kind !== 'field' || /^[A-Za-z_$][\w$-]*$/.test(label))
    .map(label => {
      const declared = kind === 'variable' || kind === 'field' ? declaredAs(lead + label, program) : undefined
      return { label, kind: ICONS[kind], detail: typeOf(declared) }
    })
}

/** What each of these references would stand for after `text`: in a partial, under the loops of its callers. */
function subjectsAfter(
  text: string,
  references: readonly string[],
  { file, names }: Cursor,
): Map<string, string> {
  const probe = toPartial('', text + references.map(each => `{{${each}}}`).join(''), GLOBAL)
  const own = Object.values(names.partials).find(({ origin }) => origin?.body.source.file === file)
  const partials = own ? { ...names.partials, [own.name]: probe } : {}
  const subjects = new Map<string, string>()
  const walk = (top: Body): void =>
    walkBody(top, partials, step => {
      if (step.body !== probe || step.role !== 'print' || step.node.offset < text.length) return
      const written = [step.node.name, ...step.node.fields].join('.')
      if (step.isLocal) subjects.set(written, formatSubject(step))
    })
  for (const top of [...(own ? names.bodies : []), probe]) attempt([], () => walk(top))
  return subjects
}

/** The items, counters and arguments that are in reach at the end of `text`. */
function localNames(text: string, cursor: Cursor): Offer[] {
  const { bodies, partials } = cursor.names
  const texts = [text, ...[...bodies, ...Object.values(partials)].map(({ template }) => template.text)]
  const items = new Set(
    texts.flatMap(each => each.match(/(?<=\bas ?\| ?)[a-z]\w*|(?<= )[a-z]\w{0,63}(?==)/g) ?? []),
  )
  const subjects = subjectsAfter(text, [...items, 'this', ...LOOP_NAMES], cursor)
  return words([...subjects.keys()], CompletionItemKind.Variable)
}

function valuesOf(subject: string, cursor: Cursor): Offer[] {
  if (subject === `${TOOL_LIST}[].name`) return defined(cursor, 'tool')
  const isFlag = typeOf(declaredAs(subject, cursor.program)) === 'boolean'
  return isFlag ? words(['true', 'false'], ICONS.value) : defined(cursor, 'value', `${subject}=`)
}

/** In a reference or a test, of which `written` is typed. `text` is the template before its tag. */
function inExpression(written: string, text: string, cursor: Cursor): Offers {
  const subjectOf = (reference: string): string =>
    subjectsAfter(text, [reference], cursor).get(reference) ?? reference
  const [, compared, quote, value = ''] = /([@\w.$-]+)\s*[=!]=\s*(?:(["'])([^"']*))?$/.exec(written) ?? []
  if (compared) {
    const offers = valuesOf(subjectOf(compared), cursor)
    return {
      typed: value,
      offers: quote ? offers : offers.map(each => ({ ...each, text: `"${each.label}"` })),
    }
  }
  const typed = /[^\s~]*$/.exec(written)![0]
  if (typed.startsWith('tool:'))
    return { typed: typed.slice('tool:'.length), offers: defined(cursor, 'tool') }
  const dot = typed.lastIndexOf('.')
  if (dot >= 0)
    return {
      typed: typed.slice(dot + 1),
      offers: defined(cursor, 'field', `${subjectOf(typed.slice(0, dot))}.`),
    }
  const tools = defined(cursor, 'tool').map(each => ({ ...each, label: `tool:${each.label}` }))
  const lists = written.includes('#each') ? words([TOOL_LIST], ICONS.variable) : tools
  return { typed, offers: [...localNames(text, cursor), ...defined(cursor, 'variable'), ...lists] }
}

function inTag(inside: string, text: string, cursor: Cursor): Offers {
  if (/^~?!|\|[^|]*$/.test(inside.replace(/\|[^|]*\|/, ''))) return NOTHING
  const [, path, args] = /^~?\s*>\s*"?(\S*)(.*)$/.exec(inside) ?? []
  const argument = /(?<==)[@\w.$-]*$/.exec(args ?? '')?.[0]
  if (args) return argument === undefined ? NOTHING : inExpression(argument, text, cursor)
  if (path !== undefined) return { typed: path, offers: defined(cursor, 'partial') }
  if (/^~?[#/]\w*$/.test(inside)) return { typed: inside.replace('~', ''), offers: words(TAGS) }
  const found = inExpression(inside, text, cursor)
  return found.typed === inside ? { ...found, offers: [...found.offers, ...words(TAGS)] } : found
}

function inFrontmatter(cursor: Cursor): Offers {
  const before = cursor.before.slice(-MOST_READ)
  const line = before.slice(before.lastIndexOf('\n') + 1)
  const entries = [...before.matchAll(/^([\w-]+):/gm)]
  if (/^\w*$/.test(line)) {
    const unset = FRONTMATTER_KEYS.filter(each => !entries.some(entry => keyNamed(entry[1]!) === each))
    const kind = CompletionItemKind.Property
    return {
      typed: line,
      offers: unset.map(({ key, meaning }) => ({ label: key, kind, text: `${key}: `, detail: meaning })),
    }
  }
  const entry = entries.at(-1)
  const { key, choices = [] } = keyNamed(entry?.[1] ?? '') ?? {}
  const typed = /[^\s,[{"']*$/.exec(line)![0]
  if (key === 'scope' || key === 'requires')
    return { typed, offers: defined(cursor, key === 'scope' ? 'scope' : 'tool') }
  if (key !== 'when' && key !== 'unless') return { typed, offers: words(choices, ICONS.value) }
  const value = before.slice(entry!.index + entry![0].length)
  if (!/^\s*\{|^ *\n/.test(value)) return inExpression(value.replace(/^\s*["']?/, ''), '', cursor)
  const variable = /(\w+):(?: +\[[^\]]*| +[^\s,]*|(?:\n *- [^\n]*)+)$/.exec(value)?.[1]
  return { typed, offers: variable ? valuesOf(variable, cursor) : defined(cursor, 'variable') }
}

export function completeMarkdown(cursor: Cursor): Offers {
  const { before } = cursor
  const open = before.lastIndexOf('{{')
  const inside = before.slice(open + 2)
  if (open >= 0 && inside.length < MOST_READ && !/[}\n]/.test(inside))
    return inTag(inside, before.slice(0, open), cursor)
  return endsInFrontmatter(before) ? inFrontmatter(cursor) : NOTHING
}

/** The folder's own names. The keys of the settings come from their schema. */
export function completeJson(cursor: Cursor): Offers {
  const { file, before } = cursor
  const typed = /(?<=[[{,]\s{0,200}")[^"\n]*$/.exec(before.slice(-MOST_READ))?.[0]
  if (typed === undefined) return NOTHING
  const { path, isAtPropertyKey: isKey } = getLocation(before, before.length)
  const [kind] = (isKey ? meaningIn(file, [...path.slice(0, -1), 'name']) : meaningIn(file, path, '')) ?? []
  if (kind !== 'tool' && kind !== 'variable' && kind !== 'scope') return NOTHING
  return { typed, offers: defined(cursor, kind).filter(({ label }) => label !== typed) }
}

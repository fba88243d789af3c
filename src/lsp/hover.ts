// A hover says what a variable is and where it is set, and never what it holds.
import { declarationOf } from '../evaluate/check.js'
import { viewOf } from '../evaluate/view.js'
import { declaredLifetime, isRequired, typeOf } from '../program/declaration.js'
import { definitionsOf, type Program } from '../program/program.js'
import { GLOBAL, scopeChain } from '../program/scope.js'
import { maskCredentials } from '../secrets/credentials.js'
import { memo } from '../syntax/memo.js'
import { mention as describePlace } from '../syntax/source.js'
import { isSame, type Mention } from './mention.js'
import type { Names } from './names.js'

const MOST_QUOTED = 600
const MOST_PLACES = 5
type Named = Pick<Mention, 'kind' | 'name'>

const environmentOf = memo((program: Program) => viewOf(program, GLOBAL).environment)

/** The declaration of a variable or a field, by the name that its mentions have. */
export function declaredAs(name: string, program: Program): ReturnType<typeof declarationOf>['declared'] {
  const [variable, ...path] = name.match(/\[\]|[^.[]+/g) ?? []
  const { declared, lacks } = declarationOf({ variable, path }, environmentOf(program))
  return lacks === undefined ? declared : undefined
}

/** Masked before it is cut, since no pattern knows half a credential. */
function quote(text: string = ''): string {
  const safe = maskCredentials(text)
  return safe.length > MOST_QUOTED ? `${safe.slice(0, MOST_QUOTED).replace(/[\ud800-\udbff]$/, '')}…` : safe
}

function describeVariable({ kind, name }: Named, program: Program): string[] {
  const declared = declaredAs(name, program)
  const isOwn = definitionsOf(program).some(
    each => each.kind === 'variable' && each.name === name && each.value !== undefined,
  )
  const lifetime =
    declaredLifetime(program.settings.variables?.[name]) ??
    (isOwn || declared?.default !== undefined ? 'never, unless a value is given at run time' : 'conversation')
  const facts = [
    declared?.enum?.map(each => JSON.stringify(each)).join(' | ') ?? typeOf(declared),
    isRequired(declared) ? 'required' : declared?.default !== undefined && 'has a default',
    declared?.optional && 'optional',
    kind === 'variable' && `changes: ${lifetime}`,
  ]
  return [quote(facts.filter(Boolean).join(' · ')), quote(declared?.description)]
}

/** What there is to say of a name, as paragraphs of plain text. */
export function describe(named: Named, { partials }: Names, program: Program): string[] {
  const { kind, name } = named
  if (kind === 'variable' || kind === 'field') return describeVariable(named, program)
  if (kind === 'value') return describeVariable({ kind: 'field', name: name.split('=', 1)[0]! }, program)
  if (kind === 'partial') return [quote(partials[name]?.template.text)]
  if (kind === 'scope') return [scopeChain(name).join(' → ')]
  const tool = definitionsOf(program).find(each => each.kind === 'tool' && each.name === name)
  if (tool?.kind === 'tool') return [quote(tool.schema.description)]
  return program.knownTools.includes(name) ? ['Code registers it.'] : []
}

export function hoverText(mention: Mention, names: Names, program: Program): string {
  const places = names.mentions.filter(each => each.role === 'definition' && isSame(each, mention))
  const from = places.slice(0, MOST_PLACES).map(({ at }) => describePlace(at))
  return [
    quote(`${mention.kind} ${mention.name}`),
    ...describe(mention, names, program),
    places.length > 0 && `From ${from.join(', ')}${places.length > MOST_PLACES ? ', …' : ''}`,
  ]
    .filter(Boolean)
    .join('\n\n')
}

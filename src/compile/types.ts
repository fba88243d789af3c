// A program's variables, scopes and tools as TypeScript.
import { ownField } from '../evaluate/conform.js'
import { isRequired, typeOf, type TypeDeclaration } from '../program/declaration.js'
import type { Program } from '../program/program.js'
import { ITEM } from '../program/walk.js'
import { byCodeUnit } from '../syntax/diagnostic.js'
import { literal, propertyName } from './literal.js'
import { needsOf } from './needs.js'
import { useTreeOf, usesByName, type UseTree } from './usage.js'

const TEXT = 'string | number | boolean'
const ANY = `${TEXT} | object`

function union(choices: Iterable<string | number>): string {
  return [...choices].map(literal).join(' | ') || 'never'
}

function member(name: string, type: string, isNeeded: boolean): string {
  return `${propertyName(name)}${isNeeded ? `: ${type}` : `?: ${type} | null | undefined`}`
}

function objectType({ properties, required }: TypeDeclaration, usage: UseTree | undefined): string {
  const names = new Set([...Object.keys(properties ?? {}), ...(usage?.fields.keys() ?? [])])
  const members = [...names].map(name => {
    const [field, use] = [ownField(properties, name) as TypeDeclaration | undefined, usage?.fields.get(name)]
    const hasFallback = field?.default !== undefined || field?.optional
    const isNeeded = required?.includes(name) ?? (isRequired(field) || !!use?.isNeeded)
    return member(name, typeText(field, use), isNeeded && !hasFallback)
  })
  return members.length > 0 ? `{ ${members.join('; ')} }` : 'object'
}

/** As declared, and where nothing is, as the templates use it. */
function typeText(declared: TypeDeclaration = {}, usage?: UseTree): string {
  if (declared.enum) return union(declared.enum)
  const { roles, fields } = usage ?? useTreeOf([])
  const isList = roles.has('loop') || (fields.size === 1 && fields.has('length'))
  const type = typeOf(declared) ?? (isList ? 'array' : fields.size > 0 ? 'object' : undefined)
  if (type === 'array') return `readonly (${typeText(declared.items, fields.get(ITEM))})[]`
  if (type === 'object') return objectType(declared, usage)
  if (type) return type === 'integer' ? 'number' : type
  return roles.has('print') && !declared.format ? TEXT : ANY
}

/** The declarations of `Variables`, `Scope`, `ToolName` and `Needs`. */
export function typesOf(program: Program): string {
  const uses = usesByName(program)
  const declarations = new Map(Object.entries(program.settings.variables ?? {}))
  const needs = program.scopes.map(({ name }) => ({ name, ...needsOf(program, name) }))
  const needed = new Set(needs.flatMap(({ assemble }) => [...assemble]))
  const variables = [...new Set([...declarations.keys(), ...uses.keys()])]
    .sort(byCodeUnit)
    .map(name =>
      member(name, typeText(declarations.get(name), useTreeOf(uses.get(name) ?? [])), needed.has(name)),
    )
  const rows = needs.map(
    ({ name, render, assemble }) =>
      `${propertyName(name)}: { render: ${union(render)}; assemble: ${union(assemble)} }`,
  )
  const block = (lines: string[]): string => `{\n${lines.map(line => `  ${line}\n`).join('')}}`
  return [
    `export type Variables = ${block(variables)}`,
    `export type Scope = ${union(needs.map(({ name }) => name))}`,
    `export type ToolName = ${union(program.knownTools.toSorted(byCodeUnit))}`,
    `type Needs = ${block(rows)}`,
  ].join('\n\n')
}

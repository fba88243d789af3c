// A program less all that rendering does not need. registry/compiled.ts reads it back.
import { ownField } from '../evaluate/conform.js'
import type { Body } from '../program/body.js'
import type { Switch } from '../program/condition.js'
import { fieldOf, type TypeDeclaration, type VariableDeclaration } from '../program/declaration.js'
import type { SystemPromptOptions } from '../program/options.js'
import { definitionsOf, type Program, type ScopedVariable } from '../program/program.js'
import { GLOBAL, scopeChain } from '../program/scope.js'
import { DEFAULT_PRIORITY, type Section } from '../program/section.js'
import type { Tool } from '../program/tool.js'
import { includedPartials } from '../program/uses.js'
import { ITEM } from '../program/walk.js'
import { BUILT_IN_TOKENIZERS } from '../providers/options.js'
import { copyTool } from '../providers/tool.js'
import type { CompiledData, CompiledSwitch, Entry } from '../registry/compiled.js'
import { error } from '../syntax/diagnostic.js'
import { orderedObject } from '../syntax/json.js'
import { parseTemplate } from '../syntax/template.js'
import type { Extent } from '../syntax/tree.js'
import { useTreeOf, usesByName, type UseTree } from './usage.js'

type Uses = ReturnType<typeof usesByName>

function unless<T>(value: T, usual: T): T | undefined {
  return value === usual ? undefined : value
}

/** A template with its comments emptied. Their tags stay, since they take white space with them. */
function textOf(body: Body): string {
  const { text } = body.template
  if (body.template.plain) return text
  const comments: Extent[] = []
  parseTemplate(text, true, comments)
  let [kept, done] = ['', 0]
  for (const { offset, length } of comments) {
    kept += text.slice(done, text.indexOf('!', offset) + 1)
    done = offset + length - (text[offset + length - 3] === '~' ? 3 : 2)
  }
  return kept + text.slice(done)
}

function switchesOf(switches: readonly Switch[]): CompiledSwitch[] | undefined {
  if (switches.length === 0) return undefined
  return switches.map(({ key, test }) => ({
    key,
    any: unless(test.any, false),
    terms: test.terms.map(({ name, fields, tool, not, oneOf }) => ({
      name,
      fields: fields.length > 0 ? fields : undefined,
      tool: unless(tool, false),
      not: unless(not, false),
      oneOf: unless(oneOf, null),
    })),
  }))
}

function sectionEntry(section: Section): Entry {
  return {
    kind: section.kind,
    name: section.name,
    order: section.band ?? section.order,
    complete: unless(section.complete, false),
    interpolate: unless(section.interpolate, true),
    cacheable: unless(section.cacheable, true),
    priority: unless(section.priority, DEFAULT_PRIORITY),
    switches: switchesOf(section.switches),
    text: textOf(section),
  }
}

function toolEntry({ schema: own, texts, switches }: Tool): Entry {
  const schema = copyTool(own)
  const templates = texts.filter(body => !body.template.plain)
  for (const body of templates) {
    const holder = body.path.slice(0, -1).reduce((inner: unknown, step) => ownField(inner, `${step}`), schema)
    ;(holder as { description: string }).description = textOf(body)
  }
  return {
    kind: 'tool',
    switches: switchesOf(switches),
    templates: templates.length > 0 ? templates.map(({ path }) => path) : undefined,
    schema,
  }
}

/** A value less the fields that no template reads, and that neither its type nor its order depends on. */
function prune(value: unknown, usage: UseTree | undefined, declared: TypeDeclaration = {}): unknown {
  if (typeof value !== 'object' || value === null || usage?.roles.has('print')) return value
  if (Array.isArray(value)) {
    const { items = {}, sortBy } = declared
    const inner = usage?.fields.get(ITEM)
    // Ties are settled by the whole item.
    if (sortBy && new Set(value.map(item => `${ownField(item, sortBy)}`)).size < value.length) return value
    if (!inner && !sortBy && !declared.items) return value.map(() => null)
    const properties = { ...(sortBy && { [sortBy]: {} }), ...items.properties }
    return value.map(item => prune(item, inner, { ...items, properties }))
  }
  const kept = Object.entries(value).filter(([key]) => usage?.fields.has(key) || fieldOf(declared, key))
  return orderedObject(
    kept.map(([key, field]) => [key, prune(field, usage?.fields.get(key), fieldOf(declared, key))]),
  )
}

/** Nothing, unless a template that can see the value references it. */
function variableEntry(variable: ScopedVariable, uses: Uses, { settings }: Program): Entry | undefined {
  const { name, scope, value, json, changes, awaited } = variable
  const chain = scopeChain(scope)
  const near = uses
    .get(name)
    ?.filter(use => chain.includes(use.scope) || scopeChain(use.scope).includes(scope))
  if (!near?.length) return undefined
  const usage = useTreeOf(near)
  return {
    kind: 'variable',
    name,
    changes,
    awaited: unless(awaited, false),
    value: prune(value, usage, ownField(settings.variables, name) ?? {}) as ScopedVariable['value'],
    json: usage.roles.has('print') ? json : undefined,
  }
}

/** Makes a section that code adds fail aloud if it references a declared variable whose value was left out. */
function leftOut(name: string): Entry {
  const message = `No file references "${name}", so its value was not compiled. Give it in code.`
  return { kind: 'variable', name, value: undefined, fault: error('missing-value', message) }
}

function bare({ items, properties, ...declared }: VariableDeclaration): VariableDeclaration {
  return {
    ...declared,
    description: undefined,
    example: undefined,
    items: items && bare(items),
    properties:
      properties && Object.fromEntries(Object.entries(properties).map(([key, field]) => [key, bare(field)])),
  }
}

function settingsOf({ settings, scopes }: Program, uses: Uses): SystemPromptOptions {
  const { provider, model, tokenizer, cache, maxTokens, maxBytes, toolOrder, knownTools, contextHeader } =
    settings
  const variables = Object.entries(settings.variables ?? {}).map(([name, declared]) => [
    name,
    bare(uses.has(name) ? declared : { ...declared, default: undefined }),
  ])
  return {
    provider,
    model,
    // Any other is a path of this machine, as a chat template is.
    tokenizer: BUILT_IN_TOKENIZERS.includes(tokenizer!) ? tokenizer : undefined,
    chatTemplate: undefined,
    cache,
    maxTokens,
    maxBytes,
    toolOrder,
    knownTools,
    contextHeader,
    variables: Object.fromEntries(variables),
    scopes: Object.fromEntries(scopes.map(({ name, options }) => [name, options])),
  } satisfies Record<keyof SystemPromptOptions, unknown>
}

export function dataOf(program: Program): CompiledData {
  const uses = usesByName(program)
  const included = includedPartials(program)
  const entries = new Map<string, Entry & { scopes: string[] }>()
  // A file that names several scopes is written once.
  const add = (scope: string, entry: Entry | undefined): void => {
    const key = entry && JSON.stringify(entry)
    if (key && !entries.get(key)?.scopes.push(scope)) entries.set(key, { scopes: [scope], ...entry })
  }
  const all = definitionsOf(program)
  for (const each of all) {
    if (each.kind === 'variable') add(each.scope, variableEntry(each, uses, program))
    else if (each.kind === 'tool') add(each.scope, toolEntry(each))
    else if (each.kind !== 'partial') add(each.scope, sectionEntry(each))
    else if (included.has(each.name)) {
      const { kind, name, interpolate } = each
      add(each.scope, { kind, name, interpolate: unless(interpolate, true), text: textOf(each) })
    }
  }
  const valued = new Set(all.flatMap(each => (each.kind === 'variable' ? each.name : [])))
  for (const [name, declared] of Object.entries(program.settings.variables ?? {}))
    if (!uses.has(name) && (valued.has(name) || declared.default !== undefined)) add(GLOBAL, leftOut(name))
  return { settings: settingsOf(program, uses), definitions: [...entries.values()] }
}

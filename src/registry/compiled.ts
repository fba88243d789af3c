// What a compiled module holds, and how it becomes a program again. compile/data.ts writes it.
import { toPartial } from '../program/body.js'
import { toSwitch, type ConditionKey } from '../program/condition.js'
import { link } from '../program/link.js'
import type { SystemPromptOptions } from '../program/options.js'
import type { Definition, Program } from '../program/program.js'
import { toSections, type Kind, type SectionFields } from '../program/section.js'
import { toTool } from '../program/tool.js'
import type { Variable } from '../program/variable.js'
import type { ToolSchema } from '../providers/tool.js'
import { fail } from '../syntax/diagnostic.js'
import { toTerm } from '../syntax/expression.js'
import { orderedObject, type JsonPath } from '../syntax/json.js'
import { parseTemplate } from '../syntax/template.js'
import type { Term } from '../syntax/tree.js'
import type { TokenCounter } from '../tokens/token-counter.js'
import { Store } from './store.js'
import { SystemPrompt } from './system-prompt.js'

/** @internal Raise it when a module would mean something else to an earlier runtime, or the other way round. */
export const MODULE_FORMAT = 1

/** @internal */
export interface CompiledSwitch {
  key: ConditionKey
  any?: boolean
  terms: (Pick<Term, 'name'> & Partial<Term>)[]
}

/** @internal A definition less its defaults, with each template as its text. */
export type Entry = { switches?: CompiledSwitch[] } & (
  | ({ kind: Kind; text: string } & Omit<SectionFields, 'scope'>)
  | { kind: 'partial'; name: string; text: string; interpolate?: boolean }
  | { kind: 'tool'; schema: ToolSchema; templates?: JsonPath[] }
  | ({ kind: 'variable' } & Variable)
)

/** @internal */
export interface CompiledData {
  settings: SystemPromptOptions
  definitions: (Entry & { scopes: string[] })[]
}

function toDefinition(entry: Entry, scope: string): Definition {
  if (entry.kind === 'variable') return { ...entry, scope, own: true }
  if (entry.kind === 'partial') return toPartial(entry.name, entry.text, scope, entry.interpolate)
  const { name } = entry.kind === 'tool' ? entry.schema : entry
  const switches = (entry.switches ?? []).map(({ key, any = false, terms }) =>
    toSwitch(name, key, {
      any,
      terms: terms.map(term => toTerm({ fields: [], offset: 0, length: 1, ...term }, term)),
    }),
  )
  if (entry.kind !== 'tool') return { ...toSections(entry, scope)[0]!, switches }
  const texts = (entry.templates ?? []).map(path => {
    const text = path.reduce((inner: unknown, step) => (inner as never)[step], entry.schema)
    return { name, path, template: parseTemplate(text as string, true) }
  })
  return { ...toTool(entry.schema, scope), switches, texts }
}

function toProgram({ settings, definitions }: CompiledData): Program {
  const all = definitions.flatMap(entry => entry.scopes.map(scope => toDefinition(entry, scope)))
  return link(settings, all, [])
}

/**
 * For modules that `dsh-prompt compile` writes: gives their `createPrompt`. `data` is handed a function that makes
 * an object of entries, for the keys that a literal would reorder or lose.
 */
export function compiledPrompt<Create>(
  format: number,
  data: (ordered: (entries: [string, unknown][]) => object) => object,
  tokenizer?: TokenCounter,
): Create {
  if (format !== MODULE_FORMAT)
    fail(
      'invalid-module',
      `This prompt was compiled to format ${format}, but the runtime reads format ${MODULE_FORMAT}. Compile it again with the installed dsh-prompt.`,
    )
  let program: Program | undefined
  return (() =>
    new SystemPrompt(
      new Store((program ??= toProgram(data(orderedObject) as CompiledData)), tokenizer),
    )) as Create
}

import { byCodeUnit, error, fail, type Diagnostic } from '../syntax/diagnostic.js'
import { isRecord } from '../syntax/json.js'
import type { SystemPromptOptions } from '../program/options.js'
import { mention, type Span } from '../syntax/source.js'
import { suggest } from '../syntax/suggest.js'
import { MOST_FAULTS } from '../syntax/limits.js'
import { copyTool, type ToolSchema } from '../providers/tool.js'

/** Stands in `toolOrder` for every tool that it does not name. */
export const TOOL_ORDER_REST = '<unlisted-tools>'

export interface ToolOrigin {
  readonly at: Span
  /** The place in the file of an offset in the tool's line of compact JSON. */
  trace(offset: number): Span
}

export interface ToolEntry {
  readonly tool: ToolSchema
  readonly scope: string
  readonly origin?: ToolOrigin
}

export interface ResolvedTools {
  /** In the order that they are sent. */
  readonly visible: readonly ToolEntry[]
  readonly names: ReadonlySet<string>
  readonly hidden: readonly { entry: ToolEntry; reason: string }[]
}

/** A place that names a tool, and so needs it to be defined somewhere. */
export interface ToolMention {
  readonly name: string
  readonly key: string
  readonly at?: Span
}

export function toToolEntry(tool: ToolSchema, scope: string, origin?: ToolOrigin): ToolEntry {
  if (typeof tool?.name !== 'string' || tool.name === '')
    fail('invalid-tool', 'A tool needs a name.', origin?.at)
  if (tool.name === TOOL_ORDER_REST) {
    fail('invalid-tool', `"${TOOL_ORDER_REST}" is reserved for toolOrder. Rename the tool.`, origin?.at)
  }
  // An instance of a class, such as a Zod schema, would go to the model as a dump of its fields.
  if (
    !isRecord(tool.parameters) ||
    Object.getPrototypeOf(Object.getPrototypeOf(tool.parameters) ?? Object.prototype)
  ) {
    fail(
      'invalid-tool',
      `The tool "${tool.name}" needs "parameters", a JSON Schema as a plain object.`,
      origin?.at,
    )
  }
  // A file's parse is never changed, so only a caller's object needs detaching.
  return { tool: origin ? tool : copyTool(tool), scope, origin }
}

export function duplicateTool({ tool, scope, origin }: ToolEntry, first: ToolEntry): Diagnostic {
  const place = first.origin ? ` (${mention(first.origin.at)})` : ''
  const message = `Scope "${scope}" already has a tool named "${tool.name}"${place}. Rename or remove one.`
  return error('duplicate-name', message, origin?.at)
}

export function checkToolOrder(options: SystemPromptOptions): Diagnostic[] {
  const { toolOrder, locate } = options
  if (!toolOrder) return []
  const problems: Diagnostic[] = []
  const seen = new Set<string>()
  toolOrder.forEach((name, index) => {
    const message = `toolOrder lists "${name}" twice. Remove one.`
    if (seen.has(name) && problems.length < MOST_FAULTS)
      problems.push(error('invalid-tool-order', message, locate?.('toolOrder', index)))
    seen.add(name)
  })
  if (!seen.has(TOOL_ORDER_REST)) {
    const message = `toolOrder must hold "${TOOL_ORDER_REST}", which stands for the tools that it does not name.`
    problems.push(error('invalid-tool-order', message, locate?.('toolOrder')))
  }
  return problems
}

/** The tool names in the settings that apply to a scope chain. */
export function toolMentions(options: SystemPromptOptions, chain: readonly string[]): ToolMention[] {
  const { toolOrder, scopes, locate } = options
  const list = (names: readonly string[] | undefined, ...path: string[]): ToolMention[] =>
    (names ?? []).map((name, index) => ({ name, key: path.at(-1)!, at: locate?.(...path, index) }))
  return [
    ...list(toolOrder, 'toolOrder').filter(({ name }) => name !== TOOL_ORDER_REST),
    ...chain.flatMap(scope =>
      (['onlyTools', 'hideTools'] as const).flatMap(key =>
        list(scopes?.[scope]?.[key], 'scopes', scope, key),
      ),
    ),
  ]
}

export function unknownTools(mentions: readonly ToolMention[], known: ReadonlySet<string>): Diagnostic[] {
  return mentions
    .filter(({ name }) => !known.has(name))
    .slice(0, MOST_FAULTS)
    .map(({ name, key, at }) =>
      error(
        'unknown-tool',
        `${key} names the tool "${name}", which is not defined. ${suggest(name, known)}`,
        at,
      ),
    )
}

/** Shadows, filters and sorts a scope's tools, which come farthest scope first. */
export function resolveTools(
  entries: readonly ToolEntry[],
  { toolOrder = [TOOL_ORDER_REST], scopes }: SystemPromptOptions,
  chain: readonly string[],
  problems: Diagnostic[],
): ResolvedTools {
  const byName = new Map<string, ToolEntry>()
  const hidden: { entry: ToolEntry; reason: string }[] = []
  for (const entry of entries) {
    const earlier = byName.get(entry.tool.name)
    if (earlier?.scope === entry.scope) problems.push(duplicateTool(entry, earlier))
    else if (earlier) hidden.push({ entry: earlier, reason: `shadowed in scope ${entry.scope}` })
    byName.set(entry.tool.name, entry)
  }
  for (const scope of chain) {
    const { onlyTools, hideTools } = scopes?.[scope] ?? {}
    const only = onlyTools && new Set(onlyTools)
    const hide = new Set(hideTools)
    for (const [name, entry] of byName) {
      if (!hide.has(name) && (!only || only.has(name))) continue
      hidden.push({
        entry,
        reason: `${hide.has(name) ? 'in hideTools' : 'not in onlyTools'} of scope ${scope}`,
      })
      byName.delete(name)
    }
  }
  const ranks = new Map(toolOrder.map((name, index) => [name, index]))
  const rank = ({ tool }: ToolEntry): number => ranks.get(tool.name) ?? ranks.get(TOOL_ORDER_REST) ?? 0
  const visible = [...byName.values()].sort(
    (a, b) => rank(a) - rank(b) || byCodeUnit(a.tool.name, b.tool.name),
  )
  return { visible, names: new Set(byName.keys()), hidden }
}

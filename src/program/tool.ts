import type { ToolSchema } from '../providers/tool.js'
import { error, fail, type Diagnostic } from '../syntax/diagnostic.js'
import type { JsonPath } from '../syntax/json.js'
import { MOST_FAULTS } from '../syntax/limits.js'
import type { Span } from '../syntax/source.js'
import type { Body } from './body.js'
import type { Switch } from './condition.js'
import type { Locate, SystemPromptOptions } from './options.js'

/** Stands in `toolOrder` for every tool that it does not name. */
export const TOOL_ORDER_REST = '<unlisted-tools>'

/** Where a tool stands: its name, and the paths in a tools file or else the place of each value in frontmatter. */
export interface ToolOrigin {
  readonly at: Span
  readonly path?: JsonPath
  readonly parametersPath?: JsonPath
  readonly places?: Readonly<Record<string, Span>>
}

/** A description that is a template. `path` leads to it in the tool's schema. */
export interface ToolText extends Body {
  readonly path: JsonPath
}

export interface Tool {
  readonly kind: 'tool'
  readonly name: string
  readonly scope: string
  readonly schema: ToolSchema
  readonly switches: readonly Switch[]
  readonly texts: readonly ToolText[]
  readonly lintIgnore: readonly string[]
  readonly origin?: ToolOrigin
}

export function toTool(schema: ToolSchema, scope: string, origin?: ToolOrigin): Tool {
  if (schema.name === TOOL_ORDER_REST)
    fail('invalid-tool', `"${TOOL_ORDER_REST}" is reserved for toolOrder. Rename the tool.`, origin?.at)
  return { kind: 'tool', name: schema.name, scope, schema, switches: [], texts: [], lintIgnore: [], origin }
}

export function checkToolOrder({
  toolOrder,
  locate,
}: SystemPromptOptions & { locate?: Locate }): Diagnostic[] {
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

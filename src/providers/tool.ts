import { cloneJson } from '../syntax/json.js'

/** A tool as the model sees it. `parameters` is a JSON Schema, and its key order is kept. */
export interface ToolSchema {
  name: string
  description?: string
  parameters: Record<string, unknown>
  strict?: boolean
}

/** A detached copy with only the fields that a model sees. */
export function copyTool({ name, description, parameters, strict }: ToolSchema): ToolSchema {
  const copy = cloneJson(parameters)
  const tool: ToolSchema =
    description === undefined ? { name, parameters: copy } : { name, description, parameters: copy }
  if (strict !== undefined) tool.strict = strict
  return tool
}

/** What a tool counts as in budgets and diffs: one line of compact JSON. */
export function toolLine({ name, description, parameters, strict }: ToolSchema, extra?: object): string {
  return JSON.stringify({ name, description, parameters, strict, ...extra })
}

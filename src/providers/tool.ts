import { cloneJson } from '../syntax/json.js'

/** A tool as the model sees it. `parameters` is a JSON Schema, and its key order is kept. */
export interface ToolSchema {
  name: string
  description?: string
  parameters: Record<string, unknown>
  strict?: boolean
  /** Sample arguments. Where an API has no such field, they end the description. */
  input_examples?: Record<string, unknown>[]
  /** The model finds the tool by a search. Where it cannot search, the tool is loaded like any other. */
  defer_loading?: boolean
}

/** A detached copy with only the fields that a model sees. */
export function copyTool(source: ToolSchema): ToolSchema {
  const { name, description, parameters, strict, input_examples, defer_loading } = source
  const copy = cloneJson(parameters)
  const tool: ToolSchema =
    description === undefined ? { name, parameters: copy } : { name, description, parameters: copy }
  if (strict !== undefined) tool.strict = strict
  if (input_examples !== undefined) tool.input_examples = cloneJson(input_examples)
  if (defer_loading !== undefined) tool.defer_loading = defer_loading
  return tool
}

/** What a tool counts as in budgets and diffs: one line of compact JSON. */
export function toolLine(tool: ToolSchema, extra?: object): string {
  const { name, description, parameters, strict, input_examples, defer_loading } = tool
  return JSON.stringify({ name, description, parameters, input_examples, defer_loading, strict, ...extra })
}

/** Which of a tool's optional fields an API takes for a model. */
export interface ToolSupport {
  toolExamples?: boolean
  toolSearch?: boolean
}

/** The tool without the fields that the API lacks, and with all that they told the model. */
export function fitTool(tool: ToolSchema, { toolExamples, toolSearch }: ToolSupport): ToolSchema {
  if (!tool.input_examples && !tool.defer_loading) return tool
  const fitted = { ...tool }
  if (!toolSearch) delete fitted.defer_loading
  if (!toolExamples) {
    delete fitted.input_examples
    const lines = tool.input_examples?.map(example => `\n${JSON.stringify(example)}`).join('')
    if (lines)
      fitted.description = `${tool.description ? `${tool.description}\n\n` : ''}Example inputs:${lines}`
  }
  return fitted
}

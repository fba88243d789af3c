import { toolOf } from '../providers/call.js'
import type { Fields } from '../providers/fields.js'
import { receiverOf, type Policy, type Rejection } from '../providers/rejections/policy.js'
import type { CheckedTool } from '../providers/rejections/schemas.js'
import type { Call } from '../providers/types.js'
import { JsonFile } from '../syntax/json-file.js'
import { MOST_FAULTS } from '../syntax/limits.js'
import type { Span } from '../syntax/source.js'
import type { Inspection, Rule } from './rule.js'

type Check = (tools: readonly CheckedTool[], policy: Policy, call: Call | undefined) => Iterable<Rejection>

/** Finding a place in a tool reads all of it, so a fault in a huge one counts as several towards `MOST_FAULTS`. */
const CHARACTERS_A_FAULT = 20_000

/** In the order of the tools' segments. A folder's schemas go out as plain JSON Schema. */
function toolsOf({ rendered: { request, tools } }: Inspection): CheckedTool[] {
  if (!request) return tools.map(tool => ({ tool, parametersPath: [] }))
  const read = request.call.blocks
    .filter(({ part }) => part === 'tools')
    .map(({ value }) => toolOf(value as Fields))
  return read.map(each => (each.builtIn ? undefined : each))
}

function placeOf({ tool, path }: Rejection, { rendered }: Inspection): Span | undefined {
  if (tool === undefined) return rendered.request!.locate(path)
  const { text, trace } = rendered.parts.tools[tool]!
  return trace(path.length === 0 ? 0 : new JsonFile({ file: '', text }).keySpan(path).offset + 1).at
}

/** The checks of a rule that reports what `check` says the provider would reject. */
export function rejectionChecks(check: Check): Rule['checks'] {
  return ({ report }) => ({
    async scope(scope) {
      const { rendered, cost, view } = scope
      const { request } = rendered
      const { name, policy, isDirect } = receiverOf(rendered.options, cost.rules, request?.call)
      const tools = toolsOf(scope)
      const reported = { sure: 0, unsure: 0 }
      for (const rejection of check(tools, policy, request?.call)) {
        const { certainty, cause, related, tool } = rejection
        if (reported[certainty] >= MOST_FAULTS) continue
        reported[certainty] += 1 + (rendered.parts.tools[tool!]?.text.length ?? 0) / CHARACTERS_A_FAULT
        const unsure = certainty === 'unsure' || !isDirect
        await report({
          at: placeOf(rejection, scope),
          message: rejection.say(`${name} ${unsure ? 'may reject' : 'rejects'}`),
          section: view?.tools.find(each => each.name === tools[tool!]?.tool.name),
          related: related?.slice(0, MOST_FAULTS).map(path => [request!.locate(path), 'Another marker.']),
          unsure,
          cause,
        })
      }
    },
  })
}

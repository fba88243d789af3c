import { AGENTS_AS_OF } from '../../instructions/agents.js'
import { costsOf } from '../../instructions/costs.js'
import { findInstructions } from '../../instructions/project.js'
import { prettyInstructions } from '../../report/instructions.js'
import { toJson } from '../../report/json.js'
import { finish } from '../../report/terminal.js'
import { hasErrors, type Diagnostic } from '../../syntax/diagnostic.js'
import { print, styleOf } from '../io.js'
import type { ExplainFlags } from './explain.js'

export async function explainInstructions(
  path: string,
  flags: ExplainFlags,
  problems: Diagnostic[],
): Promise<void> {
  const instructions = findInstructions(path, problems)
  if (hasErrors(problems)) return
  const agents = await costsOf(instructions, flags.tokenizer)
  const json = { asOf: AGENTS_AS_OF, exact: false, agents }
  await print('stdout', flags.json ? toJson(json) : finish(prettyInstructions(agents, styleOf('stdout'))))
}

import { error, type Diagnostic } from '../syntax/diagnostic.js'
import { MOST_FAULTS } from '../syntax/limits.js'
import type { Span } from '../syntax/source.js'
import { suggest } from '../syntax/suggest.js'
import { locatorOf, type Program, type Scope } from './program.js'
import { TOOL_ORDER_REST } from './tool.js'

/** Reports each tool that the given scopes name in their settings or under `requires`, but that is not `known`. */
export function checkToolMentions(
  program: Program,
  scopes: readonly Scope[],
  known: ReadonlySet<string>,
): Diagnostic[] {
  const problems: Diagnostic[] = []
  const check = (
    names: readonly string[] | undefined,
    key: string,
    at: (name: string) => Span | undefined,
  ): void => {
    for (const name of names ?? []) {
      if (known.has(name) || problems.length >= MOST_FAULTS) continue
      const message = `${key} names the tool "${name}", which is not defined. ${suggest(name, known)}`
      problems.push(error('unknown-tool', message, at(name)))
    }
  }
  const locate = locatorOf(program)
  const ordered = program.settings.toolOrder?.filter(name => name !== TOOL_ORDER_REST)
  check(ordered, 'toolOrder', name => locate('toolOrder', name))
  for (const { name: scope, options, definitions } of scopes) {
    for (const key of ['onlyTools', 'hideTools'] as const)
      check(options[key], key, name => locate('scopes', scope, key, name))
    for (const each of definitions) {
      const required = 'switches' in each && each.switches.find(({ key }) => key === 'requires')
      if (required)
        check(
          required.test.terms.map(({ name }) => name),
          `"requires" in "${each.name}"`,
          () => required.origin?.body,
        )
    }
  }
  return problems
}

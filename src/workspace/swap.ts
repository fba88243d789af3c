import { checkBody, reportStrangers } from '../evaluate/check.js'
import { evaluate } from '../evaluate/evaluate.js'
import { fillingFor } from '../evaluate/select.js'
import { isSection, type Program } from '../program/program.js'
import type { Store } from '../registry/store.js'
import { counterFor } from '../registry/tokenizers.js'
import { attempt, note, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import type { TokenCounter } from '../tokens/token-counter.js'

/** What is wrong in any branch of the folder's scopes, as far as that shows without running a function of the caller's. */
function faultsOf(store: Store, { scopes }: Program): Diagnostic[] {
  const problems: Diagnostic[] = []
  for (const { name } of scopes)
    attempt(problems, () => {
      const plan = store.plan(name)
      const { program, stacks, tools, environment } = plan.view
      const fixed = program.scopes.map(scope => ({
        ...scope,
        definitions: scope.definitions.filter(each => !isSection(each) || !each.computed),
      }))
      const request = { standIns: true, counter: counterFor(plan) as TokenCounter | undefined }
      const { selection } = evaluate({ ...program, scopes: fixed }, name, {}, request, problems)
      for (const body of [stacks.section, stacks.context, tools.map(({ texts }) => texts)].flat(2)) {
        const checked = checkBody(body, environment)
        note(problems, checked.problems)
        reportStrangers(checked, fillingFor(selection!, problems))
      }
    })
  return problems
}

/** An unknown name is one fault wherever it stands. */
function identity({ code, message, file }: Diagnostic): string {
  return `${code} ${code.startsWith('unknown-') ? /"[^"]*"/.exec(message) : file}`
}

/**
 * Replaces a registry's program, or throws the faults that the new one would bring. Those that it had already may be
 * none, as when each call gives a variable that the folder does not declare.
 */
export function swap(
  store: Store,
  last: Program,
  next: { program: Program; tokenizer?: TokenCounter },
): void {
  const known = new Set(faultsOf(store, last).map(identity))
  store.replace(next.program, next.tokenizer, () =>
    throwIfErrors(faultsOf(store, next.program).filter(each => !known.has(identity(each)))),
  )
}

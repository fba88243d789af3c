import { fail, throwIfErrors } from '../syntax/diagnostic.js'
import { formatPath } from '../syntax/json.js'
import { checkDeclaration } from './declaration.js'
import { checkRegistryKeys } from './known-keys.js'
import { link } from './link.js'
import type { Budget, SystemPromptOptions } from './options.js'
import type { Program } from './program.js'
import { scopeName } from './scope.js'
import { checkToolOrder } from './tool.js'
import { checkLifetime } from './lifetime.js'
import { checkVariableName } from './variable.js'

/** No size is greater than `NaN`, so such a budget would silently be none. */
export function checkBudget(budget: Budget): void {
  for (const key of ['maxTokens', 'maxBytes'] as const) {
    const most = budget[key]
    if (most !== undefined && !(typeof most === 'number' && most >= 1))
      fail('invalid-settings', `${key} must be a number, 1 or more.`)
  }
}

/** The program of settings that code gave, which no schema has checked. */
export function programOfOptions(options: SystemPromptOptions): Program {
  checkRegistryKeys(options)
  throwIfErrors(checkToolOrder(options))
  const scopes = Object.entries(options.scopes ?? {}).map(([name, each]) => [scopeName(name), each] as const)
  for (const budget of [options, ...scopes.map(([, each]) => each)]) checkBudget(budget)
  for (const [name, declared] of Object.entries(options.variables ?? {})) {
    checkVariableName(name)
    checkLifetime(declared.changes)
    checkDeclaration(declared, ['variables', name], (path, message) =>
      fail('invalid-settings', `${formatPath(path)} ${message}`),
    )
  }
  return link({ ...options, scopes: Object.fromEntries(scopes) }, [], [])
}

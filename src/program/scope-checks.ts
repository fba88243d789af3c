import { error, type Diagnostic } from '../syntax/diagnostic.js'
import { GLOBAL, scopeChain } from './scope.js'
import { mention, type Span } from '../syntax/source.js'

/** A file's, or the settings', say on scopes. */
export interface ScopeClaim {
  /** Undefined when the file sets none. */
  scopes: readonly string[] | undefined
  at: Span | undefined
  /** Relative to the folder. */
  path: string
}

/** Catches the two slips that would put text in the wrong agent's prompt: a scope's case, and a missing `scope`. */
export function checkScopes(claims: readonly ScopeClaim[], problems: Diagnostic[]): void {
  const byFoldedName = new Map<string, { scope: string; at: Span | undefined }>()
  for (const { scopes = [], at } of claims) {
    for (const scope of scopes.flatMap(scopeChain)) {
      const first = byFoldedName.getOrInsert(scope.toLowerCase(), { scope, at })
      if (first.scope === scope) continue
      const other = `"${first.scope}"${first.at ? ` (${mention(first.at)})` : ''}`
      problems.push(
        error(
          'invalid-scope',
          `The scope "${scope}" differs only in case from ${other}. Did you mean that?`,
          at,
        ),
      )
    }
  }
  byFoldedName.delete(GLOBAL)
  if (byFoldedName.size === 0) return

  for (const { scopes, at, path } of claims) {
    if (scopes) continue
    const folders = path.normalize().toLowerCase().split('/').slice(0, -1)
    const first = folders.findIndex(folder => byFoldedName.has(folder))
    if (first < 0) continue
    const nested = scopeChain(folders.slice(first).join('/')).findLast(name => byFoldedName.has(name))!
    const { scope } = byFoldedName.get(nested)!
    const write = (name: string): string =>
      /\.json$/i.test(path) ? `{"scope": "${name}", "tools": […]}` : `"scope: ${name}"`
    const message =
      `This file is in a folder named after the scope "${scope}" but sets no scope, so every agent would get it. ` +
      `Write ${write(scope)}, or ${write(GLOBAL)} if that is meant.`
    problems.push(error('missing-scope', message, at))
  }
}

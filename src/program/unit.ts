import { attempt, hasErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { JsonFile } from '../syntax/json-file.js'
import type { Source } from '../syntax/source.js'
import { keySpan } from './body.js'
import type { Definition } from './program.js'
import type { ScopeClaim } from './scope-checks.js'
import { GLOBAL, scopesBelow } from './scope.js'
import { readSectionFile, type SectionFile } from './section-file.js'
import { toSections, type Kind } from './section.js'
import { readMarkdownTool } from './tool-markdown.js'
import { toTool } from './tool.js'
import { readToolsFile } from './tools-file.js'

/** What one section file or tools file adds to a program. */
interface Unit {
  readonly definitions: readonly Definition[]
  readonly claim?: ScopeClaim
  /** No tool in the file was lost to an error. */
  readonly whole: boolean
}

/** `path` is relative to the folder, and `problems` is this file's own list. */
export function readUnit(
  source: Source,
  { path, role }: { path: string; role: string },
  problems: Diagnostic[],
): Unit {
  if (role === 'tools') {
    const { scope: scopes, scopeAt: at, tools } = readToolsFile(new JsonFile(source), problems)
    const definitions = scopesBelow(GLOBAL, scopes).flatMap(scope =>
      tools.flatMap(({ tool, origin }) => attempt(problems, () => toTool(tool, scope, origin)) ?? []),
    )
    return { definitions, claim: { scopes, at, path }, whole: !hasErrors(problems) }
  }
  const file = readSectionFile(source, path, problems)
  // With a key misread, its scope or name may be wrong, and would only raise false clashes.
  if (hasErrors(problems)) return { definitions: [], whole: file.kind !== 'tool' }
  return {
    definitions:
      file.kind === 'tool'
        ? (attempt(problems, () => readMarkdownTool(file, problems)) ?? [])
        : toSections(file as SectionFile & { kind?: Kind }, GLOBAL),
    claim: { scopes: file.scope, at: keySpan(file, 'scope'), path },
    whole: !hasErrors(problems),
  }
}

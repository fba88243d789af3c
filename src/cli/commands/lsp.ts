// The entry of a bundle of its own, so that no other command reads the server.
import { createConnection } from 'vscode-languageserver/node'
import { displayPath } from '../../host/reader.js'
import type { OpenBase } from '../../lsp/project.js'
import { serve } from '../../lsp/server.js'
import { diagnosticsOf } from '../../syntax/diagnostic.js'
import { loadRevision } from '../revision.js'
import { compareVersions } from '../versions.js'

/** The same comparison as `diff` makes. */
const openHead: OpenBase = async path => {
  const head = await loadRevision('HEAD', displayPath(path), {}, []).catch(
    thrown => void diagnosticsOf(thrown),
  )
  if (!head || head.base) return undefined
  return (target, scopes) => compareVersions(head, { label: target.path, target, scopes })
}

export function lsp(): void {
  serve(createConnection(process.stdin, process.stdout), openHead)
}

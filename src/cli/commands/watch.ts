import { diagnosticsOf, fail, hasErrors, type Diagnostic } from '../../syntax/diagnostic.js'
import { exitStatus, printDiagnostics } from '../io.js'
import { checkModuleFlags, writesModule } from '../modules.js'
import { checkOutputFlags, writesFiles } from '../outputs.js'
import { isPath, loadRevision } from '../revision.js'
import { loadVersion } from '../versions.js'
import { Session, type WatchFlags } from '../watch-session.js'

export async function watch(path: string, flags: WatchFlags, problems: Diagnostic[]): Promise<void> {
  checkOutputFlags(flags)
  if (writesModule(flags)) checkModuleFlags(flags.out!, flags)
  if (flags.format !== 'text' && !writesFiles(flags)) {
    fail('usage', '--format chooses what --out or --out-dir writes. For reports as JSON, use --json.')
  }
  const notices: Diagnostic[] = []
  const { against: base } = flags
  const against =
    base === undefined
      ? undefined
      : await (isPath(base) ? loadVersion(base, flags, notices) : loadRevision(base, path, flags, notices))
  if (hasErrors(notices)) return void problems.push(...notices)
  await printDiagnostics(notices, flags.reporter, path)

  // Writes are synchronous, so a signal never finds one half done.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(0))
  const session = new Session(path, flags, against?.base ? undefined : against)
  const first = await session.workspace.reload()
  // No save can mend wrong usage, and a path that is not there is most likely a typo.
  if (!first.ok && exitStatus(diagnosticsOf(first.error)) === 2) throw first.error
  const started: Promise<void> = session.workspace
    .watch(update => started.then(() => session.onSave(update)))
    .then(() => session.reportStart(first))
  await started
}

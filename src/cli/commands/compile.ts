import { fail, hasErrors, type Diagnostic } from '../../syntax/diagnostic.js'
import { deliver, type DeliveryFlags } from '../deliver.js'
import { openInput } from '../inputs.js'
import { checkModuleFlags, moduleFiles } from '../modules.js'

export async function compile(
  path: string,
  flags: DeliveryFlags & { out: string },
  problems: Diagnostic[],
): Promise<void> {
  if (flags.scope) fail('usage', 'A module holds every scope. Leave out --scope, and pass it to render().')
  checkModuleFlags(flags.out, flags)
  const target = await openInput(path, flags, problems)
  const files = await moduleFiles(target, flags, problems)
  if (!hasErrors(problems)) deliver(files, [target], flags, problems)
}

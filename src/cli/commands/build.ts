import { fail, hasErrors, type Diagnostic } from '../../syntax/diagnostic.js'
import type { InputFlags, OutputFlags } from '../flags.js'
import { openInput } from '../inputs.js'
import { buildOutputs, checkOutputFlags, writesFiles } from '../outputs.js'
import { print } from '../streams.js'
import { unusedValues } from '../unused-values.js'

export interface BuildFlags extends InputFlags, OutputFlags {
  check?: boolean
}

export async function build(path: string, flags: BuildFlags, problems: Diagnostic[]): Promise<void> {
  checkOutputFlags(flags)
  if (flags.check && !writesFiles(flags))
    fail('usage', '--check compares the build with a file, so it needs --out or --out-dir.')

  const target = await openInput(path, flags, problems)
  const outputs = await buildOutputs(target, flags, problems)
  if (hasErrors(problems)) return
  problems.push(...unusedValues(flags, [target]))
  if (!writesFiles(flags)) return print('stdout', outputs[0]!.text)
  const { deliver } = await import('../deliver.js')
  deliver(outputs, [target], flags, problems)
}

import { commonPrefix } from '../../cache/first-change.js'
import { error, fail, hasErrors, note, type Diagnostic } from '../../syntax/diagnostic.js'
import { displayPath } from '../../host/reader.js'
import type { InputFlags, OutputFlags } from '../flags.js'
import { openInput } from '../inputs.js'
import { print } from '../io.js'
import { leftovers } from '../leftovers.js'
import { buildOutputs, checkOutputFlags } from '../outputs.js'
import { unusedValues } from '../unused-values.js'
import type { OutputFile } from '../../host/write-files.js'

export interface BuildFlags extends InputFlags, OutputFlags {
  check?: boolean
}

function compare({ path, text }: OutputFile, current: Buffer | undefined): Diagnostic[] {
  if (current?.equals(Buffer.from(text))) return []
  const file = displayPath(path)
  const cure = 'Run the same build without --check.'
  if (!current) return [error('out-of-date', `This file does not exist. ${cure}`, file)]
  const saved = current.toString()
  const message =
    saved.replaceAll('\r\n', '\n') === text
      ? 'This file differs from the build only by its CRLF line ends. Give it "eol=lf" in .gitattributes.'
      : `This file differs from the build, first here. ${cure}`
  const source = { file, text: saved, confidential: true }
  return [error('out-of-date', message, { source, offset: commonPrefix(saved, text) })]
}

export async function build(path: string, flags: BuildFlags, problems: Diagnostic[]): Promise<void> {
  checkOutputFlags(flags)
  const toFiles = flags.out !== undefined || flags.outDir !== undefined
  if (flags.check && !toFiles)
    fail('usage', '--check compares the build with a file, so it needs --out or --out-dir.')

  const target = await openInput(path, flags, problems)
  const outputs = await buildOutputs(target, flags, problems)
  if (hasErrors(problems)) return
  problems.push(...unusedValues(flags, [target]))
  if (!toFiles) return print('stdout', outputs[0]!.text)

  const { currentBytes, writeFiles } = await import('../../host/write-files.js')
  const files = outputs as OutputFile[]
  if (flags.check)
    note(
      problems,
      files.flatMap(file => compare(file, currentBytes(file.path))),
    )
  else writeFiles(files)
  if (flags.allScopes) note(problems, leftovers(files))
}

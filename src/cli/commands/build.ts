import { dirname, extname, join } from 'node:path'
import { commonPrefix } from '../../cache/first-change.js'
import { error, fail, hasErrors, note, warning, type Diagnostic } from '../../core/diagnostic.js'
import { disk, displayPath } from '../../folder/reader.js'
import { unusedValues } from '../../folder/target.js'
import type { InputFlags, OutputFlags } from '../flags.js'
import { assignedNames, openInput } from '../inputs.js'
import { print } from '../io.js'
import { buildOutputs, checkOutputFlags } from '../outputs.js'
import type { OutputFile } from '../write-files.js'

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

/** A removed scope leaves its file behind, where a program could go on loading it. It may be someone else's, so it stays. */
function leftovers(files: readonly OutputFile[]): Diagnostic[] {
  const written = new Set(files.map(({ path }) => path))
  const extension = extname(files[0]!.path)
  const folders = new Set([...written].flatMap(path => [dirname(path), path.slice(0, -extension.length)]))
  return [...folders]
    .flatMap(folder =>
      disk.resolve(folder)?.kind === 'directory'
        ? disk.list(folder).map(({ name }) => join(folder, name))
        : [],
    )
    .filter(path => extname(path) === extension && !written.has(path))
    .map(path =>
      warning(
        'stale-output',
        'No scope builds this file. If its scope was removed, delete it.',
        displayPath(path),
      ),
    )
}

export async function build(path: string, flags: BuildFlags, problems: Diagnostic[]): Promise<void> {
  checkOutputFlags(flags)
  const toFiles = flags.out !== undefined || flags.outDir !== undefined
  if (flags.check && !toFiles)
    fail('usage', '--check compares the build with a file, so it needs --out or --out-dir.')

  const target = await openInput(path, flags, problems)
  const outputs = await buildOutputs(target, flags, problems)
  if (hasErrors(problems)) return
  problems.push(...unusedValues(assignedNames(flags), [target]))
  if (!toFiles) return print('stdout', outputs[0]!.text)

  const { currentBytes, writeFiles } = await import('../write-files.js')
  const files = outputs as OutputFile[]
  if (flags.check)
    note(
      problems,
      files.flatMap(file => compare(file, currentBytes(file.path))),
    )
  else writeFiles(files)
  if (flags.allScopes) note(problems, leftovers(files))
}

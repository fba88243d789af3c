import { resolve } from 'node:path'
import { Buffers } from '../host/buffers.js'
import { displayPath } from '../host/reader.js'
import { TrackedReader } from '../host/tracked-reader.js'
import { isReplaceable, writeFiles } from '../host/write-files.js'
import { applyFixes, locatorIn } from '../lint/fixes.js'
import { lintTarget } from '../lint/lint.js'
import { definitionsOf } from '../program/program.js'
import { redact } from '../report/diagnostics/redact.js'
import { clip, finish, visible } from '../report/terminal.js'
import { diagnosticsOf, fail, hasErrors, tidy, type Diagnostic } from '../syntax/diagnostic.js'
import type { InputFlags } from './flags.js'
import { openInput } from './inputs.js'
import { print } from './io.js'

/** One fix can bring another fault to light, as when a file loads once its key is spelt right. */
const MOST_PASSES = 10
/** The text that these find may be meant as it stands, which only its author can tell. */
const ADVISORY = ['comment-sent', 'unfilled-placeholder']

/** The fixes for one target. They are tried in memory, and nothing is written until all are. */
class Fixer {
  readonly disk = new TrackedReader()
  readonly #buffers = new Buffers(this.disk)
  /** By real path. */
  readonly texts = new Map<string, string>()
  readonly made: Diagnostic[] = []

  constructor(
    private readonly path: string,
    private readonly flags: InputFlags,
  ) {}

  async check(): Promise<Diagnostic[]> {
    const { path, flags } = this
    const problems: Diagnostic[] = []
    const readers = { target: this.#buffers, values: this.disk }
    const target = await openInput(path, flags, problems, readers).catch(thrown => void diagnosticsOf(thrown))
    if (!target?.folder) return []
    const { diagnostics } = await lintTarget(target, { scope: flags.scope, broken: hasErrors(problems) })
    // A name that some other scope has is no slip.
    const names = new Set(
      definitionsOf(target.folder.program).flatMap(each => (each.kind === 'variable' ? each.name : [])),
    )
    const isMeant = ({ code, frame }: Diagnostic): boolean =>
      code === 'unknown-variable' && names.has(/\w+/.exec(frame?.text.slice(frame.start) ?? '')?.[0] ?? '')
    return redact(tidy([...problems, ...diagnostics])).map(each =>
      isMeant(each) ? { ...each, fix: undefined } : each,
    )
  }

  #realOf({ file = '' }: Diagnostic): string {
    return this.#buffers.resolve(resolve(file))?.path ?? ''
  }

  /** A fix that leaves an error where it stands was a wrong guess, and is not kept. Says whether any was. */
  async pass(): Promise<boolean> {
    // An instruction file may import code or data, which has no frame and is not ours to change.
    const fixable = (await this.check()).filter(
      ({ code, fix, frame }) =>
        fix !== undefined && !ADVISORY.includes(code) && (frame || !this.flags.instructions),
    )
    const files = [...Map.groupBy(fixable, each => this.#realOf(each))].map(([real, fixes]) => {
      const saved = Buffer.from(this.#buffers.read(real)).toString()
      const tried = applyFixes(saved, fixes)
      this.#buffers.set(real, tried.text)
      return { real, saved, ...tried }
    })
    if (files.length === 0) return false
    const errors = (await this.check()).filter(({ severity, file }) => severity === 'error' && file)
    const byFile = Map.groupBy(errors, each => this.#realOf(each))
    const before = this.made.length
    for (const { real, saved, text, applied } of files) {
      const offsetOf = locatorIn(text)
      const faults = byFile.get(real)?.map(({ line, column }) => offsetOf(line, column)) ?? []
      const kept = applied
        .filter(({ start, end }) => !faults.some(offset => start <= offset && offset < end))
        .map(({ diagnostic }) => diagnostic)
      const result = applyFixes(saved, kept).text
      this.#buffers.set(real, result)
      if (kept.length > 0) this.texts.set(real, result)
      this.made.push(...kept)
    }
    return this.made.length > before
  }
}

function describeFix({ file, line, column, code, fix }: Diagnostic): string {
  const result = fix ? `now ${clip(visible(fix), 60)}` : 'deleted'
  return `Fixed ${visible(file!)}:${line}:${column} ${code}: ${result}`
}

/** `lint --fix`: writes the fixes of a target's diagnostics, and lists them on stderr. */
export async function fixTarget(path: string, flags: InputFlags): Promise<void> {
  const fixer = new Fixer(path, flags)
  const given = fixer.disk.resolve(resolve(path))
  if (given && given.kind !== 'directory' && !isReplaceable(resolve(path)))
    fail('usage', `--fix needs a folder or a regular file, and ${path} is neither.`)
  for (let pass = 0; pass < MOST_PASSES && (await fixer.pass()); pass++);
  const changed = fixer.disk.refresh(new Set(fixer.texts.keys())).find(each => fixer.texts.has(each.path))
  if (changed)
    fail(
      'unwritable-path',
      `${displayPath(changed.path)} changed meanwhile, so nothing was fixed. Run it again.`,
    )
  writeFiles([...fixer.texts].map(([real, text]) => ({ path: real, text })))
  await print('stderr', finish(fixer.made.map(describeFix)))
}

import { resolve } from 'node:path'
import { comparePrefix } from '../cache/comparison.js'
import { SECTION_EXTENSION } from '../host/listing.js'
import { displayPath } from '../host/reader.js'
import { scopesJson } from '../report/comparison/json.js'
import { assumptionLines } from '../report/comparison/pretty.js'
import { casesOf, isChanged, type ComparisonReport } from '../report/comparison/report.js'
import { driftLines, prettySave, saveHeading, type Save } from '../report/comparison/watch.js'
import { scopeList } from '../report/comparison/wording.js'
import { plainDiagnostics } from '../report/diagnostics/format.js'
import { toJson } from '../report/json.js'
import { finish, visible, wrap } from '../report/terminal.js'
import { diagnosticsOf, hasErrors, PromptError, type Diagnostic } from '../syntax/diagnostic.js'
import { modelFiles } from '../tokens/model-files.js'
import { Workspace, type InputReader, type Update } from '../workspace/workspace.js'
import { deliver } from './deliver.js'
import type { InputFlags, OutputFlags } from './flags.js'
import { print, printDiagnostics, styleOf } from './io.js'
import { moduleFiles, writesModule } from './modules.js'
import { buildOutputs, writesFiles } from './outputs.js'
import { withProgress } from './progress.js'
import { isPath } from './revision.js'
import { unusedValues } from './unused-values.js'
import {
  checkScope,
  compareVersions,
  loadVersion,
  pairScopes,
  yardstickFor,
  type Version,
} from './versions.js'

export interface WatchFlags extends InputFlags, OutputFlags {
  against?: string
  json?: boolean
}

interface Build {
  version: Version
  problems: Diagnostic[]
  /** Against the last good build. */
  report: ComparisonReport
  isFirstGood: boolean
}

const printLines = (lines: string[]): Promise<void> => print('stdout', finish(lines))
const printEvent = (event: string, more?: object): Promise<void> =>
  print('stdout', toJson({ event, ...more }, 0))

/** What one watch has reported, and the version that drift is measured from. */
export class Session {
  readonly workspace = new Workspace<Build>((reader, last) =>
    withProgress(() => this.#build(reader, last?.version)),
  )
  #origin: Version | undefined
  readonly #shown = { notes: '', warnings: '' }
  #isBroken = false
  readonly #findings = new Set<string>()

  constructor(
    private readonly path: string,
    private readonly flags: WatchFlags,
    private readonly against: Version | undefined,
  ) {
    this.#origin = against
  }

  get #last(): Version | undefined {
    return this.workspace.current?.version
  }

  /** Builds, writes the output files and compares. After an error, the last good build and its files stay. */
  async #build(reader: InputReader, last: Version | undefined): Promise<Build> {
    const { path, flags } = this
    const problems: Diagnostic[] = []
    try {
      const version = await loadVersion(path, flags, problems, { target: reader, values: reader })
      checkScope(flags.scope, [version], problems)
      const { target } = version
      for (const file of modelFiles(target?.options ?? {})) reader.track(resolve(file))
      const write = writesModule(flags) ? moduleFiles : buildOutputs
      const outputs =
        target && writesFiles(flags) && !hasErrors(problems) ? await write(target, flags, problems) : []
      if (!target || hasErrors(problems)) throw new PromptError([])

      const report = await compareVersions(last ?? version, version)
      // A revision is read from git's objects, so only a path adds inputs.
      const other = flags.against && isPath(flags.against) ? this.against?.target : undefined
      deliver(outputs, other ? [target, other] : [target], flags, problems)
      problems.push(...unusedValues(flags, [target]))
      this.#origin ??= version
      return { version, problems, report: { ...report, before: 'before this save' }, isFirstGood: !last }
    } catch (thrown) {
      throw new PromptError([...problems, ...diagnosticsOf(thrown)])
    }
  }

  async #driftLines(report: ComparisonReport): Promise<string[]> {
    const [origin, last] = [this.#origin!, this.#last!]
    const yardstick = await yardstickFor(origin, last)
    const pairs = (await pairScopes(origin, last)).filter(({ before, after }) => before && after)
    const given = pairs.map(pair => ({ scope: pair.scope, ...comparePrefix(pair, yardstick) }))
    // The search through text that is off is left out of a save that plainly breaks the prefix, to keep that fast.
    const isPlain =
      given.some(({ change }) => change) && report.scopes.every(({ variants }) => !variants.length)
    const scopes = isPlain
      ? given
      : casesOf((await compareVersions(origin, last)).scopes.filter(({ before, after }) => before && after))
    return driftLines({ label: this.against?.label ?? 'the watch began', scopes }, report, styleOf('stdout'))
  }

  /** Notes and warnings are given when they first apply, not on every save. */
  #isNews(kind: 'notes' | 'warnings', content: unknown): boolean {
    const before = this.#shown[kind]
    this.#shown[kind] = JSON.stringify(content)
    return this.#shown[kind] !== before
  }

  #newNotes(report: ComparisonReport): string[] {
    const lines = assumptionLines(report, styleOf('stdout'))
    return this.#isNews('notes', lines) ? lines : []
  }

  async #warn(problems: readonly Diagnostic[]): Promise<void> {
    if (this.#isNews('warnings', problems)) await printDiagnostics(problems, this.flags.reporter, this.path)
  }

  /**
   * One report shows what an edit costs once; a rule tells when it will cost that on every request. A section's
   * findings come with each of its saves. Any other file can bear on them all, and brings those not yet shown.
   */
  async #lint({ files: saved }: Save): Promise<void> {
    const { lintTarget } = await import('../lint/lint.js')
    const { scope, reporter } = this.flags
    const paths = saved.map(({ path }) => path)
    const files = paths.every(path => SECTION_EXTENSION.test(path)) ? new Set(paths) : undefined
    const { diagnostics } = await lintTarget(this.#last!.target!, { scope, broken: false, files })
    const keyOf = ({ code, file, line }: Diagnostic): string => [code, file, line].join()
    const due = diagnostics.filter(each => (files ? files.has(each.file!) : !this.#findings.has(keyOf(each))))
    if (!files) this.#findings.clear()
    for (const each of files ? due : diagnostics) this.#findings.add(keyOf(each))
    await printDiagnostics(due, reporter, this.path)
  }

  async #reportError(problems: readonly Diagnostic[], heading: string[]): Promise<void> {
    this.#isBroken = true
    if (this.flags.json) return printEvent('error', { diagnostics: plainDiagnostics(problems) })
    await printLines(heading)
    await printDiagnostics(problems, this.flags.reporter, this.path)
    await printLines([this.#last ? '  Keeping the last good build.' : '  Waiting for a build that works.'])
  }

  async reportStart(first: Update<Build>): Promise<void> {
    const report = first.ok ? first.result.report : undefined
    const { width } = styleOf('stdout')
    const scopes =
      report && report.scopes.length > 1 ? ` (${scopeList(report.scopes.map(({ scope }) => scope))})` : ''
    const lines = wrap(`Watching ${visible(this.path)}${scopes}. Ctrl-C stops.`, width)
    if (report && this.against) lines.push(...(await this.#driftLines(report)))
    if (report) lines.push(...this.#newNotes(report))
    await (this.flags.json ? printEvent('ready') : printLines(lines))
    await (first.ok ? this.#warn(first.result.problems) : this.#reportError(diagnosticsOf(first.error), []))
  }

  async onSave(update: Update<Build>): Promise<void> {
    const files = update.changes.filter(({ state }) => state !== 'entries')
    const save: Save = {
      time: new Date(),
      mends: this.#isBroken,
      files: files.map(({ path, state }) => ({ path: displayPath(path), isGone: state === 'missing' })),
    }
    const style = styleOf('stdout')
    if (!update.ok)
      return this.#reportError(diagnosticsOf(update.error), ['', ...saveHeading(save, '', style)])
    const { problems, report: built, isFirstGood } = update.result
    this.#isBroken = false

    const nothing: Version = { label: '', scopes: new Map() }
    const report = isFirstGood ? await compareVersions(nothing, this.#last!) : built
    const changed = report.scopes.some(isChanged)
    if (this.flags.json) {
      await (changed ? printEvent('change', { scopes: scopesJson(report) }) : printEvent('unchanged'))
    } else {
      const lines = isFirstGood
        ? [...saveHeading(save, '', style), '  It builds now.']
        : [...prettySave(save, report, style), ...(changed ? await this.#driftLines(report) : [])]
      await printLines(['', ...lines, ...this.#newNotes(report)])
    }
    await this.#warn(problems)
    if (!this.flags.json) await this.#lint(save)
    const { counter } = await yardstickFor(this.#last!, this.#last!)
    counter.sweep()
  }
}

import { fill } from '../evaluate/fill.js'
import { isConditional } from '../evaluate/lineup.js'
import { fillingFor, select, type Selection } from '../evaluate/select.js'
import { settingScope, viewOf, type View } from '../evaluate/view.js'
import type { Reader } from '../host/reader.js'
import { GLOBAL } from '../program/scope.js'
import type { Section } from '../program/section.js'
import { toTool } from '../program/tool.js'
import { usesOf } from '../program/uses.js'
import type { Values } from '../program/variable.js'
import { attempt, throwIfErrors, warning, type Diagnostic } from '../syntax/diagnostic.js'
import { loadFolder, type Folder } from '../workspace/load.js'

/** What Harness has for one assembly. */
interface HostState {
  variables: Values
  toolNames: readonly string[]
}

/** One scope of a folder, as it was read at one time. */
export class Snapshot {
  readonly folder: Folder
  readonly view: View
  readonly sections: readonly Section[]
  /** The variables that its sections name. */
  readonly used: ReadonlySet<string>
  /** The same view, without the folder's tools and their settings, since Harness has its own. */
  readonly #hosted: View

  /** Throws a `PromptError` when the folder cannot be loaded. Warnings go to `problems`. */
  constructor(path: string, scope: string, reader: Reader, problems: Diagnostic[]) {
    this.folder = attempt(problems, () => loadFolder(path, reader, problems))!
    throwIfErrors(problems)
    const { program, chain } = (this.view = viewOf(this.folder.program, scope))
    this.sections = Object.values(this.view.stacks).flat(2)
    this.used = new Set(
      this.sections.flatMap(each => usesOf(each, this.view.environment.partials)).map(({ name }) => name),
    )
    this.#hosted = {
      ...this.view,
      // A tool that Harness lacks may belong to a plugin that is not loaded, so it is no typo.
      program: {
        ...program,
        settings: {},
        knownTools: this.sections
          .flatMap(({ switches }) => switches)
          .flatMap(({ test }) => test.terms.flatMap(({ tool, name }) => (tool ? name : []))),
      },
      chain: chain.map(each => ({ ...each, options: {} })),
      tools: [],
    }
  }

  /** Applies conditions, shadowing and `complete`. */
  resolve({ variables, toolNames }: HostState, problems: Diagnostic[]): Selection {
    const tools = [...new Set(toolNames)].map(name => toTool({ name, parameters: {} }, GLOBAL))
    return select(this.#hosted, variables, { offer: { tools, knownNames: [] } }, problems)
  }

  /** Throws for what would fail an assembly, if Harness supplies the variables in `supplied`. */
  check(supplied: Iterable<string>): void {
    const { variables, stacks } = this.view
    const values: Values = Object.fromEntries([...supplied].map(name => [name, '']))
    for (const { name, fault } of variables.values()) values[name] = fault ? undefined : ''
    const problems: Diagnostic[] = []
    for (const section of this.sections)
      fill(section, fillingFor({ view: this.view, values, lenient: false }, problems))
    this.resolve({ variables: values, toolNames: [] }, problems)
    const alwaysComplete = stacks.section
      .map(stack => stack.at(-1)!)
      .filter(each => each.complete && !isConditional(each))
    throwIfErrors(problems.filter(({ code }) => code !== 'multiple-complete' || alwaysComplete.length > 1))
  }

  /** A warning that names what the folder sets for this scope but only Harness can decide. */
  unapplied(): Diagnostic[] {
    const { program, chain, tools, budget } = this.view
    const settings = {
      'tools files': tools.length > 0,
      onlyTools: settingScope(chain, 'onlyTools'),
      hideTools: settingScope(chain, 'hideTools'),
      toolOrder: program.settings.toolOrder,
      contextHeader: program.settings.contextHeader,
      ...budget,
    }
    const set = Object.entries(settings).flatMap(([name, value]) => (value ? [name] : []))
    const message = `Harness keeps its own tools, limits and context header, so these have no effect there: ${set.join(', ')}.`
    return set.length > 0 ? [warning('not-mounted', message, this.folder.path)] : []
  }
}

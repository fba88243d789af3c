import { ownField } from '../evaluate/conform.js'
import { fill } from '../evaluate/fill.js'
import type { Filling } from '../evaluate/filling.js'
import { isConditional } from '../evaluate/lineup.js'
import { fillingFor, select, type Selection } from '../evaluate/select.js'
import { bind, type Given } from '../evaluate/values.js'
import { viewOf, type View } from '../evaluate/view.js'
import type { Reader } from '../host/reader.js'
import { typeOf } from '../program/declaration.js'
import { GLOBAL } from '../program/scope.js'
import type { Section } from '../program/section.js'
import { toTool } from '../program/tool.js'
import { usesOf } from '../program/uses.js'
import { walkDefinition } from '../program/walk.js'
import { attempt, throwIfErrors, warning, type Diagnostic } from '../syntax/diagnostic.js'
import { parseJson } from '../syntax/json.js'
import type { Folder } from '../workspace/folder.js'
import { loadFolder } from '../workspace/load.js'

export interface HostTool {
  name: string
  description?: string
}

/** What Harness has for one assembly. */
interface HostState {
  values: Given
  tools: readonly HostTool[]
  /** Tools that exist, whether or not this agent sees them. */
  knownNames: readonly string[]
}

/** One scope of a folder, as it was read at one time. */
export class ScopeSnapshot {
  readonly folder: Folder
  readonly view: View
  readonly sections: readonly Section[]
  /** The variables that its sections name. */
  readonly used: ReadonlySet<string>
  /** The tools that its sections print, and that only Harness can vouch for. */
  readonly printed: readonly string[]
  /** The same view without the folder's tools, since Harness has its own. */
  readonly hosted: View

  /** Throws a `PromptError` when the folder cannot be loaded. Warnings go to `problems`. */
  constructor(paths: readonly string[], scope: string, reader: Reader, problems: Diagnostic[]) {
    this.folder = attempt(problems, () => loadFolder(paths, reader, problems))!
    throwIfErrors(problems)
    const { program, chain, environment, stacks } = (this.view = viewOf(this.folder.program, scope))
    this.sections = Object.values(stacks).flat(2)
    this.used = new Set(
      this.sections.flatMap(each => usesOf(each, environment.partials)).map(use => use.name),
    )
    // A tool that is tested for may belong to a plugin that is not loaded, so it is no typo.
    const known = new Set(program.knownTools)
    const printed = new Set<string>()
    for (const section of this.sections) {
      walkDefinition(section, environment.partials, step => {
        if (step.role === 'tool-test') known.add(step.node.name)
        else if (step.role === 'tool') printed.add(step.node.name)
      })
    }
    this.printed = [...printed.difference(known)]
    this.hosted = {
      ...this.view,
      program: {
        ...program,
        settings: { ...program.settings, toolOrder: undefined },
        knownTools: [...known],
      },
      chain: chain.map(each => ({ ...each, definitions: [] })),
      tools: [],
    }
  }

  /** Harness's variables are text, so a declared list or object comes as JSON. `bind` reports one that does not. */
  parse(name: string, value: unknown): unknown {
    const type = typeOf(this.view.declarations.get(name))
    const parsed =
      typeof value === 'string' && (type === 'array' || type === 'object') ? parseJson(value) : undefined
    return parsed === undefined ? value : parsed
  }

  /** What is on, and what to fill it from. */
  resolve(
    { values, tools, knownNames }: HostState,
    problems: Diagnostic[],
    lenient = false,
  ): Pick<Selection, 'lineups'> & { filling: Filling } {
    const { hosted } = this
    const byName = new Map(tools.map(({ name, description = '' }) => [name, { name, description }]))
    const listed = hosted.chain.flatMap(({ options }) => [options.onlyTools ?? [], options.hideTools ?? []])
    const offer = {
      tools: [...byName.keys()].map(name => toTool({ name, parameters: {} }, GLOBAL)),
      knownNames: [...knownNames, ...listed.flat()],
    }
    const selection = select(hosted, bind(hosted, values, problems), { offer, lenient }, problems)
    const toolList = (): object[] => selection.tools.names.map(name => byName.get(name)!)
    return { lineups: selection.lineups, filling: { ...fillingFor(selection, problems), toolList } }
  }

  /** Throws for what would fail any assembly, if Harness has these variables and tools. */
  check(variables: Iterable<string>, knownNames: readonly string[]): void {
    const problems: Diagnostic[] = []
    const values = Object.fromEntries(
      [...variables].filter(name => this.used.has(name)).map(name => [name, undefined]),
    )
    const { filling } = this.resolve({ values, tools: [], knownNames }, problems, true)
    for (const section of this.sections) fill(section, filling)
    const alwaysComplete = this.view.stacks.section
      .map(stack => stack.at(-1)!)
      .filter(each => each.complete && !isConditional(each))
    throwIfErrors(problems.filter(({ code }) => code !== 'multiple-complete' || alwaysComplete.length > 1))
  }

  /** The folder's own value for a name that it uses. */
  defaultOf(name: string): unknown {
    return this.used.has(name) ? ownField(this.view.defaults, name) : undefined
  }

  /** A warning that names what the folder sets for this scope but only Harness can decide. */
  unapplied(): Diagnostic[] {
    const { program, tools, budget } = this.view
    const { toolOrder, contextHeader } = program.settings
    const settings = { 'tool definitions': tools.length > 0, toolOrder, contextHeader, ...budget }
    const set = Object.entries(settings).flatMap(([name, value]) => (value ? [name] : []))
    const message = `Harness keeps its own tools, limits and context header, so these have no effect there: ${set.join(', ')}.`
    return set.length > 0 ? [warning('not-mounted', message, this.folder.path)] : []
  }
}

import { assemble } from '../evaluate/assemble.js'
import { attempt, throwIfErrors, warning, type Diagnostic } from '../syntax/diagnostic.js'
import { templateOf, type Entry } from '../program/entry.js'
import type { Plan } from '../evaluate/plan.js'
import { provenanceOf, type Provenance } from '../evaluate/provenance.js'
import { reportTemplate } from '../evaluate/render.js'
import { isConditional } from '../evaluate/selection.js'
import { Store } from '../evaluate/store.js'
import type { AssembleContext } from '../evaluate/types.js'
import { reportReference, type Values } from '../program/variable.js'
import { variablesOf } from '../workspace/compile.js'
import { loadFolder, type Folder } from '../workspace/load.js'
import type { Reader } from '../host/reader.js'

/** What Harness has for one assembly. */
interface HostState extends AssembleContext {
  variables: Values
  toolNames: readonly string[]
}

/** One scope of a folder, as it was read at one time. */
export class Snapshot {
  readonly folder: Folder
  readonly plan: Plan
  readonly entries: readonly Entry[]
  /** The variables that its sections name. */
  readonly used: ReadonlySet<string>
  /** The same sections, with Harness's tools in place of the folder's. */
  readonly #store: Store

  /** Throws a `PromptError` when the folder cannot be loaded. Warnings go to `problems`. */
  constructor(path: string, scope: string, reader: Reader, problems: Diagnostic[]) {
    this.folder = attempt(problems, () => loadFolder(path, reader, {}, problems))!
    throwIfErrors(problems)
    this.plan = this.folder.prompt.store.plan(scope)
    this.entries = Object.values(this.plan.candidates).flatMap(({ stacks }) => [...stacks.values()].flat())
    this.used = new Set(this.entries.flatMap(variablesOf))

    this.#store = new Store({ scopes: { [scope]: { context: !this.plan.suppressed } } })
    for (const section of this.folder.sections) this.#store.addSection(section)
    // A tool that Harness lacks may belong to a plugin that is not loaded, so it is no typo.
    const knownNames = this.entries.flatMap(entry => entry.requires)
    this.#store.addToolProvider(context => {
      const names = knownNames.length > 0 ? new Set((context as HostState).toolNames) : []
      return { schemas: [...names].map(name => ({ name, parameters: {} })), knownNames }
    }, scope)
  }

  /** Applies conditions, shadowing and `complete`. */
  async resolve(host: HostState, problems: Diagnostic[]): Promise<Provenance> {
    return provenanceOf(await assemble(this.#store, { ...host, scope: this.plan.scope }, problems))!
  }

  /** Throws for what would fail an assembly, if Harness supplies the variables in `supplied`. */
  async check(supplied: Iterable<string>): Promise<void> {
    const { definitions } = this.plan.variables
    const values: Values = Object.fromEntries([...supplied].map(name => [name, '']))
    for (const { name, fault } of definitions.values()) values[name] = fault ? undefined : ''
    const problems: Diagnostic[] = []
    for (const entry of this.entries) {
      const template = templateOf(entry, entry.text as string)
      reportTemplate({ name: entry.name, template, entry }, values, definitions, problems)
      for (const { variable: name, at } of [...entry.when, ...entry.unless]) {
        if (values[name] !== '')
          reportReference({ name, section: entry.name, at }, values, definitions, problems)
      }
    }
    const { stacks } = this.plan.candidates.section
    const alwaysComplete = [...stacks.values()]
      .map(stack => stack.at(-1)!)
      .filter(entry => entry.complete && !isConditional(entry))
    if (alwaysComplete.length > 1) await this.resolve({ variables: values, toolNames: [] }, problems)
    throwIfErrors(problems)
  }

  /** A warning that names what the folder sets for this scope but only Harness can decide. */
  unapplied(): Diagnostic[] {
    const { layers, chain, options, budget } = this.plan
    const inChain = (key: 'onlyTools' | 'hideTools'): boolean =>
      chain.some(name => options.scopes?.[name]?.[key])
    const settings = {
      'tools files': layers.some(layer => layer.tools.size > 0),
      onlyTools: inChain('onlyTools'),
      hideTools: inChain('hideTools'),
      toolOrder: options.toolOrder,
      contextHeader: options.contextHeader,
      ...budget,
    }
    const set = Object.entries(settings).flatMap(([name, value]) => (value ? [name] : []))
    const message = `Harness keeps its own tools, limits and context header, so these have no effect there: ${set.join(', ')}.`
    return set.length > 0 ? [warning('not-mounted', message, this.folder.path)] : []
  }
}

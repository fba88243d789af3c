import { variableLifetime } from '../evaluate/lifetime.js'
import { holds } from '../program/condition.js'
import { hasErrors, type Diagnostic } from '../syntax/diagnostic.js'
import type { Entry } from '../program/entry.js'
import { provenanceOf } from '../evaluate/provenance.js'
import { reportTemplate } from '../evaluate/render.js'
import type { PromptAssembly } from '../evaluate/types.js'
import { RULE_NAMES } from '../program/rule-names.js'
import type { Target } from '../workspace/target.js'
import { candidatesOf, templateIn, usesOf } from './candidates.js'
import { Cost } from './cost.js'
import { Findings } from './findings.js'
import { newPassages } from './passages.js'
import type { Candidate, Checks, ScopeView } from './rule.js'
import { RULES } from './rules/index.js'

export interface LintOptions {
  /** Default: every scope. */
  scope?: string
  /** Opening the target gave errors, so something may be missing from it. */
  broken: boolean
  /** Reports on these files alone, as reports show them, and reads the text of no other. */
  files?: ReadonlySet<string>
}

export interface LintResult {
  /** Their frames may hold credentials, which the reporters mask. */
  diagnostics: Diagnostic[]
  scopes: number
  /** The variables for which an example or a placeholder stood in. */
  standIns: string[]
}

/** Whether values that never change keep a section off, as when one scope's `vars` turn it on for that scope alone. */
function staysOff({ when, unless }: Entry, assembly: PromptAssembly): boolean {
  const fixed = (tests: Entry['when']): Entry['when'] =>
    tests.filter(({ variable }) => variableLifetime(assembly, variable) === 'never')
  const { variables } = assembly
  const excluded = unless.length > 0 && fixed(unless).length === unless.length && holds(unless, variables)
  return excluded || !holds(fixed(when), variables)
}

class Run {
  readonly findings: Findings
  readonly standIns = new Set<string>()
  readonly #checks: Checks[]
  readonly #passages = new Set<unknown>()
  /** The sections checked against a scope where they apply; for each of the others, the best scope to stand in. */
  readonly #applied = new Set<Entry>()
  readonly #dormant = new Map<Entry, { scope: string; possible: boolean }>()

  constructor(
    private readonly target: Target,
    private readonly options: LintOptions,
  ) {
    const levels = target.folder?.settings.rules ?? {}
    const { scope, broken, files } = options
    const exhaustive = scope === undefined && !broken && !files
    this.findings = new Findings(levels, files)
    this.#checks = RULE_NAMES.filter(name => levels[name] !== 'off').map(name =>
      RULES[name]({ target, exhaustive, report: finding => this.findings.report(name, finding) }),
    )
  }

  async checkScope(scope: string): Promise<void> {
    const view = await this.#open(scope)
    const { assembly, standIns } = view.rendered
    for (const { name } of standIns) this.standIns.add(name)
    const possible: Candidate[] = []
    const applying: Candidate[] = []
    for (const candidate of view.candidates) {
      const { entry, obstacle } = candidate
      if (!obstacle) possible.push(candidate)
      if (!obstacle && !staysOff(entry, assembly!)) {
        applying.push(candidate)
        this.#applied.add(entry)
        this.#dormant.delete(entry)
      } else if (!this.#applied.has(entry)) {
        const best = this.#dormant.get(entry)
        if (!best || (!best.possible && !obstacle)) this.#dormant.set(entry, { scope, possible: !obstacle })
      }
    }
    this.#checkTemplates(applying, view)
    const passages = newPassages(view, this.#passages).filter(({ at }) => this.findings.concerns(at(0, 1)))
    await this.#each(async checks => {
      if (checks.passage) for (const passage of passages) await checks.passage(passage)
      await checks.scope?.(view)
    })
    await this.#checkUses(possible, view)
  }

  /** Checks the sections that applied in no scope, and lets the rules conclude. */
  async finish(): Promise<void> {
    for (const scope of new Set([...this.#dormant.values()].map(each => each.scope))) {
      const view = await this.#open(scope)
      const dormant = view.candidates.filter(({ entry }) => this.#dormant.get(entry)?.scope === scope)
      this.#checkTemplates(dormant, view)
      await this.#checkUses(dormant, view)
    }
    await this.#each(checks => checks.end?.())
  }

  async #open(scope: string): Promise<ScopeView> {
    const problems: Diagnostic[] = []
    const rendered = await this.target.compile(scope, { standIns: true }, problems)
    this.findings.addProblems(problems)
    const provenance = rendered.assembly && provenanceOf(rendered.assembly)
    return {
      rendered,
      cost: new Cost(rendered),
      plan: provenance?.plan,
      candidates: provenance ? candidatesOf(provenance) : [],
      broken: this.options.broken || hasErrors(problems),
    }
  }

  #checkTemplates(candidates: readonly Candidate[], { rendered, plan }: ScopeView): void {
    const problems: Diagnostic[] = []
    for (const { entry } of candidates) {
      const section = { name: entry.name, template: templateIn(entry), entry }
      reportTemplate(section, rendered.assembly!.variables, plan!.variables.definitions, problems)
    }
    const { incomplete } = this.target.folder ?? {}
    this.findings.addProblems(problems.filter(({ code }) => !incomplete || code !== 'unknown-variable'))
  }

  async #checkUses(candidates: readonly Candidate[], view: ScopeView): Promise<void> {
    const planned = { ...view, plan: view.plan! }
    const using = candidates.filter(({ entry }) => usesOf(entry).length > 0)
    await this.#each(async ({ use: check }) => {
      if (!check) return
      for (const candidate of using) {
        for (const use of usesOf(candidate.entry)) {
          const pending = check(use, candidate, planned)
          if (pending) await pending
        }
      }
    })
  }

  async #each(step: (checks: Checks) => Promise<void> | void): Promise<void> {
    for (const checks of this.#checks) await this.findings.guard(() => step(checks))
  }
}

/** A target's compile errors and rule findings. It needs no run-time values. */
export async function lintTarget(target: Target, options: LintOptions): Promise<LintResult> {
  const scopes = options.scope === undefined ? target.scopes : [options.scope]
  const run = new Run(target, options)
  for (const scope of scopes) await run.findings.guard(() => run.checkScope(scope))
  await run.findings.guard(() => run.finish())
  return { diagnostics: run.findings.all, scopes: scopes.length, standIns: [...run.standIns] }
}

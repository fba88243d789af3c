import type { Draft } from '../evaluate/draft.js'
import { fill } from '../evaluate/fill.js'
import { variableLifetime } from '../evaluate/lifetime.js'
import { fillingOf } from '../evaluate/render.js'
import { holds } from '../program/condition.js'
import { RULE_NAMES } from '../program/rule-names.js'
import type { Section } from '../program/section.js'
import { usesOf } from '../program/uses.js'
import { hasErrors, type Diagnostic } from '../syntax/diagnostic.js'
import type { Target } from '../workspace/target.js'
import { candidatesOf } from './candidates.js'
import { RULES } from './catalog.js'
import { Cost } from './cost.js'
import { Findings } from './findings.js'
import { newPassages } from './passages.js'
import type { Candidate, Checks, Inspection } from './rule.js'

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
function staysOff({ when, unless }: Section, draft: Draft): boolean {
  const fixed = (tests: Section['when']): Section['when'] =>
    tests.filter(({ variable }) => variableLifetime(draft, variable) === 'never')
  const { variables } = draft
  const excluded = unless.length > 0 && fixed(unless).length === unless.length && holds(unless, variables)
  return excluded || !holds(fixed(when), variables)
}

class Linter {
  readonly findings: Findings
  readonly standIns = new Set<string>()
  readonly #checks: Checks[]
  readonly #passages = new Set<unknown>()
  /** The sections checked against a scope where they apply; for each of the others, the best scope to stand in. */
  readonly #applied = new Set<Section>()
  readonly #dormant = new Map<Section, { scope: string; possible: boolean }>()

  constructor(
    private readonly target: Target,
    private readonly options: LintOptions,
  ) {
    const levels = target.folder?.program.settings.rules ?? {}
    const { scope, broken, files } = options
    const exhaustive = scope === undefined && !broken && !files
    this.findings = new Findings(levels, files)
    this.#checks = RULE_NAMES.filter(name => levels[name] !== 'off').map(name =>
      RULES[name].checks({ target, exhaustive, report: finding => this.findings.report(name, finding) }),
    )
  }

  async checkScope(scope: string): Promise<void> {
    const inspection = await this.#open(scope)
    const { selection, standIns } = inspection.rendered
    for (const { name } of standIns) this.standIns.add(name)
    const possible: Candidate[] = []
    const applying: Candidate[] = []
    for (const candidate of inspection.candidates) {
      const { section, obstacle } = candidate
      if (!obstacle) possible.push(candidate)
      if (!obstacle && !staysOff(section, selection!.draft)) {
        applying.push(candidate)
        this.#applied.add(section)
        this.#dormant.delete(section)
      } else if (!this.#applied.has(section)) {
        const best = this.#dormant.get(section)
        if (!best || (!best.possible && !obstacle)) this.#dormant.set(section, { scope, possible: !obstacle })
      }
    }
    this.#checkTemplates(applying, inspection)
    const passages = newPassages(inspection, this.#passages).filter(({ at }) =>
      this.findings.concerns(at(0, 1)),
    )
    await this.#each(async checks => {
      if (checks.passage) for (const passage of passages) await checks.passage(passage)
      await checks.scope?.(inspection)
    })
    await this.#checkUses(possible, inspection)
  }

  /** Checks the sections that applied in no scope, and lets the rules conclude. */
  async finish(): Promise<void> {
    for (const scope of new Set([...this.#dormant.values()].map(each => each.scope))) {
      const inspection = await this.#open(scope)
      const dormant = inspection.candidates.filter(
        ({ section }) => this.#dormant.get(section)?.scope === scope,
      )
      this.#checkTemplates(dormant, inspection)
      await this.#checkUses(dormant, inspection)
    }
    await this.#each(checks => checks.end?.())
  }

  async #open(scope: string): Promise<Inspection> {
    const problems: Diagnostic[] = []
    const rendered = await this.target.compile(scope, { standIns: true }, problems)
    this.findings.addProblems(problems)
    const { selection } = rendered
    return {
      rendered,
      cost: new Cost(rendered),
      view: selection?.view,
      candidates: selection ? candidatesOf(selection) : [],
      broken: this.options.broken || hasErrors(problems),
    }
  }

  #checkTemplates(candidates: readonly Candidate[], { rendered }: Inspection): void {
    const problems: Diagnostic[] = []
    for (const { section } of candidates) fill(section, fillingOf(rendered.selection!.draft, problems))
    const { incomplete } = this.target.folder ?? {}
    this.findings.addProblems(problems.filter(({ code }) => !incomplete || code !== 'unknown-variable'))
  }

  async #checkUses(candidates: readonly Candidate[], inspection: Inspection): Promise<void> {
    const planned = { ...inspection, view: inspection.view! }
    const using = candidates.filter(({ section }) => usesOf(section).length > 0)
    await this.#each(async ({ use: check }) => {
      if (!check) return
      for (const candidate of using) {
        for (const use of usesOf(candidate.section)) {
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
  const linter = new Linter(target, options)
  for (const scope of scopes) await linter.findings.guard(() => linter.checkScope(scope))
  await linter.findings.guard(() => linter.finish())
  return { diagnostics: linter.findings.all, scopes: scopes.length, standIns: [...linter.standIns] }
}

import { checkBody, reportStrangers } from '../evaluate/check.js'
import { variableLifetime } from '../evaluate/lifetime.js'
import { fillingFor } from '../evaluate/select.js'
import { solve, switchGoal } from '../evaluate/solve.js'
import { factsOf } from '../evaluate/view.js'
import { RULE_NAMES, type RuleName } from '../program/rule-names.js'
import type { Section } from '../program/section.js'
import type { Tool } from '../program/tool.js'
import { usesOf } from '../program/uses.js'
import { walkBody } from '../program/walk.js'
import { hasErrors, note, type Diagnostic } from '../syntax/diagnostic.js'
import type { Target } from '../workspace/target.js'
import { candidatesOf, type Candidate } from './candidates.js'
import { RULES } from './catalog.js'
import { Cost } from './cost.js'
import { Findings } from './findings.js'
import { newPassages } from './passages.js'
import type { Checks, Inspection, User } from './rule.js'

interface LintOptions {
  /** Default: every scope. */
  scope?: string
  /** Opening the target gave errors, so something may be missing from it. */
  broken: boolean
  /** Reports on these files alone, as reports show them, and reads the text of no other. */
  files?: ReadonlySet<string>
  /** Default: all that the settings leave on. With none, only compile errors are found. */
  rules?: readonly RuleName[]
}

export interface LintResult {
  /** Their frames may hold credentials, which the reporters mask. */
  diagnostics: Diagnostic[]
  scopes: number
  /** The variables for which an example or a placeholder stood in. */
  standIns: string[]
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
    const { scope, broken, files, rules = RULE_NAMES.filter(name => levels[name] !== 'off') } = options
    const exhaustive = scope === undefined && !broken && !files
    this.findings = new Findings(levels, files)
    this.#checks = rules.map(name =>
      RULES[name].checks({ target, exhaustive, report: finding => this.findings.report(name, finding) }),
    )
  }

  async checkScope(scope: string): Promise<void> {
    const inspection = await this.#open(scope)
    const { selection, standIns } = inspection.rendered
    for (const { name } of standIns) this.standIns.add(name)
    const isFixed = (name: string): boolean => variableLifetime(selection!.draft, name) === 'never'
    // As when one scope's `vars` turn a section on for that scope alone.
    const staysOff = (section: Section): boolean =>
      selection!.off.has(section) && solve(switchGoal(section, true), selection!, isFixed) === 'impossible'
    const possible: Candidate[] = []
    const applying: Candidate[] = []
    for (const candidate of inspection.candidates) {
      const { section, obstacle } = candidate
      if (!obstacle) possible.push(candidate)
      if (!obstacle && !staysOff(section)) {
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
    await this.#checkUses(possible, inspection, inspection.view?.tools)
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
    const rendered = await this.target.evaluate(scope, { standIns: true }, problems)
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
    const { selection } = rendered
    const tools = selection?.view.tools.flatMap(({ texts }) => texts) ?? []
    for (const body of [...candidates.map(({ section }) => section), ...tools]) {
      if (body.template.plain) continue
      const checked = checkBody(body, selection!.view.environment)
      note(problems, checked.problems)
      reportStrangers(checked, fillingFor(selection!, problems))
      // A value that cannot be read is a fault in any branch that uses it.
      walkBody(body, selection!.view.environment.partials, step => {
        if ('variable' in step)
          note(problems, [factsOf(selection!.view.environment, step.variable ?? '')?.fault ?? []].flat())
      })
    }
    const { incomplete, lacksTools } = this.target.folder ?? {}
    this.findings.addProblems(
      problems
        .filter(({ code }) => !incomplete || code !== 'unknown-variable')
        .filter(({ code }) => !lacksTools || code !== 'unknown-tool'),
    )
  }

  async #checkUses(
    candidates: readonly Candidate[],
    inspection: Inspection,
    tools: readonly Tool[] = [],
  ): Promise<void> {
    const { view, cost } = inspection
    if (!view) return
    const users: User[] = [
      ...tools.map(section => ({ section, missed: () => cost.missedByTools() })),
      ...candidates
        .toSorted((a, b) => a.order - b.order)
        .map(each => ({ section: each.section, missed: () => cost.missedBy(each) })),
    ]
    const uses = users.flatMap(user =>
      usesOf(user.section, view.environment.partials).map(use => [use, user] as const),
    )
    const planned = { ...inspection, view }
    await this.#each(async ({ use: check }) => {
      for (const [use, user] of check ? uses : []) {
        const pending = check!(use, user, planned)
        if (pending) await pending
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

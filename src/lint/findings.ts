import type { RuleLevel } from '../program/options.js'
import type { RuleName } from '../program/rule-names.js'
import { diagnosticsOf, error, warning, type Diagnostic } from '../syntax/diagnostic.js'
import { MOST_FAULTS } from '../syntax/limits.js'
import { positionOf, type Position, type Span } from '../syntax/source.js'
import { RULES } from './catalog.js'
import type { Finding } from './rule.js'

/** What a related place says when it is one more finding of the same cause. */
export const ALSO_HERE = 'Also here.'

/** One target's diagnostics, in which a fault that scopes share is listed once, as the first of them words it. */
export class Findings {
  readonly all: Diagnostic[] = []
  readonly #causes = new Map<string, Diagnostic>()
  readonly #places = new Set<string>()

  constructor(
    private readonly levels: Partial<Record<RuleName, RuleLevel>>,
    private readonly files?: ReadonlySet<string>,
  ) {}

  /** Whether a rule's finding at this place would be kept. */
  concerns(at: Span | undefined): boolean {
    return !this.files || (!!at && this.files.has(at.source.file))
  }

  /** One scope's compile errors. They may be several at one place, as when two budgets are exceeded. */
  addProblems(problems: readonly Diagnostic[]): void {
    const place = ({ code, file, line, column }: Diagnostic): string => [code, file, line, column].join('\0')
    for (const problem of problems.filter(each => !this.#places.has(place(each)))) {
      this.#places.add(place(problem))
      this.all.push(problem)
    }
  }

  async report(
    rule: RuleName,
    { at, section, message, unsure, related, fix, cause }: Finding,
  ): Promise<void> {
    const place = [rule, at?.source.file, at?.offset].join('\0')
    if (section?.lintIgnore.includes(rule) || this.#places.has(place) || !this.concerns(at)) return
    this.#places.add(place)
    const causeKey = cause && `${rule} ${cause}`
    if (this.#joins(causeKey, at && positionOf(at))) return
    const level = this.levels[rule] ?? (unsure ? 'warning' : RULES[rule].severity)
    const text = typeof message === 'string' ? message : await message()
    const diagnostic = (level === 'error' ? error : warning)(rule, text, at, { related, fix })
    this.all.push(diagnostic)
    if (causeKey) this.#causes.set(causeKey, diagnostic)
  }

  /** Whether a finding of this cause is listed already. It then gains the place. */
  #joins(cause: string | undefined, { file, line = 1, column = 1 }: Partial<Position> = {}): boolean {
    const first = this.#causes.get(cause!)
    if (first && file && (first.related?.length ?? 0) < MOST_FAULTS)
      first.related = [...(first.related ?? []), { file, line, column, message: ALSO_HERE }]
    return !!first
  }

  /** Runs one step. What it throws, such as a tokenizer that cannot be read, is noted so that the others still run. */
  async guard(step: () => Promise<void> | void): Promise<void> {
    try {
      await step()
    } catch (thrown) {
      this.addProblems(diagnosticsOf(thrown))
    }
  }
}

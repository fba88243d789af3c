// Finds where two versions of a scope differ in any branch, and what must hold for each difference to go out.
import type { Selection } from '../evaluate/select.js'
import { goalOf, switchGoal, toolGoal, type Goal } from '../evaluate/solve.js'
import { factsOf, type View } from '../evaluate/view.js'
import { partialNamed, type Body } from '../program/body.js'
import { definitionKey, nameSpan } from '../program/program.js'
import type { Section } from '../program/section.js'
import type { Tool } from '../program/tool.js'
import { formatSubject, guardOf, stepSpan, walkDefinition, type Guard, type Step } from '../program/walk.js'
import { sameJson } from '../providers/call.js'
import { toolLine } from '../providers/tool.js'
import { TOOL_LIST } from '../syntax/expression.js'
import type { Span } from '../syntax/source.js'
import { parseTemplate } from '../syntax/template.js'
import { textNode } from '../syntax/tree.js'

/** A tag or a text that one version has and the other lacks, or has under other conditions. */
export interface Edit {
  readonly goal: Goal
  /** That of the version in which the goal is to be met. */
  readonly selection: Selection
  readonly at: Span | undefined
  /** It stands under a loop's counter or the list of tools, which values that meet the goal may not turn on. */
  readonly isLoose: boolean
  /** A variable that it writes, and that the other version declares otherwise. */
  readonly redeclared?: string
}

type Owner = Section | Tool

/** A step that writes something: what it writes, and under which tests. */
interface Line {
  readonly step: Step
  readonly content: string
  readonly tests: string
}

function testsOf(guard: Guard | undefined): string {
  const terms = guard?.terms.map(({ term, ...subject }) => [
    term.tool ? term.name : formatSubject({ ...subject, variable: subject.variable ?? term.name }),
    subject.text,
    term.not,
    term.oneOf,
  ])
  return guard ? testsOf(guard.outer) + JSON.stringify([guard.any, guard.holds, guard.isLoop, terms]) : ''
}

/** What all the tests of a guard ask about. */
function subjectsOf(guard: Guard | undefined): Guard['terms'] {
  return guard ? [...subjectsOf(guard.outer), ...guard.terms] : []
}

/** Everything about a definition but its templates and conditions. */
function settingsOf(owner: Owner): string {
  if (owner.kind === 'tool') return toolLine(owner.schema)
  return [owner.order, owner.complete, owner.cacheable, owner.priority].join()
}

/** A test of one of the `revalued` variables is another test in each version, although it reads the same. */
function linesOf(
  owner: Owner | undefined,
  { view }: Selection,
  revalued: ReadonlySet<string>,
  side: number,
): Line[] {
  const lines: Line[] = []
  const add = (step: Step, content: string): void => {
    const differs =
      revalued.size > 0 && subjectsOf(step.guard).some(({ variable }) => revalued.has(variable!))
    lines.push({ step, content: differs ? `${side}\0${content}` : content, tests: testsOf(step.guard) })
  }
  if (!owner) return lines
  // Even an empty section hides its namesake, so the definition itself is the first line.
  const body = owner.kind === 'tool' ? { name: owner.name, template: parseTemplate('', false) } : owner
  add({ role: 'text', node: textNode('', 0), body, guard: guardOf(owner) }, settingsOf(owner))
  walkDefinition(owner, view.environment.partials, step => {
    if (step.role === 'text') add(step, step.node.text)
    else if (step.role === 'tool') add(step, step.node.name)
    else if (step.role === 'print' || step.role === 'loop') {
      const { variable = step.node.name } = step
      add(
        step,
        JSON.stringify([
          step.role,
          step.text,
          formatSubject({ ...step, variable }),
          view.defaults[variable],
          factsOf(view.environment, variable)?.declared,
        ]),
      )
    }
  })
  return lines
}

/** That nothing else takes the definition's place: no nearer namesake, and no other `complete` section. */
function standsGoal(owner: Owner, { view }: Selection): Goal {
  const stack =
    owner.kind === 'tool'
      ? view.tools.filter(({ name }) => name === owner.name)
      : view.stacks[owner.kind].find(each => each.includes(owner))!
  const nearer = stack
    .slice((stack as readonly Owner[]).indexOf(owner) + 1)
    .map(each => switchGoal(each, false))
  if (owner.kind === 'tool') return { all: [...nearer, toolGoal(owner.name, true)] }
  if (owner.kind === 'context') return view.suppressed ? { any: [] } : { all: nearer }
  const wholes = view.stacks.section.flatMap(other =>
    other === stack
      ? []
      : other.flatMap((each, index) =>
          each.complete
            ? {
                any: [
                  switchGoal(each, false),
                  ...other.slice(index + 1).map(shadow => switchGoal(shadow, true)),
                ],
              }
            : [],
        ),
  )
  return { all: [...nearer, ...wholes] }
}

/** The lines of each side that the other lacks. If all were only moved, those between the ends that stayed. */
function differing(sides: readonly Line[][]): Line[][] {
  const keys = sides.map(lines => lines.map(({ content, tests }) => `${tests}\0${content}`))
  const [a, b] = keys as [string[], string[]]
  let [head, tail] = [0, 0]
  while (head < Math.min(a.length, b.length) && a[head] === b[head]) head++
  while (head + tail < Math.min(a.length, b.length) && a.at(-1 - tail) === b.at(-1 - tail)) tail++
  const middles = keys.map(list => new Set(list.slice(head, list.length - tail)))
  const between = sides.map(lines => lines.slice(head, lines.length - tail))
  const lacking = between.map((lines, side) =>
    lines.filter((_, index) => !middles[1 - side]!.has(keys[side]![head + index]!)),
  )
  return lacking.some(lines => lines.length > 0) ? lacking : between
}

function ownersOf({ view }: Selection): Map<string, Owner> {
  const all = [...view.tools, ...view.stacks.section.flat(), ...view.stacks.context.flat()]
  return new Map(all.map(each => [`${each.scope} ${definitionKey(each)}`, each]))
}

function isSameTemplate({ template: a }: Body, other: Body | undefined): boolean {
  return a.text === other?.template.text && a.plain === other.template.plain
}

/** Spares a walk of a definition that has no condition, and is written alike in both versions. */
function isPlainlySame(a: Owner | undefined, b: Owner | undefined, tagsMeanTheSame: boolean): boolean {
  if (!a || !b || a.switches.length + b.switches.length > 0) return false
  if (a !== b && settingsOf(a) !== settingsOf(b)) return false
  if (a.kind === 'tool') return a.texts.length + (b as Tool).texts.length === 0
  return isSameTemplate(a, b as Section) && (a.template.plain || tagsMeanTheSame)
}

export function editsBetween(before: Selection, after: Selection): Edit[] {
  const selections = [after, before]
  const owners = selections.map(ownersOf)
  const changedIn = (of: (view: View, name: string) => unknown): Set<string> =>
    new Set(
      [...after.view.variables.keys(), ...before.view.variables.keys()].filter(
        name => !sameJson(of(before.view, name), of(after.view, name)),
      ),
    )
  const revalued = changedIn((view, name) => view.defaults[name])
  const redeclared = changedIn((view, name) => view.declarations.get(name))
  const tagsMeanTheSame =
    revalued.size + redeclared.size === 0 &&
    selections.every(({ view }, side) =>
      Object.entries(view.environment.partials).every(([name, partial]) =>
        isSameTemplate(partial, partialNamed(selections[1 - side]!.view.environment.partials, name)),
      ),
    )
  const edits: Edit[] = []
  for (const key of new Set(owners.flatMap(each => [...each.keys()]))) {
    const pair = owners.map(each => each.get(key))
    if (isPlainlySame(pair[0], pair[1], tagsMeanTheSame)) continue
    const changed = differing(pair.map((owner, side) => linesOf(owner, selections[side]!, revalued, side)))
    changed.forEach((lines, side) => {
      const selection = selections[side]!
      const twins = new Map(changed[1 - side]!.map(line => [line.content, line]))
      const stands = lines.length > 0 ? standsGoal(pair[side]!, selection) : { all: [] }
      const seen = new Set<string>()
      for (const { step, content, tests } of lines) {
        // The same text under other tests differs only where one version writes it and the other does not.
        const twin = twins.get(content)
        const moved = twin && twin.tests !== tests ? twin : undefined
        const variable = 'variable' in step && redeclared.has(step.variable!) ? step.variable : undefined
        const id = tests + moved?.tests + variable
        if (seen.has(id)) continue
        seen.add(id)
        const goal = {
          all: [stands, goalOf(step.guard), ...(moved ? [goalOf(moved.step.guard, false)] : [])],
        }
        const isLoose =
          !moved &&
          subjectsOf(step.guard).some(
            ({ variable, term, text }) =>
              variable === TOOL_LIST || (!variable && !term.tool && text === undefined),
          )
        edits.push({
          goal,
          selection,
          at: stepSpan(step) ?? nameSpan(pair[side]!),
          isLoose,
          redeclared: variable,
        })
      }
    })
  }
  return edits
}

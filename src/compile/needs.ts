import { filterOf } from '../evaluate/tool-set.js'
import { factsOf, viewOf, type View } from '../evaluate/view.js'
import type { Program } from '../program/program.js'
import type { Section } from '../program/section.js'
import type { Tool } from '../program/tool.js'
import { walkDefinition } from '../program/walk.js'

/** The variables that a caller must give: `render` leaves out the context and the tools' descriptions. */
export interface Needs {
  readonly render: ReadonlySet<string>
  readonly assemble: ReadonlySet<string>
}

/** The definitions of each name from the nearest back to the first that is always on, and whether each is the nearest. */
function reachable<T extends Section | Tool>(stacks: readonly (readonly T[])[]): [T, isNearest: boolean][] {
  return stacks.flatMap(stack => {
    const first = stack.findLastIndex(({ switches }) => switches.length === 0)
    return stack.slice(Math.max(first, 0)).map((each): [T, boolean] => [each, each === stack.at(-1)])
  })
}

function toolStacks(view: View): Tool[][] {
  const whyHidden = filterOf(view)
  const stacks = new Map<string, Tool[]>()
  for (const tool of view.tools)
    if (!whyHidden(tool.name) && !stacks.get(tool.name)?.push(tool)) stacks.set(tool.name, [tool])
  return [...stacks.values()]
}

/** Of the variables without a value in a scope: those whose declared type requires one, and those that every path needs. */
export function needsOf(program: Program, scope: string): Needs {
  const view = viewOf(program, scope)
  const { environment, stacks, defaults, declarations } = view
  const needs = { render: new Set<string>(), assemble: new Set<string>() }
  const visit = (definition: Section | Tool, isCertain: boolean): void =>
    walkDefinition(definition, environment.partials, (step, key) => {
      const name = 'variable' in step ? step.variable : undefined
      const facts = name === undefined ? undefined : factsOf(environment, name)
      if (!facts || defaults[name!] !== undefined) return
      const isAlways = isCertain && !step.guard && (step.role === 'print' || facts.required)
      if (!isAlways && !(facts.required && declarations.has(name!))) return
      needs.assemble.add(name!)
      if (key || definition.kind === 'section') needs.render.add(name!)
    })

  const sections = reachable(stacks.section)
  const complete = sections.filter(([section]) => section.complete)
  const isReplaced = complete.some(([{ switches }, isNearest]) => isNearest && switches.length === 0)
  for (const [section, isNearest] of isReplaced ? complete : sections)
    visit(section, isNearest && (section.complete || complete.length === 0))
  const others = [...(view.suppressed ? [] : stacks.context), ...toolStacks(view)]
  for (const [each, isNearest] of reachable<Section | Tool>(others)) visit(each, isNearest)
  return needs
}

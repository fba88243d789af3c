import { duplicateName } from '../program/program.js'
import { checkToolMentions } from '../program/tool-mentions.js'
import { TOOL_ORDER_REST, type Tool } from '../program/tool.js'
import { copyTool, type ToolSchema } from '../providers/tool.js'
import { byCodeUnit, fail, type Diagnostic } from '../syntax/diagnostic.js'
import { ownField } from './conform.js'
import { fill, isOn } from './fill.js'
import type { Filling } from './filling.js'
import type { View } from './view.js'

/** Tools' conditions may test other tools, so they are decided again until nothing changes, at most this often. */
const MOST_ROUNDS = 32

/** Tools that come at run time, and the names of others that exist although they are not on offer now. */
export interface Offer {
  readonly tools: readonly Tool[]
  readonly knownNames: readonly string[]
}

export interface ToolChoice {
  /** In the order that they are sent. */
  readonly visible: readonly Tool[]
  readonly names: readonly string[]
  readonly known: readonly string[]
  readonly hidden: readonly { tool: Tool; reason: string }[]
  readonly problems: readonly Diagnostic[]
}

/** Why the settings of a scope's chain hide a tool, if they do. */
export function filterOf({ chain }: View): (name: string) => string | undefined {
  const lists = chain.map(
    ({ name, options }) =>
      [name, options.onlyTools && new Set(options.onlyTools), new Set(options.hideTools)] as const,
  )
  return name => {
    const [scope, , hide] = lists.find(([, only, hide]) => hide.has(name) || (only && !only.has(name))) ?? []
    return scope && `${hide!.has(name) ? 'in hideTools' : 'not in onlyTools'} of scope ${scope}`
  }
}

/** Applies conditions, shadowing and the settings' lists to tools that come farthest scope first. */
function sift(
  view: View,
  tools: readonly Tool[],
  on: (tool: Tool) => boolean,
  problems: Diagnostic[],
): Pick<ToolChoice, 'visible' | 'hidden'> {
  const byName = new Map<string, Tool>()
  const hidden: { tool: Tool; reason: string }[] = []
  for (const tool of tools) {
    const earlier = byName.get(tool.name)
    if (!on(tool)) hidden.push({ tool, reason: 'its condition does not hold' })
    else {
      if (earlier?.scope === tool.scope) problems.push(duplicateName(tool, earlier))
      else if (earlier) hidden.push({ tool: earlier, reason: `shadowed in scope ${tool.scope}` })
      byName.set(tool.name, tool)
    }
  }
  const whyHidden = filterOf(view)
  const visible = [...byName.values()].filter(tool => {
    const reason = whyHidden(tool.name)
    return !reason || !hidden.push({ tool, reason })
  })
  const ranks = new Map(view.program.settings.toolOrder?.map((name, index) => [name, index]))
  const rank = ({ name }: Tool): number => ranks.get(name) ?? ranks.get(TOOL_ORDER_REST) ?? 0
  return { visible: visible.sort((a, b) => rank(a) - rank(b) || byCodeUnit(a.name, b.name)), hidden }
}

/** A scope's tools. `filling` decides their conditions. */
export function chooseTools(view: View, offer: Offer | undefined, filling: Filling): ToolChoice {
  const { program, chain } = view
  const all = [...view.tools, ...(offer?.tools ?? [])]
  const tools = chain.flatMap(({ name }) => all.filter(({ scope }) => scope === name))
  const knownSet = new Set([
    ...program.knownTools,
    ...(offer?.knownNames ?? []),
    ...all.map(({ name }) => name),
  ])
  const known = [...knownSet]
  const mentions = checkToolMentions(program, chain, knownSet)
  const isSettled = !tools.some(({ switches }) =>
    switches.some(({ test }) => test.terms.some(term => term.tool)),
  )
  let names = tools.map(({ name }) => name)
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const problems = [...mentions]
    const assumed = { ...filling, tools: names, knownTools: known, problems }
    const { visible, hidden } = sift(view, tools, tool => isOn(tool, assumed), problems)
    names = visible.map(({ name }) => name)
    if (isSettled || names.join('\n') === assumed.tools.join('\n'))
      return { visible, names, known, hidden, problems }
  }
  return fail(
    'invalid-condition',
    'The conditions of some tools depend on each other, and never settle. Make one of them test a variable.',
  )
}

/** A tool as it is sent, with its descriptions filled in. It is the program's own object if it has none to fill. */
export function renderTool({ schema, texts }: Tool, filling: Filling): ToolSchema {
  if (texts.length === 0) return schema
  const copy = copyTool(schema)
  for (const body of texts) {
    const holder = body.path
      .slice(0, -1)
      .reduce((inner: unknown, step) => ownField(inner, String(step)), copy)
    ;(holder as { description: string }).description = fill(body, filling)
  }
  return copy
}

import { duplicateName } from '../program/program.js'
import { checkToolMentions } from '../program/tool-mentions.js'
import { TOOL_ORDER_REST, type Tool } from '../program/tool.js'
import { byCodeUnit, type Diagnostic } from '../syntax/diagnostic.js'
import type { View } from './view.js'

/** Tools that come at run time, and the names of others that exist although they are not on offer now. */
export interface Offer {
  readonly tools: readonly Tool[]
  readonly knownNames: readonly string[]
}

export interface ToolChoice {
  /** In the order that they are sent. */
  readonly visible: readonly Tool[]
  readonly names: readonly string[]
  readonly hidden: readonly { tool: Tool; reason: string }[]
  readonly problems: readonly Diagnostic[]
}

/** Shadows, filters and sorts a scope's tools. */
export function chooseTools({ program, chain, tools }: View, offer?: Offer): ToolChoice {
  const offered = offer?.tools ?? []
  const known = new Set([
    ...program.knownTools,
    ...(offer?.knownNames ?? []),
    ...offered.map(({ name }) => name),
  ])
  const problems = checkToolMentions(program, chain, known)
  const byName = new Map<string, Tool>()
  const hidden: { tool: Tool; reason: string }[] = []
  for (const tool of chain.flatMap(({ name }) =>
    [...tools, ...offered].filter(({ scope }) => scope === name),
  )) {
    const earlier = byName.get(tool.name)
    if (earlier?.scope === tool.scope) problems.push(duplicateName(tool, earlier))
    else if (earlier) hidden.push({ tool: earlier, reason: `shadowed in scope ${tool.scope}` })
    byName.set(tool.name, tool)
  }
  for (const { name: scope, options } of chain) {
    const only = options.onlyTools && new Set(options.onlyTools)
    const hide = new Set(options.hideTools)
    for (const [name, tool] of byName) {
      if (!hide.has(name) && (!only || only.has(name))) continue
      hidden.push({
        tool,
        reason: `${hide.has(name) ? 'in hideTools' : 'not in onlyTools'} of scope ${scope}`,
      })
      byName.delete(name)
    }
  }
  const ranks = new Map(program.settings.toolOrder?.map((name, index) => [name, index]))
  const rank = ({ name }: Tool): number => ranks.get(name) ?? ranks.get(TOOL_ORDER_REST) ?? 0
  const visible = [...byName.values()].sort((a, b) => rank(a) - rank(b) || byCodeUnit(a.name, b.name))
  return { visible, names: visible.map(({ name }) => name), hidden, problems }
}

import { displayPath } from '../host/reader.js'
import { positionOf } from '../syntax/source.js'
import { loadCounter } from '../tokens/load.js'
import { AGENTS } from './agents.js'
import { cutOf } from './caps.js'
import { withoutComments } from './file.js'
import type { Instructions, Load } from './project.js'

export interface FileCost extends Pick<Load, 'when' | 'why' | 'importedBy'> {
  file: string
  /** The file that a link leads to. */
  linksTo?: string
  /** Only a skill's name and description. */
  summary?: boolean
  /** The line from which the agent reads nothing. */
  cutAt?: number
  tokens: number
}

export interface AgentCost {
  agent: string
  tokenizer: string
  /** On every request. */
  tokens: number
  files: FileCost[]
}

/** A load's texts: one, or a skill's summary and then the rest. */
function partsOf(load: Load): (Omit<FileCost, 'tokens'> & { text: string })[] {
  const { agent, file, role, when, why, importedBy } = load
  const { source, fields, end } = file
  const shown = displayPath(load.path)
  const part = {
    file: shown,
    linksTo: shown === source.file ? undefined : source.file,
    when,
    why,
    importedBy,
  }
  if (when === 'never') return [{ ...part, text: '' }]
  const cut = cutOf(source, load)
  const text = source.text.slice(role && !agent.sendsFrontmatter ? end : 0, cut)
  if (role !== 'skill') {
    const cutAt = cut === undefined ? undefined : positionOf({ source, offset: cut }).line
    return [{ ...part, cutAt, text: agent.stripsComments ? withoutComments(text) : text }]
  }
  const summary = ['name', 'description'].map(key => fields.get(key)?.text ?? '').join('\n')
  const rest = { ...part, when: 'sometimes' as const, why: 'on request', text }
  return when === 'always' ? [{ ...part, summary: true, text: summary }, rest] : [rest]
}

/** What each agent that has any file loads. `named` is the tokenizer for all, in place of each agent's nearest. */
export async function costsOf({ loads }: Instructions, named?: string): Promise<AgentCost[]> {
  const costs: AgentCost[] = []
  for (const agent of AGENTS) {
    const parts = loads.filter(load => load.agent === agent).flatMap(partsOf)
    if (parts.length === 0) continue
    const counter = await loadCounter(named ?? agent.tokenizer)
    const files = parts.map(({ text, ...part }) => ({ ...part, tokens: counter.count([text]) }))
    const tokens = files.reduce((sum, file) => sum + (file.when === 'always' ? file.tokens : 0), 0)
    costs.push({ agent: agent.name, tokenizer: counter.name, tokens, files })
  }
  return costs
}

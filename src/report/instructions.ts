import { AGENTS_AS_OF } from '../instructions/agents.js'
import type { AgentCost, FileCost } from '../instructions/costs.js'
import { formatNumber, plural } from '../syntax/numbers.js'
import { pad, visible, wrap, type Style } from './terminal.js'

/** Of the files that are not loaded on every request. JSON has them all. */
const MOST_ROWS = 8

const sum = (files: readonly FileCost[]): number => files.reduce((total, { tokens }) => total + tokens, 0)

function agentLines({ agent, tokens, files }: AgentCost, { colors }: Style): string[] {
  const row = (count: number | undefined, text: string, notes = ''): string =>
    `${pad(count === undefined ? '' : formatNumber(count), 9, 'left')}  ${text}  ${notes && colors.dim(notes)}`
  const fileRow = ({ file, linksTo, importedBy, why, cutAt, when, tokens }: FileCost): string => {
    const notes = [
      linksTo && `links to ${linksTo}`,
      importedBy && `imported by ${importedBy}`,
      why,
      cutAt && `cut at line ${cutAt}`,
    ]
    return row(
      when === 'never' ? undefined : tokens,
      visible(file),
      visible(notes.filter(Boolean).join(', ')),
    )
  }
  const group = (title: string, when: FileCost['when']): string[] => {
    const all = files.filter(each => each.when === when).sort((a, b) => b.tokens - a.tokens)
    const rest = all.slice(MOST_ROWS)
    const more = row(when === 'never' ? undefined : sum(rest), plural(rest.length, 'more file'))
    return all.length > 0
      ? [`  ${title}`, ...all.slice(0, MOST_ROWS).map(fileRow), ...(rest[0] ? [more] : [])]
      : []
  }
  const skills = files.filter(({ summary }) => summary)
  return [
    `${colors.bold(agent)}: ${tokens > 0 ? `~${plural(tokens, 'token')}` : 'nothing'} on every request`,
    ...files.filter(({ when, summary }) => when === 'always' && !summary).map(fileRow),
    ...(skills[0] ? [row(sum(skills), plural(skills.length, 'skill'), 'name and description')] : []),
    ...group('Sometimes', 'sometimes'),
    ...group('Not loaded', 'never'),
    '',
  ]
}

export function prettyInstructions(costs: readonly AgentCost[], style: Style): string[] {
  const tokenizers = [...new Set(costs.map(({ tokenizer }) => visible(tokenizer)))].join(' and ')
  const closing =
    `Tokens are estimates (${tokenizers}), without the agent's own wrapping and your home folder's files. ` +
    `The rules are each agent's defaults as of ${AGENTS_AS_OF}.`
  return costs[0]
    ? [...costs.flatMap(cost => agentLines(cost, style)), ...wrap(closing, style.width)]
    : ['No agent loads an instruction file here.']
}

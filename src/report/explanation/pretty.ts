import { GLOBAL } from '../../program/scope.js'
import { formatPercent, plural } from '../../syntax/numbers.js'
import { assumptions, nameList, tokenizerName } from '../assumptions.js'
import { describeSolution } from '../comparison/report.js'
import { breakPoint, describePlace, scopeList } from '../comparison/wording.js'
import { groupBy } from '../group.js'
import { pad, visible, wrap, type Style } from '../terminal.js'
import { describeReuse } from '../verdict.js'
import { savingAssumptions, type Explanation } from './report.js'
import { tokenTable } from './table.js'

function describeDollars({ saving: { dollars }, rules: { inputPrice, pricesAsOf } }: Explanation): string {
  if (!dollars) return ''
  const amount = (value: number): string => `$${value >= 1 ? value.toFixed(2) : +value.toPrecision(2)}`
  const source = pricesAsOf ? `, the list price of ${pricesAsOf}` : ''
  return ` (${amount(dollars.cached)} instead of ${amount(dollars.uncached)}, at $${inputPrice} a million tokens${source})`
}

function savingSentences(explanation: Explanation): string {
  const { saving, rules, rendered, total, lifetimes } = explanation
  const { reusable, verdict, fraction } = saving
  const tokens = { shared: total - (lifetimes?.turn ?? 0) }
  const reuse = describeReuse({ reuse: saving, after: rendered, tokens }, rules)
  if (verdict === 'miss') {
    const why =
      saving.why === 'below-minimum'
        ? `the stable prefix is under ${rules.provider}'s minimum of ${plural(rules.minTokens ?? 0, 'token')}`
        : saving.why === 'no-cache'
          ? 'this model has no cache'
          : 'no marker follows a stable prefix'
    return `Nothing is cached from turn to turn: ${why}.`
  }
  if (reusable === 0) return `From turn to turn, ${reuse}.`
  const sentence = `${reuse} ${rendered.request ? 'on the next turn, if that only appends' : 'from turn to turn'}.`
  if (fraction === undefined)
    return `${sentence} For an estimated saving, set cache.readPrice and cache.writePrice.`
  const share = `${verdict === 'hit' ? '' : 'at most '}${Math.round(fraction * 100)}% of this prompt's input cost`
  return `${sentence} Estimated saving: ${share}${describeDollars(explanation)}. ${savingAssumptions(explanation)}`
}

/** Sentences under a title, each with a hanging indent. Nothing when there are none. */
function titledList(title: string, sentences: readonly string[], { colors, width }: Style): string[] {
  const lines = sentences.flatMap(sentence =>
    wrap(visible(sentence), width - 2, '  ').map((text, index) => (index > 0 ? `  ${text}` : text)),
  )
  return lines.length > 0 ? ['', colors.bold(title), ...lines] : []
}

function switchLines({ switches, rules }: Explanation, style: Style): string[] {
  const idle = switches.filter(({ worst }) => !worst).map(({ name }) => name)
  const sentences = switches.flatMap(({ worst }) => {
    if (!worst) return []
    const { change, tokens, reuse } = worst
    const lost = `${plural(reuse.earlier - reuse.reusable, 'token')} and the whole history are read afresh`
    return `${describeSolution(worst)}: breaks at ${breakPoint({ tokens: { ...tokens, after: tokens.before } }, { rules })} (${describePlace(change!)}); ${lost}`
  })
  if (idle.length > 0) sentences.push(`No break while the other values stay: ${nameList(idle, name => name)}`)
  return titledList('Switching a variant in mid-conversation', sentences, style)
}

function omissionLines({ omissions }: Explanation, style: Style): string[] {
  const groups = groupBy(omissions, ({ file, state, reason }) => [file, state, reason].join('\0'))
  const sentences = groups.map(group => {
    const { file, state, reason } = group[0]!
    if (state === 'hidden') return `${file}: ${group.map(({ name }) => name).join(', ')} hidden, ${reason}`
    if (state === 'other-scope') return `${file}: ${reason}`
    return `${file}: ${state}${state === 'shadowed' ? '' : ','} ${reason}`
  })
  return titledList('Not in this prompt', sentences, style)
}

export function prettyExplanation(explanation: Explanation, style: Style): string[] {
  const { path, rendered, rules, total, lifetimes, shared } = explanation
  const { colors, width } = style
  const facts: [label: string, text: string][] = []
  if (lifetimes) {
    const amount = (tokens: number): string =>
      `${plural(tokens, 'token')} (${tokens ? formatPercent(tokens, total) : '0%'})`
    facts.push(['Stable', amount(lifetimes.never + lifetimes.variant)])
    facts.push([
      'Changing',
      `${amount(lifetimes.conversation)} each conversation, ${amount(lifetimes.turn)} each turn`,
    ])
  }
  if (explanation.layers.length > 1) facts.push(['Layers', visible(explanation.layers.join(', then '))])
  groupBy(
    shared.toSorted((a, b) => b.tokens - a.tokens),
    ({ tokens }) => String(tokens),
  ).forEach((group, index) => {
    const { tokens } = group[0]!
    const names = scopeList(group.map(({ scope }) => scope))
    facts.push([
      index === 0 ? 'Shared' : '',
      `${tokens ? `the first ${plural(tokens, 'token')}` : 'nothing'} with ${names}`,
    ])
  })
  facts.push(['Cache', savingSentences(explanation)])

  const scope = shared.length > 0 || rendered.scope !== GLOBAL ? `, scope ${rendered.scope}` : ''
  const size = `${rules.tokenizerExact ? '' : 'about '}${plural(total, 'token')}`
  return [
    ...wrap(
      visible(`${path}${scope}: ${size} (${tokenizerName(rules)}), for ${rules.model ?? rules.provider}`),
      width,
    ).map(colors.bold),
    '',
    ...tokenTable(explanation, style),
    '',
    ...facts.flatMap(([label, text]) =>
      wrap(text, width - 10).map((line, index) => colors.bold(pad(index ? '' : label, 10)) + line),
    ),
    ...assumptions(rules, [rendered], visible).flatMap(note => wrap(note, width).map(colors.dim)),
    ...switchLines(explanation, style),
    ...omissionLines(explanation, style),
  ]
}

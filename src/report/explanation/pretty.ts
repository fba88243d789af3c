import type { Breakdown, Row } from '../../cache/breakdown.js'
import type { SwitchCost } from '../../cache/variants.js'
import type { Omission } from '../../evaluate/omissions.js'
import type { Rendered } from '../../evaluate/rendered.js'
import type { PartName } from '../../evaluate/segment.js'
import type { CacheRules } from '../../providers/types.js'
import { unlessEmpty } from '../../providers/write.js'
import { formatNumber, formatPercent, plural } from '../../syntax/numbers.js'
import { positionOf } from '../../syntax/source.js'
import { assumptions, nameList, tokenizerName } from '../assumptions.js'
import { describePlace, describeSolution, groupBy } from '../comparison/report.js'
import { breakPoint, scopeList } from '../comparison/pretty.js'
import { bar, clip, pad, visible, widthOf, wrap, type Style } from '../terminal.js'
import { describeReuse, reuseJson } from '../verdict.js'

export interface Explanation extends Breakdown {
  /** The target, as reports show it. */
  path: string
  rendered: Rendered
  rules: CacheRules
  /** The leading tokens that each other scope has in common with this one. */
  shared: { scope: string; tokens: number }[]
  omissions: Omission[]
  /** The folders that the target is made of, the base first. */
  layers: readonly string[]
  switches: SwitchCost[]
}

const BAR_WIDTH = 10

function savingAssumptions({ saving, rules, rendered }: Explanation): string {
  const read = rules.readPrice === undefined ? '' : ` and reads at ${rules.readPrice}×`
  const write =
    rules.writePrice === undefined ? '' : `, writes at ${rules.writePrice}×${read} the input price`
  const rest = rendered.request ? 'what later turns add' : 'the history'
  return `It assumes ${saving.requests} requests from a cold cache that does not expire${write}, and leaves ${rest} out.`
}

function describeDollars({ saving: { dollars }, rules: { inputPrice, pricesAsOf } }: Explanation): string {
  if (!dollars) return ''
  const amount = (value: number): string => `$${value >= 1 ? value.toFixed(2) : +value.toPrecision(2)}`
  const source = pricesAsOf ? `, the list price of ${pricesAsOf}` : ''
  return ` (${amount(dollars.cached)} instead of ${amount(dollars.uncached)}, at $${inputPrice} a million tokens${source})`
}

function savingSentences(explanation: Explanation): string {
  const { saving, rules, rendered } = explanation
  const { reusable, verdict, fraction } = saving
  const reuse = describeReuse({ reuse: saving, after: rendered }, rules)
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

/** The folder that a row comes from, where there are several. */
function layerOf({ at }: Row, layers: readonly string[]): string | undefined {
  const holds = (layer: string): boolean =>
    layer === '.' ? !at!.source.file.startsWith('../') : at!.source.file.startsWith(`${layer}/`)
  return at && layers.length > 1 ? layers.toSorted((a, b) => b.length - a.length).find(holds) : undefined
}

function switchLines({ switches, rules }: Explanation, { colors, width }: Style): string[] {
  const idle = switches.filter(({ worst }) => !worst).map(({ name }) => name)
  const sentences = switches.flatMap(({ worst }) => {
    if (!worst) return []
    const { change, tokens, reuse } = worst
    const lost = `${plural(reuse.earlier - reuse.reusable, 'token')} and the whole history are read afresh`
    return `${describeSolution(worst)}: breaks at ${breakPoint({ tokens: { ...tokens, after: tokens.before } }, { rules })} (${describePlace(change!)}); ${lost}`
  })
  if (idle.length > 0) sentences.push(`No break while the other values stay: ${nameList(idle, name => name)}`)
  const lines = sentences.flatMap(sentence =>
    wrap(visible(sentence), width - 2, '  ').map((text, index) => (index > 0 ? `  ${text}` : text)),
  )
  return lines.length > 0 ? ['', colors.bold('Switching a variant in mid-conversation'), ...lines] : []
}

function table({ rows, total, path, layers }: Explanation, { colors, width }: Style): string[] {
  const inTarget = (file: string): string =>
    layers.length < 2 && file.startsWith(`${path}/`) ? file.slice(path.length + 1) : file
  const sourceOf = ({ at }: Row): string => {
    if (!at) return ''
    const { file, line } = positionOf(at)
    return file === path ? `line ${line}` : visible(inTarget(file))
  }
  const top = rows.reduce((least, { level }) => Math.min(least, level ?? least), 6)
  const nameOf = ({ name, level }: Row): string =>
    '  '.repeat(1 + (level ?? top) - top) + visible(name.slice(0, 200))
  const cells = rows.map(row => ({
    row,
    name: nameOf(row),
    source: sourceOf(row),
    changes: row.changes ?? '',
  }))
  const widest = (key: 'name' | 'source' | 'changes', least: number): number =>
    cells.reduce((most, cell) => Math.max(most, widthOf(cell[key])), least)
  const tokensWidth = Math.max(6, formatNumber(total).length)
  const changesWidth = rows.some(row => row.changes) ? widest('changes', 7) : 0
  const room = Math.max(24, Math.min(width, 160) - tokensWidth - BAR_WIDTH - changesWidth - 10)
  const nameWidth = Math.min(widest('name', 8), Math.max(Math.ceil(room / 2), room - widest('source', 6)))
  const line = (
    name: string,
    tokens: string,
    share: string,
    drawn: string,
    changes: string,
    source: string,
  ): string =>
    [
      pad(name, nameWidth),
      pad(tokens, tokensWidth, 'left'),
      `${pad(share, 5, 'left')} ${drawn}`,
      pad(changes, changesWidth),
      source,
    ].join(' ')

  const largest = rows.reduce((most, { tokens }) => Math.max(most, tokens), 1)
  const tints = { never: colors.green, variant: colors.cyan, conversation: colors.yellow, turn: colors.red }
  const blank = ' '.repeat(BAR_WIDTH)
  const lines = [colors.dim(line('', 'tokens', 'share', blank, changesWidth ? 'changes' : '', 'source'))]
  for (const group of groupBy(cells, ({ row }) => row.part)) {
    const sum = group.reduce((tokens, { row }) => tokens + row.tokens, 0)
    lines.push(
      colors.bold(
        line(group[0]!.row.part, formatNumber(sum), formatPercent(sum, total), '', '', '').trimEnd(),
      ),
    )
    for (const { row, name, source, changes } of group) {
      const drawn = (row.changes ? tints[row.changes] : colors.cyan)(
        bar(row.tokens / largest, BAR_WIDTH, ' '),
      )
      const where = colors.dim(clip(source, room - nameWidth, 'end'))
      lines.push(
        line(
          clip(name, nameWidth),
          formatNumber(row.tokens),
          formatPercent(row.tokens, total),
          drawn,
          changes,
          where,
        ),
      )
      if (!row.marker) continue
      const { ttl, covers, belowMinimum } = row.marker
      const words = `cache marker${ttl ? ` (${visible(ttl)})` : ''} after ${plural(covers, 'token')}`
      lines.push(colors.magenta(`  ── ${words}${belowMinimum ? ', too few to be cached' : ''} ──`))
    }
  }
  return lines
}

function omissionLines({ omissions }: Explanation, { colors, width }: Style): string[] {
  const lines = groupBy(omissions, ({ file, state, reason }) => [file, state, reason].join('\0')).flatMap(
    group => {
      const { file, state, reason } = group[0]!
      const what =
        state === 'hidden'
          ? `${group.map(({ name }) => name).join(', ')} hidden, `
          : state === 'other-scope'
            ? ''
            : `${state}${state === 'shadowed' ? ' ' : ', '}`
      return wrap(visible(`${file}: ${what}${reason}`), width - 2, '  ').map((text, index) =>
        index > 0 ? `  ${text}` : text,
      )
    },
  )
  return lines.length > 0 ? ['', colors.bold('Not in this prompt'), ...lines] : []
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

  const scope = shared.length > 0 || rendered.scope !== 'global' ? `, scope ${rendered.scope}` : ''
  const size = `${rules.tokenizerExact ? '' : 'about '}${plural(total, 'token')}`
  return [
    ...wrap(
      visible(`${path}${scope}: ${size} (${tokenizerName(rules)}), for ${rules.model ?? rules.provider}`),
      width,
    ).map(colors.bold),
    '',
    ...table(explanation, style),
    '',
    ...facts.flatMap(([label, text]) =>
      wrap(text, width - 10).map((line, index) => colors.bold(pad(index ? '' : label, 10)) + line),
    ),
    ...assumptions(rules, [rendered], visible).flatMap(note => wrap(note, width).map(colors.dim)),
    ...switchLines(explanation, style),
    ...omissionLines(explanation, style),
  ]
}

export function explanationJson(explanation: Explanation): object {
  const { rendered, rules, rows, total, lifetimes, saving, shared, omissions } = explanation
  const list = (part: PartName): object[] =>
    rows
      .filter(row => row.part === part)
      .map(row => {
        const { name, level, tokens, bytes, at, changes = null, marker = null } = row
        const { file = null, line = null } = at ? positionOf(at) : {}
        return {
          name,
          level,
          tokens,
          share: tokens / (total || 1),
          bytes,
          file,
          line,
          layer: layerOf(row, explanation.layers),
          changes,
          marker,
        }
      })
  const { provider, model, modelKnown, asOf, minTokens, readPrice, writePrice } = rules
  const { fraction, requests, dollars } = saving
  return {
    scope: rendered.scope,
    tokens: {
      tokenizer: tokenizerName(rules),
      exact: rules.tokenizerExact,
      total,
      stable: lifetimes ? lifetimes.never + lifetimes.variant : null,
      changing: lifetimes ? lifetimes.conversation + lifetimes.turn : null,
      conversation: lifetimes?.conversation ?? null,
      turn: lifetimes?.turn ?? null,
    },
    tools: list('tools'),
    sections: list('system'),
    contexts: list('context'),
    messages: rendered.request && list('messages'),
    cache: { provider, model, modelKnown, asOf, minTokens, ...reuseJson(saving) },
    saving:
      fraction === undefined || (saving.reusable === 0 && readPrice === undefined)
        ? null
        : {
            estimate: true,
            fraction,
            requests,
            readPrice,
            writePrice,
            dollars: dollars && { ...dollars, inputPrice: rules.inputPrice, asOf: rules.pricesAsOf },
            assumptions: savingAssumptions(explanation),
          },
    variants: unlessEmpty(
      explanation.switches.map(({ name, worst }) => ({
        name,
        ...(worst && {
          values: worst.values,
          ...(worst.change!.at && positionOf(worst.change!.at)),
          token: worst.tokens.shared,
        }),
        lost: worst ? worst.reuse.earlier - worst.reuse.reusable : 0,
        cache: worst && reuseJson(worst.reuse),
      })),
    ),
    shared,
    omitted: omissions,
    standIns: rendered.standIns,
  }
}

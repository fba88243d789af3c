import type { Row } from '../../cache/breakdown.js'
import { formatNumber, formatPercent, plural } from '../../syntax/numbers.js'
import { positionOf } from '../../syntax/source.js'
import { groupBy } from '../group.js'
import { bar, clip, pad, visible, widthOf, type Style } from '../terminal.js'
import type { Explanation } from './report.js'

const BAR_WIDTH = 10

/** A row for each section, tool and message, under the sum of its part. */
export function tokenTable({ rows, total, path, layers }: Explanation, { colors, width }: Style): string[] {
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
  const line = ([
    name = '',
    tokens = '',
    share = '',
    drawn = '',
    changes = '',
    source = '',
  ]: string[]): string =>
    `${pad(name, nameWidth)} ${pad(tokens, tokensWidth, 'left')} ${pad(share, 5, 'left')} ${drawn} ${pad(changes, changesWidth)} ${source}`
  const figures = (tokens: number): string[] => [formatNumber(tokens), formatPercent(tokens, total)]

  const largest = rows.reduce((most, { tokens }) => Math.max(most, tokens), 1)
  const tints = { never: colors.green, variant: colors.cyan, conversation: colors.yellow, turn: colors.red }
  const blank = ' '.repeat(BAR_WIDTH)
  const lines = [colors.dim(line(['', 'tokens', 'share', blank, changesWidth ? 'changes' : '', 'source']))]
  for (const group of groupBy(cells, ({ row }) => row.part)) {
    const sum = group.reduce((tokens, { row }) => tokens + row.tokens, 0)
    lines.push(colors.bold(line([group[0]!.row.part, ...figures(sum)]).trimEnd()))
    for (const { row, name, source, changes } of group) {
      const tint = row.changes ? tints[row.changes] : colors.cyan
      const drawn = tint(bar(row.tokens / largest, BAR_WIDTH, ' '))
      const where = colors.dim(clip(source, room - nameWidth, 'end'))
      lines.push(line([clip(name, nameWidth), ...figures(row.tokens), drawn, changes, where]))
      if (!row.marker) continue
      const { ttl, covers, belowMinimum } = row.marker
      const words = `cache marker${ttl ? ` (${visible(ttl)})` : ''} after ${plural(covers, 'token')}`
      lines.push(colors.magenta(`  ── ${words}${belowMinimum ? ', too few to be cached' : ''} ──`))
    }
  }
  return lines
}

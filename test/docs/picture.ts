// The README's picture: three real runs, with their terminal colours, as SVG.
import { write } from '../helpers.js'
import { read } from './markdown.js'
import { edited, installed, shell } from './shell.js'

const [COLUMNS, CELL, LINE, MARGIN] = [66, 7.3, 16, 16]
const COLOURS = { 31: '#ff7b72', 32: '#7ee787', 33: '#e3b341', 34: '#79c0ff', 35: '#d2a8ff', 36: '#56d4dd' }
const STYLES = { 1: 'font-weight="bold"', 2: 'fill-opacity=".6"', 4: 'text-decoration="underline"' }
const CLOSES = { 22: [1, 2], 24: [4], 39: Object.keys(COLOURS).map(Number) }

function transcript(dir, line) {
  const { stdout } = shell(dir, line, { NO_COLOR: undefined, FORCE_COLOR: '1', COLUMNS: String(COLUMNS) })
  return [`\x1b[32m$\x1b[39m \x1b[1m${line}\x1b[22m`, ...stdout.split('\n')]
}

function spans(line) {
  let open = []
  // oxlint-disable-next-line no-control-regex
  return line.replace(/\x1b\[(\d+)m|[^\x1b]+/g, (text, number) => {
    if (number) {
      open = CLOSES[number] ? open.filter(each => !CLOSES[number].includes(each)) : [...open, Number(number)]
      return ''
    }
    const colour = COLOURS[open.findLast(each => COLOURS[each])]
    const attributes = [colour && `fill="${colour}"`, ...new Set(open.map(each => STYLES[each]))].filter(
      Boolean,
    )
    const escaped = text.replace(/[&<>]/g, character => `&#${character.charCodeAt(0)};`)
    return attributes.length ? `<tspan ${attributes.join(' ')}>${escaped}</tspan>` : escaped
  })
}

export function picture() {
  const dir = edited()
  const diff = transcript(dir, 'dsh-prompt diff --scope global')
  write(dir, { 'prompts/skills.md': read('prompts/skills.md').replace('skill.name', 'skill.nmae') })
  const panes = [
    [...transcript(dir, 'dsh-prompt lint'), ...diff],
    transcript(installed({ 'fixtures/replay': '.' }), 'dsh-prompt replay calls.jsonl --prompts prompts'),
  ]
  const pane = COLUMNS * CELL + 2 * MARGIN
  const [width, height] = [
    Math.round(2 * pane),
    Math.max(...panes.map(({ length }) => length)) * LINE + MARGIN,
  ]
  const texts = panes.flatMap((lines, column) =>
    lines.flatMap((line, row) =>
      line
        ? `<text x="${Math.round(column * pane) + MARGIN}" y="${(row + 1) * LINE + 10}">${spans(line)}</text>`
        : [],
    ),
  )
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
<style>text { font: 12px Menlo, 'DejaVu Sans Mono', Consolas, monospace; white-space: pre }</style>
<rect width="100%" height="100%" rx="8" fill="#161b22"/>
<path d="M${width / 2} 0v${height}" stroke="#3d444d"/>
<g fill="#e6edf3">
${texts.join('\n')}
</g>
</svg>
`
}

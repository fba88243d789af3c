// What is said of the rendered prompt. Examples and placeholders stand in for run-time values, as in `diff`.
import type { InlayHint } from 'vscode-languageserver'
import { partOrder, type Rendered } from '../evaluate/rendered.js'
import { piecesOf } from '../evaluate/segment.js'
import { definitionsOf, isSection } from '../program/program.js'
import { GLOBAL } from '../program/scope.js'
import type { Section } from '../program/section.js'
import type { Tool } from '../program/tool.js'
import { cacheRules } from '../providers/rules.js'
import { Masks } from '../report/comparison/masking.js'
import { casesOf } from '../report/comparison/report.js'
import { breakPoint, describeSource } from '../report/comparison/wording.js'
import { visible } from '../report/terminal.js'
import { describeReuse } from '../report/verdict.js'
import { maskCredentials } from '../secrets/credentials.js'
import { hasErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { memo } from '../syntax/memo.js'
import { formatPercent, plural } from '../syntax/numbers.js'
import type { Span } from '../syntax/source.js'
import { loadCounter } from '../tokens/load.js'
import type { Target } from '../workspace/target.js'
import { toRange } from './places.js'
import type { Compare } from './project.js'

const renderings = memo<Target, Map<string, Promise<{ rendered: Rendered; isWhole: boolean }>>>(
  () => new Map(),
)

function render(target: Target, scope: string): Promise<{ rendered: Rendered; isWhole: boolean }> {
  const known = renderings(target)
  const problems: Diagnostic[] = []
  if (!known.has(scope)) {
    const rendering = target.evaluate(scope, { standIns: true }, problems)
    known.set(
      scope,
      rendering.then(rendered => ({ rendered, isWhole: !hasErrors(problems) })),
    )
  }
  return known.get(scope)!
}

/** Each load's first use of the counter lets it forget the texts of the load before last. */
const counterFor = memo(async (target: Target) => {
  const counter = await loadCounter(cacheRules(target.options).tokenizer)
  counter.sweep()
  return counter
})

function startOf(definition: Section | Tool): Span | undefined {
  if (definition.kind !== 'tool')
    return definition.origin && { source: definition.origin.body.source, offset: 0 }
  return definition.origin?.path
    ? definition.origin.at
    : definition.origin && { ...definition.origin.at, offset: 0 }
}

export function definitionsIn(target: Target, file: string): (Section | Tool)[] {
  return definitionsOf(target.folder!.program)
    .filter(each => isSection(each) || each.kind === 'tool')
    .filter(each => startOf(each)?.source.file === file)
}

/** The tokens and the lifetime of each section or tool of a file, in each scope that it names. */
export async function lenses(
  target: Target,
  file: string,
): Promise<{ at: Span; scope: string; title: string }[]> {
  const found = []
  for (const definition of definitionsIn(target, file)) {
    const { kind, name, scope } = definition
    const { rendered, isWhole } = await render(target, scope)
    const part = rendered.parts[kind === 'tool' ? 'tools' : kind === 'context' ? kind : 'system']
    const segment = part.find(each => (kind === 'tool' ? each.name === name : each.definition === definition))
    let title = isWhole ? 'not sent under these values' : 'not counted while there is an error'
    if (segment) {
      const tokens = (await counterFor(target)).countEach(piecesOf(part))[2 * part.indexOf(segment) + 1]!
      const isExact = cacheRules(rendered.options).tokenizerExact && isWhole && rendered.standIns.length === 0
      title = `${isExact ? '' : '~'}${plural(tokens, 'token')} · changes: ${segment.changes}`
    }
    found.push({ at: startOf(definition)!, scope, title: `${title} · ${scope}` })
  }
  return found
}

/** Where, in this file, the prompt first differs from the one in HEAD. */
export async function hints(target: Target, file: string, compare: Compare): Promise<InlayHint[]> {
  const scopes = new Map<string, Rendered>()
  for (const scope of target.scopes) {
    const { rendered, isWhole } = await render(target, scope)
    if (!isWhole) return []
    scopes.set(scope, rendered)
  }
  await counterFor(target)
  const report = await compare(target, scopes)
  const byOffset = new Map<number, InlayHint>()
  for (const each of casesOf(report.scopes)) {
    const { change, tokens, before, scope } = each
    if (!before || change?.side !== 'after' || change.at?.source.file !== file) continue
    const share = `${formatPercent(tokens.shared, tokens.before)} shared`
    const tooltip = maskCredentials(
      `${scope}: ${share} with HEAD; ${describeReuse(each, report.rules)}. ${describeSource(each, report, visible)}`,
    )
    // At the line's end, it does not push aside what is being typed.
    const { source, offset } = change.at
    const end = (source.text + '\n').indexOf('\n', offset)
    const first = byOffset.get(end)
    if (first) first.tooltip += `\n${tooltip}`
    else {
      const label = `cache breaks at ${breakPoint(each, report)}${scope === GLOBAL ? '' : ` in ${scope}`}`
      byOffset.set(end, {
        position: toRange({ source, offset: end }).start,
        label,
        tooltip,
        paddingLeft: true,
      })
    }
  }
  return [...byOffset.values()]
}

/** One scope's prompt with its credentials hidden, each part under a comment that names it. */
export async function previewText(target: Target, scope: string, isBroken: boolean): Promise<string> {
  const { rendered, isWhole } = await render(target, scope)
  const masks = new Masks([]).cover(rendered)
  const standIns = rendered.standIns.map(({ name }) => name)
  const notes = [
    `scope: ${scope}`,
    ...(isBroken || !isWhole ? ['the folder has errors, so text may be missing'] : []),
    ...(standIns.length > 0 ? [`examples or placeholders stand in for: ${standIns.join(', ')}`] : []),
  ]
  const parts = partOrder(cacheRules(rendered.options))
    .filter(part => rendered.parts[part].length > 0)
    .map(
      part => `<!-- ${part} -->\n${rendered.parts[part].map(each => each.lead + masks.text(each)).join('')}`,
    )
  return `${[`<!-- ${notes.join('; ')} -->`, ...parts].join('\n\n')}\n`
}

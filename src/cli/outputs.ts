import { resolve } from 'node:path'
import type { Rendered } from '../evaluate/rendered.js'
import { textOf, type PartName } from '../evaluate/segment.js'
import { checkRenderedSize } from '../evaluate/writer.js'
import type { OutputFile } from '../host/write-files.js'
import { keySpan } from '../program/body.js'
import type { ProviderOptions } from '../providers/options.js'
import { diagnosticsOf, fail, hasErrors, note, warning, type Diagnostic } from '../syntax/diagnostic.js'
import { quoteList } from '../syntax/suggest.js'
import type { Target } from '../workspace/target.js'
import type { BuildFormat, InputFlags, OutputFlags } from './flags.js'
import { setStatus } from './progress.js'

type Flags = InputFlags & OutputFlags
const PARTS: Partial<Record<BuildFormat, PartName[]>> = { text: ['system'], context: ['context'] }

export function writesFiles({ out, outDir }: OutputFlags): boolean {
  return out !== undefined || outDir !== undefined
}

export function checkOutputFlags({ allScopes, out, outDir }: OutputFlags): void {
  if (out === '-') fail('usage', '--out takes a file. Without it, the build goes to stdout.')
  if (out?.endsWith('/')) fail('usage', '--out takes a file. For a folder, use --out-dir.')
  if (allScopes && !outDir) fail('usage', '--all-scopes writes a file for each scope, so it needs --out-dir.')
}

function pathFor(scope: string, { format, out, outDir }: OutputFlags): string {
  return out ? resolve(out) : outDir ? resolve(outDir, `${scope}.${PARTS[format] ? 'txt' : 'json'}`) : ''
}

/** The provider that a request format selects. A budget counts that provider's tokens. */
async function providerFor(
  { format, provider, model }: Flags,
  { options }: Target,
): Promise<ProviderOptions> {
  if (format === 'text' || format === 'context' || format === 'json') return options
  const selected = (await import('../providers/formats.js')).formatOptions(format, options, { model })
  if (provider && provider !== selected.provider) {
    fail(
      'usage',
      `${provider} does not take the ${format} format. Leave out --provider, or choose another format.`,
    )
  }
  return selected
}

async function formatOutput(
  rendered: Rendered,
  format: BuildFormat,
  problems: Diagnostic[],
): Promise<string> {
  if (format === 'text') return `${textOf(rendered.parts.system)}\n`
  if (format === 'context')
    return rendered.parts.context.length > 0 ? `${textOf(rendered.parts.context)}\n` : ''
  const data =
    format === 'json'
      ? (await import('../captured/saved-build.js')).toSavedBuild(rendered)
      : (await import('../registry/to-request.js')).requestFragment(rendered, format, problems)
  try {
    return `${JSON.stringify(data, null, 2)}\n`
  } catch (thrown) {
    // Escapes and indentation can take it past the longest string that there can be.
    if (thrown instanceof RangeError) checkRenderedSize(Infinity)
    throw thrown
  }
}

/** Says what a reader of the output would not expect to be missing from it. */
function notices(
  { selection, scope, parts, request, tools }: Rendered,
  target: Target,
  flags: Flags,
): Diagnostic[] {
  if (flags.format === 'context') return []
  const dropped = selection?.draft.dropped ?? []
  const sections = new Map(
    dropped.length > 0 ? selection!.lineups.section.places.map(({ name, section }) => [name, section]) : [],
  )
  const found = dropped.map(name =>
    warning(
      'section-dropped',
      `"${name}" is left out of scope "${scope}" to meet the budget.`,
      keySpan(sections.get(name)!, 'priority'),
    ),
  )
  if (parts.system.length === 0 && !flags.allScopes) {
    const others = target.scopes.filter(name => name !== scope)
    const hint = others.length > 0 ? ` Choose another with --scope: ${quoteList(others)}.` : ''
    found.push(warning('empty-prompt', `The system prompt of scope "${scope}" is empty.${hint}`))
  }
  if (
    request &&
    flags.format !== 'text' &&
    (parts.messages.length > 0 || parts.tools.length > tools.length)
  ) {
    found.push(
      warning('request-trimmed', 'Only the system text and the function tools of this request are written.'),
    )
  }
  return found
}

/**
 * Builds the scopes that the flags ask for, from real values only. A text for stdout has an empty path.
 * Use the result only if `problems` has no error.
 */
export async function buildOutputs(
  target: Target,
  flags: Flags,
  problems: Diagnostic[],
): Promise<OutputFile[]> {
  const { format } = flags
  const provider = await providerFor(flags, target)
  const outputs: OutputFile[] = []
  let size = 0
  const scopes = flags.allScopes ? target.scopes : [flags.scope ?? target.scopes[0]!]
  for (const [index, scope] of scopes.entries()) {
    setStatus(`Building scope ${index + 1} of ${scopes.length}`)
    try {
      const rendered = await target.evaluate(scope, { parts: PARTS[format], options: provider }, problems)
      if (hasErrors(problems)) continue
      note(problems, notices(rendered, target, flags))
      const text = await formatOutput({ ...rendered, options: provider }, format, problems)
      checkRenderedSize((size += text.length - 1))
      outputs.push({ path: pathFor(scope, flags), text })
    } catch (thrown) {
      note(problems, diagnosticsOf(thrown))
    }
  }
  return outputs
}

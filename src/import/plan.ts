import { resolve } from 'node:path'
import { SETTINGS_FILE } from '../host/listing.js'
import { displayPath } from '../host/reader.js'
import { TOOL_ORDER_REST } from '../program/tool.js'
import { byCodeUnit, fail, warning, type Diagnostic } from '../syntax/diagnostic.js'
import { nearest } from '../syntax/suggest.js'
import { namesIn, toTemplate } from './braces.js'
import { fileNames } from './names.js'
import { readOriginal, type Original } from './original.js'
import { refuseSecrets } from './secrets.js'
import { split } from './split.js'
import { verify } from './verify.js'

export interface ImportPlan {
  /** Texts by file name, the sections first and in their order. */
  files: Map<string, string>
  sections: number
  tools: number
  /** The names that became variables, and those that stay literal. */
  kept: string[]
  literal: string[]
  /** Each way in which the rebuilt prompt differs from the file, as a sentence. */
  notes: string[]
  /** The headings at which a cut would have changed the text. */
  stuck?: { count: number; firstLine?: number }
}

const ORDER_GAP = 10
const TOOLS_FILE = 'core.tools.json'

function toJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`
}

function settingsFor({ options, tools }: Original, kept: readonly string[]): object {
  const names = tools.map(tool => tool.name)
  const isSorted = names.every((name, index) => index === 0 || byCodeUnit(names[index - 1]!, name) <= 0)
  return {
    ...options,
    variables: kept.length > 0 ? Object.fromEntries(kept.map(name => [name, {}])) : undefined,
    toolOrder: isSorted ? undefined : [...names, TOOL_ORDER_REST],
  }
}

/** The folder that rebuilds the prompt in the file at `path`, checked by loading it as `out`. Writes nothing. */
export async function planImport(
  path: string,
  { out, keep, keepSecrets }: { out: string; keep: ReadonlySet<string>; keepSecrets?: boolean },
  problems: Diagnostic[],
): Promise<ImportPlan> {
  const original = await readOriginal(path, problems)
  const { text, tools, notes, firstLine } = original
  if (text === '' && tools.length === 0) {
    fail(
      'empty-prompt',
      'This file holds no system prompt, so there is nothing to import.',
      displayPath(resolve(path)),
    )
  }

  if (!keepSecrets) refuseSecrets(original)
  const names = namesIn(text)
  const kept = [...keep].filter(name => names.has(name))
  for (const name of keep) {
    if (names.has(name)) continue
    const likely = nearest(name, names)
    const hint = likely ? `Did you mean "${likely}"?` : 'Only that exact spelling is a reference.'
    problems.push(
      warning('unused-value', `--keep-vars names "${name}", but the text has no {{${name}}}. ${hint}`),
    )
  }

  const { parts, stuck } = split(text, original.seams)
  const files = new Map<string, string>()
  fileNames(parts).forEach((name, index) => {
    const { body, interpolate } = toTemplate(parts[index]!.text, keep)
    const keys = `order: ${(index + 1) * ORDER_GAP}\n${interpolate ? '' : 'interpolate: false\n'}`
    files.set(name, `---\n${keys}---\n${body}\n`)
  })
  if (tools.length > 0) files.set(TOOLS_FILE, toJson(tools))
  const settings = toJson(settingsFor(original, kept))
  if (settings !== toJson({})) files.set(SETTINGS_FILE, settings)
  verify(original, files, kept, out)

  return {
    files,
    sections: parts.length,
    tools: tools.length,
    kept,
    literal: [...names.difference(keep)],
    notes,
    stuck: stuck[0] && {
      count: stuck.length,
      firstLine: firstLine && firstLine + text.slice(0, stuck[0].offset).split('\n').length - 1,
    },
  }
}

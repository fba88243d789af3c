// Apart from load.ts, so that the public types reach none of the loader's own.
import { fileURLToPath } from 'node:url'
import { SECTION_EXTENSION } from '../host/listing.js'
import { disk } from '../host/reader.js'
import { BUDGET_KEYS, checkKeys, PROVIDER_KEYS, type Keys } from '../program/known-keys.js'
import type { Budget } from '../program/options.js'
import { withOverrides } from '../program/overrides.js'
import type { ProviderOptions } from '../providers/options.js'
import { Store } from '../registry/store.js'
import { SystemPrompt } from '../registry/system-prompt.js'
import { attempt, fail, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { toSource } from '../syntax/text.js'
import { openRoot } from './files.js'
import { loadFolder } from './load.js'
import { holdsJson } from './target.js'

/** What `loadPrompts` takes. Each setting here wins over the folder's, in every scope. */
export interface LoadOptions extends ProviderOptions, Budget {
  /** Hears of what was passed over or could not be kept exactly. */
  onWarning?: (warning: Diagnostic) => void
}

const LOAD_KEYS: Keys<LoadOptions> = { ...PROVIDER_KEYS, ...BUDGET_KEYS, onWarning: true }

/** A lone file counts as a section, so a saved build or a request would go to the model as JSON text. */
async function refuseJson(path: string): Promise<void> {
  const { lone, root } = openRoot(path, disk)
  if (!lone || SECTION_EXTENSION.test(path)) return
  const file = root.show(lone.path)
  if (!(await holdsJson(toSource(disk.read(lone.real), file, true)))) return
  fail(
    'unknown-json',
    'loadPrompts takes a prompt folder or a section file, not JSON. Of a saved build, send "system" and "tools" as they are.',
    file,
  )
}

/** Loads a prompt folder, folders laid over each other, or one section file, into a new registry. Rejects with a `PromptError`. */
export async function loadPrompts(
  path: string | URL | readonly (string | URL)[] = 'prompts',
  options: LoadOptions = {},
): Promise<SystemPrompt> {
  checkKeys('loadPrompts', options, LOAD_KEYS, 'A scope and variables go to assemble().')
  const { onWarning, ...overrides } = options
  const location = [path].flat().map(each => (each instanceof URL ? fileURLToPath(each) : each))
  if (location.length === 0) fail('usage', 'loadPrompts needs at least one folder.')
  for (const each of location) await refuseJson(each)
  const problems: Diagnostic[] = []
  const folder = attempt(problems, () => loadFolder(location, disk, problems))
  throwIfErrors(problems)
  for (const problem of problems) onWarning?.(problem)
  return new SystemPrompt(new Store(withOverrides(folder!.program, overrides)))
}

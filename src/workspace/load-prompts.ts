// Apart from load.ts, so that the public types reach none of the loader's own.
import { fileURLToPath } from 'node:url'
import { attempt, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import { BUDGET_KEYS, checkKeys, PROVIDER_KEYS, type Keys } from '../program/known-keys.js'
import type { Budget } from '../program/options.js'
import type { ProviderOptions } from '../providers/options.js'
import type { SystemPrompt } from '../registry/system-prompt.js'
import { loadFolder } from './load.js'
import { disk } from '../host/reader.js'

/** What `loadPrompts` takes. Each setting here wins over the folder's, in every scope. */
export interface LoadOptions extends ProviderOptions, Budget {
  /** Hears of what was passed over or could not be kept exactly. */
  onWarning?: (warning: Diagnostic) => void
}

const LOAD_KEYS: Keys<LoadOptions> = { ...PROVIDER_KEYS, ...BUDGET_KEYS, onWarning: true }

/** Loads a prompt folder, or one section file, into a new registry. Rejects with a `PromptError`. */
export async function loadPrompts(
  path: string | URL = 'prompts',
  options: LoadOptions = {},
): Promise<SystemPrompt> {
  checkKeys('loadPrompts', options, LOAD_KEYS, 'A scope and variables go to assemble().')
  const { onWarning, ...overrides } = options
  const problems: Diagnostic[] = []
  const folder = attempt(problems, () =>
    loadFolder(path instanceof URL ? fileURLToPath(path) : path, disk, overrides, problems),
  )
  throwIfErrors(problems)
  for (const problem of problems) onWarning?.(problem)
  return folder!.prompt
}

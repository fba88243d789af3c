// Apart from the loader, which is imported on first use and whose types are not public.
import { BUDGET_KEYS, checkKeys, PROVIDER_KEYS, type Keys } from '../program/known-keys.js'
import type { Budget } from '../program/options.js'
import type { ProviderOptions } from '../providers/options.js'
import { SystemPrompt } from '../registry/system-prompt.js'
import { fail, type Diagnostic } from '../syntax/diagnostic.js'

/** What `loadPrompts` takes. Each setting here wins over the folder's, in every scope. */
export interface LoadOptions extends ProviderOptions, Budget {
  /** Hears of what was passed over or could not be kept exactly. */
  onWarning?: (warning: Diagnostic) => void
  /** Reloads on each save, and keeps the process alive until `signal` aborts. */
  watch?: boolean
  signal?: AbortSignal
  /** Hears why a reload failed; the last good folder stays. Default: `console.error`. */
  onError?: (error: Error) => void
}

const LOAD_KEYS: Keys<LoadOptions> = {
  ...PROVIDER_KEYS,
  ...BUDGET_KEYS,
  onWarning: true,
  watch: true,
  signal: true,
  onError: true,
}

export async function loadPrompts(
  path: string | URL | readonly (string | URL)[] = 'prompts',
  options: LoadOptions = {},
): Promise<SystemPrompt> {
  checkKeys('loadPrompts', options, LOAD_KEYS, 'A scope and variables go to assemble().')
  const paths = [path].flat()
  if (paths.length === 0) fail('usage', 'loadPrompts needs at least one folder.')
  const { openStore } = await import('./open-store.js')
  return new SystemPrompt(await openStore(paths, options))
}

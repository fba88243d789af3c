import { BUDGET_KEYS, checkKeys, PROVIDER_KEYS, type Keys } from '../program/known-keys.js'
import { SystemPrompt } from '../registry/system-prompt.js'
import { fail } from '../syntax/diagnostic.js'
import type { LoadOptions } from './load-options.js'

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

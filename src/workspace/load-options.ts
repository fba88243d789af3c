// Apart from the loader, which is imported on first use and whose types are not public.
import type { Budget } from '../program/options.js'
import type { ProviderOptions } from '../providers/options.js'
import type { Diagnostic } from '../syntax/diagnostic.js'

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

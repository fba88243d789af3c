import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Context } from '@deepseek-ai/cordis'
import { scopeOf } from '@deepseek-ai/dsh-scope'
import type { Reader } from '../host/reader.js'
import { checkKeys } from '../program/known-keys.js'
import { GLOBAL, scopeName } from '../program/scope.js'
import { visible } from '../report/terminal.js'
import { fail, PromptError, type Diagnostic } from '../syntax/diagnostic.js'
import { Workspace } from '../workspace/workspace.js'
import { Mount } from './mount.js'
import { Snapshot } from './snapshot.js'

export interface Config {
  /** The prompt folder, from the working directory. Default `prompts`. */
  path?: string | URL
  /** Which of the folder's scopes to mount. Default `global`. */
  scope?: string
  /** Reload on each save. Default true. */
  watch?: boolean
}

export const name = 'dsh-prompt'
export const inject: string[] = ['systemPrompt']

const TYPES: Record<string, string> = { path: 'string', scope: 'string', watch: 'boolean' }

function checkConfig(config: Config): void {
  checkKeys('The plugin', config, TYPES)
  for (const [key, value] of Object.entries(config)) {
    if (value !== undefined && typeof value !== TYPES[key] && !(key === 'path' && value instanceof URL))
      fail('usage', `The option "${key}" must be a ${TYPES[key]}.`)
  }
}

/** The last good version of a folder in Harness. */
class LiveFolder {
  /** Every variable that Harness has been seen to have. */
  readonly #hostNames = new Set<string>()
  #mount: Mount | undefined
  #warnings = ''
  #closed = false

  constructor(
    readonly ctx: Context,
    readonly path: string,
    readonly scope: string,
  ) {
    ctx.effect(() => () => void (this.#closed = true))
  }

  /** Mounts what the files hold now, or throws and leaves the earlier version in place. */
  async load(reader: Reader): Promise<void> {
    const problems: Diagnostic[] = []
    const snapshot = new Snapshot(this.path, this.scope, reader, problems)
    snapshot.check(await this.#supplied(snapshot))
    if (this.#closed) return

    const next = new Mount(this.ctx, snapshot, names => names.forEach(each => this.#hostNames.add(each)))
    this.#mount?.remove()
    try {
      next.add()
    } catch (thrown) {
      next.remove()
      this.#mount?.add()
      throw thrown
    }
    this.#mount = next

    const warnings = new PromptError([...problems, ...snapshot.unapplied()]).message
    // Cordis hides the level `warn` by default.
    if (warnings !== '' && warnings !== this.#warnings) this.log('info', warnings)
    this.#warnings = warnings
  }

  log(level: 'info' | 'error', text: string): void {
    if (!this.#closed) this.ctx.logger[level]('%s', text.split('\n').map(visible).join('\n'))
  }

  /** At the start Harness may yet register any name. After that, a new name that it lacks is a typo. */
  async #supplied({ used, view }: Snapshot): Promise<Iterable<string>> {
    if (!this.#mount) return used
    const before = this.#mount.snapshot
    const earlier = [...before.used].filter(each => before.view.defaults[each] === undefined)
    const known = new Set([...earlier, ...this.#hostNames, ...view.variables.keys()])
    if ([...used].some(each => !known.has(each))) {
      // The mount hears the names. Whether Harness can assemble outside a turn is not this save's concern.
      await this.ctx.systemPrompt.assemble({ scope: scopeOf(this.ctx) }).catch(() => undefined)
    }
    return [...earlier, ...this.#hostNames]
  }
}

/** Mounts a prompt folder in the Harness scope of `ctx`, until the plugin is disposed. */
export async function apply(ctx: Context, config?: Config): Promise<(() => Promise<void>) | void> {
  checkConfig(config ?? {})
  const { path = 'prompts', scope = GLOBAL, watch = true } = config ?? {}
  const live = new LiveFolder(
    ctx,
    path instanceof URL ? fileURLToPath(path) : resolve(path),
    scopeName(scope),
  )
  const workspace = new Workspace(reader => live.load(reader))
  const first = await workspace.reload()
  if (!first.ok) throw first.error
  if (!watch) return

  await workspace.watch(update => {
    if (!update.ok)
      live.log('error', `The last good prompt stays in use.\n${(update.error as Error).message}`)
  })
  return () => workspace.close()
}

export default { name, inject, apply }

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
import type { Seen } from './settle.js'
import { ScopeSnapshot } from './snapshot.js'
import { knownTools } from './tools.js'

export interface Config {
  /** The prompt folder, from the working directory, or several to lay over each other. Default `prompts`. */
  path?: string | URL | readonly (string | URL)[]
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
    const values = key === 'path' && value?.length > 0 ? [value].flat() : [value]
    const fits = (each: unknown): boolean =>
      typeof each === TYPES[key] || (key === 'path' && each instanceof URL)
    if (value !== undefined && !values.every(fits))
      fail('usage', `The option "${key}" must be a ${TYPES[key]}.`)
  }
}

/** The last good version of a folder in Harness. */
class LiveFolder {
  readonly #seen: Seen = { variables: new Set(), tools: new Set() }
  #mount: Mount | undefined
  #warnings = ''
  #closed = false

  constructor(
    readonly ctx: Context,
    readonly paths: readonly string[],
    readonly scope: string,
  ) {
    ctx.effect(() => () => void (this.#closed = true))
  }

  /** Mounts what the files hold now, or throws and leaves the earlier version in place. */
  async load(reader: Reader): Promise<void> {
    const problems: Diagnostic[] = []
    const snapshot = new ScopeSnapshot(this.paths, this.scope, reader, problems)
    await this.#check(snapshot)
    if (this.#closed) return

    const next = new Mount(this.ctx, snapshot, this.#seen)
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
  async #check(snapshot: ScopeSnapshot): Promise<void> {
    const { ctx } = this
    const { used, printed, view } = snapshot
    const before = this.#mount?.snapshot
    if (!before) return snapshot.check(used, printed)
    const awaited = [...before.used].filter(each => before.defaultOf(each) === undefined)
    const variables = (): string[] => [...awaited, ...this.#seen.variables]
    const tools = (): string[] => [...before.printed, ...this.#seen.tools, ...knownTools(ctx, scopeOf(ctx))]
    const known = new Set([...variables(), ...view.variables.keys()])
    // The mount hears the names. Whether Harness can assemble outside a turn is not this save's concern.
    if (!used.isSubsetOf(known) || printed.some(each => !tools().includes(each)))
      await ctx.systemPrompt.assemble({ scope: scopeOf(ctx) }).catch(() => undefined)
    snapshot.check(variables(), tools())
  }
}

/** Mounts a prompt folder in the Harness scope of `ctx`, until the plugin is disposed. */
export async function apply(ctx: Context, config?: Config): Promise<(() => Promise<void>) | void> {
  checkConfig(config ?? {})
  const { path = 'prompts', scope = GLOBAL, watch = true } = config ?? {}
  const paths = [path].flat().map(each => (each instanceof URL ? fileURLToPath(each) : resolve(each)))
  const live = new LiveFolder(ctx, paths, scopeName(scope))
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

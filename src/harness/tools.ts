import type { Context } from '@deepseek-ai/cordis'
import { scopeChainOf, scopeOf, type ScopeKey } from '@deepseek-ai/dsh-scope'
import type { AssembleContext } from '@deepseek-ai/dsh-system-prompt'
import { filterOf } from '../evaluate/tool-set.js'
import type { View } from '../evaluate/view.js'
import { locatorOf } from '../program/program.js'
import { checkToolMentions } from '../program/tool-mentions.js'
import type { Disposer } from '../registry/types.js'
import { fail, throwIfErrors } from '../syntax/diagnostic.js'
import type { HostTool } from './snapshot.js'

/** The part of Harness's tools service that 0.1.5 and 0.2 share. Only 0.2 reads `toolSet`. */
interface ToolService {
  schemas(scope?: ScopeKey, toolSet?: unknown): HostTool[]
  restrict(filter: { deny: string[] }): Disposer
  guard(denial: (call: { name: string }) => string | undefined): Disposer
}

/** Carries calls to the other tools in Harness's PTC mode, and cannot be masked. */
const TRANSPORT = 'run_code'

function serviceOf(ctx: Context): ToolService | undefined {
  return ctx.get('tools') as ToolService | undefined
}

/** The tools that an assembly's agent can call. `sent` is what a listener is shown, which is nothing from 0.2 on. */
export function visibleTools(
  ctx: Context,
  { scope, toolSet }: AssembleContext & { toolSet?: unknown },
  sent: HostTool[] | undefined,
): HostTool[] {
  if (sent && !sent.some(({ name }) => name === TRANSPORT)) return sent
  return serviceOf(ctx)?.schemas(scope, toolSet) ?? sent ?? []
}

/** The names of the tools of a scope and of those around it, masked ones included. */
export function knownTools(ctx: Context, scope: ScopeKey | undefined): string[] {
  const tools = [undefined, ...scopeChainOf(scope)].flatMap(each => serviceOf(ctx)?.schemas(each) ?? [])
  return tools.map(({ name }) => name)
}

/** Harness refuses a mask for a scope's own tool, and anything from a plugin that is being unloaded. */
function unlessRefused<T>(register: () => T): T | undefined {
  try {
    return register()
  } catch {
    return undefined
  }
}

/** Holds the agent of `ctx` to the view's `onlyTools` and `hideTools`, or throws. `keep` gets each disposer. */
export function restrictTools(ctx: Context, view: View, keep: (dispose: Disposer) => void): void {
  const { program, chain } = view
  const setter = chain.findLast(({ options }) => options.onlyTools || options.hideTools?.length)
  if (!setter) return
  const key = setter.options.onlyTools ? 'onlyTools' : 'hideTools'
  const refuse = (reason: string): never =>
    fail(
      'not-mounted',
      `${key} cannot be enforced: ${reason}`,
      locatorOf(program)('scopes', setter.name, key),
    )
  const scope = scopeOf(ctx)
  if (!scope) refuse("Harness restricts tools only for an agent. Mount this scope on the agent's context.")
  if (!serviceOf(ctx)) refuse('Harness has no tools service here. Load it before this plugin.')
  throwIfErrors(
    checkToolMentions(program, chain, new Set([...program.knownTools, ...knownTools(ctx, scope)])),
  )

  const whyHidden = filterOf(view)
  const denial = ({ name }: { name: string }): string | undefined => {
    const reason = name !== TRANSPORT && whyHidden(name)
    return reason ? `The tool "${name}" is ${reason}.` : undefined
  }
  const exposed = (): HostTool[] => serviceOf(ctx)?.schemas(scope).filter(denial) ?? []
  let unguard: Disposer | undefined
  let isBusy = false
  /** Harness masks only tools that exist, and that the scope inherits. The guard stops calls to any other. */
  const mask = (): void => {
    const service = serviceOf(ctx)
    if (!service || isBusy) return
    isBusy = true
    // The service may have been restarted since the last time.
    unguard?.()
    unguard = unlessRefused(() => service.guard(denial))
    for (const { name } of exposed()) unlessRefused(() => keep(service.restrict({ deny: [name] })))
    isBusy = false
  }
  // Disposed of first, so that it does not put the masks back.
  keep(ctx.on('tools/change' as 'system-prompt/change', mask))
  keep(() => unguard?.())
  mask()
  if (!unguard) refuse("Harness's tools service took no guard.")
  for (const { name } of exposed())
    refuse(
      `"${name}" is registered in this very scope, where Harness cannot mask it. Allow it, or remove it.`,
    )
}

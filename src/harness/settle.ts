import type { Context } from '@deepseek-ai/cordis'
import { scopeOf } from '@deepseek-ai/dsh-scope'
import type { AssembleContext, AssembledSection, PromptAssembly } from '@deepseek-ai/dsh-system-prompt'
import { ownField } from '../evaluate/conform.js'
import { fill } from '../evaluate/fill.js'
import type { Filling } from '../evaluate/filling.js'
import { keySpan } from '../program/body.js'
import { KINDS, type Kind, type Section } from '../program/section.js'
import type { Values } from '../program/variable.js'
import { error, fail, throwIfErrors, type Diagnostic } from '../syntax/diagnostic.js'
import type { Slot } from './slots.js'
import type { ScopeSnapshot } from './snapshot.js'
import { knownTools, visibleTools } from './tools.js'

/** The names that Harness has been seen to have. */
export type Seen = Record<'variables' | 'tools', Set<string>>

/** One mounted folder's part in an assembly. */
export interface Share {
  readonly ctx: Context
  readonly snapshot: ScopeSnapshot
  /** How many of Harness's scopes enclose it. */
  readonly depth: number
  readonly slots: Readonly<Record<Kind, readonly Slot[]>>
  readonly seen: Seen
}

/** A section that is on, and the slot that it fills. */
interface Choice {
  slot: Slot
  section: Section
  filling: Filling
}

/** Each item's text by its name, as it was registered. */
type Texts = Record<Kind, Map<string, string>>

/** The folders of each assembly that is under way. */
const rounds = new WeakMap<PromptAssembly, Share[]>()
/** Assemblies of our own, which only ask what is registered. */
const probes = new WeakSet<AssembleContext>()

export function refuseName({ sections }: ScopeSnapshot, kind: Kind, name: string): never {
  const entry = sections.findLast(each => each.kind === kind && each.name === name)!
  const cure = "Rename this one, or mount the folder in an agent's scope, where it shadows the global one."
  return fail(
    'duplicate-name',
    `Harness already has a ${kind} named "${name}" here. ${cure}`,
    keySpan(entry, 'name'),
  )
}

function textsOf({ sections, contexts }: PromptAssembly): Texts {
  const byName = (items: AssembledSection[]): Map<string, string> =>
    new Map(items.map(each => [each.name, each.text]))
  return { section: byName(sections), context: byName(contexts) }
}

/** The names of a folder's that a nearer scope of Harness has taken. */
async function takenFrom(
  { ctx, slots }: Share,
  kind: Kind,
  texts: Texts,
  context: AssembleContext,
): Promise<Set<string>> {
  const taken = slots[kind].filter(({ hostName, text }) => !texts[kind].get(hostName)?.includes(text))
  const held = new Set(slots[kind].map(({ hostName }) => hostName))
  const rivals = slots[kind].filter(({ name }) => !held.has(name) && texts[kind].has(name))
  if (rivals.length > 0 && context.scope !== scopeOf(ctx)) {
    // Harness does not say whose a section is. One that our own scope sees too is from farther out.
    const probe = { ...context, scope: scopeOf(ctx), session: undefined }
    probes.add(probe)
    const farther = textsOf(await ctx.systemPrompt.assemble(probe))[kind]
    taken.push(...rivals.filter(({ name }) => farther.get(name) !== texts[kind].get(name)))
  }
  return new Set(taken.map(({ name }) => name))
}

/** The values that win over a folder's own: Harness's, then a nearer folder's. Any other folder's fills a gap. */
function valuesFor({ snapshot, depth }: Share, shares: readonly Share[], host: Values): Values {
  const values: Values = {}
  for (const name of snapshot.used) {
    const isBare = snapshot.defaultOf(name) === undefined
    const giver = shares.find(
      each => (isBare || each.depth > depth) && each.snapshot.defaultOf(name) !== undefined,
    )
    if (giver || Object.hasOwn(host, name))
      values[name] = snapshot.parse(name, ownField(host, name) ?? giver?.snapshot.defaultOf(name))
  }
  return values
}

/** What each name comes to, from the folders of an assembly, nearest first. */
async function choose(
  shares: readonly Share[],
  assembly: PromptAssembly,
  texts: Texts,
  context: AssembleContext,
  problems: Diagnostic[],
): Promise<Record<Kind, Map<string, Choice>>> {
  const chosen = { section: new Map<string, Choice>(), context: new Map<string, Choice>() }
  const tools = visibleTools(shares[0]!.ctx, context, assembly.tools as typeof assembly.tools | undefined)
  for (const share of shares) {
    const { ctx, snapshot, slots, seen } = share
    for (const name of Object.keys(assembly.variables)) seen.variables.add(name)
    for (const { name } of tools) seen.tools.add(name)
    if (snapshot.printed.some(name => !seen.tools.has(name)))
      for (const name of knownTools(ctx, context.scope)) seen.tools.add(name)
    const host = { values: valuesFor(share, shares, assembly.variables), tools, knownNames: [...seen.tools] }
    const { lineups, filling } = snapshot.resolve(host, problems)
    for (const kind of KINDS) {
      const taken = await takenFrom(share, kind, texts, context)
      const places = new Map(lineups[kind].places.map(place => [place.name, place]))
      for (const slot of slots[kind]) {
        const place = places.get(slot.name)
        const rival = chosen[kind].get(slot.name)
        if (place?.order !== slot.order || taken.has(slot.name)) continue
        if (rival?.slot.variable === slot.variable) refuseName(snapshot, kind, slot.name)
        // Harness restores a complete section whatever we do.
        if (!rival || slot.complete) chosen[kind].set(slot.name, { slot, section: place.section, filling })
      }
    }
  }
  return chosen
}

/**
 * A mount's turn in Harness's waterfall. Rendering comes after the other listeners, which may still change
 * variables and tools. The first mount renders for all, so that shadowing holds between them.
 */
export async function settle(
  share: Share,
  first: PromptAssembly,
  context: AssembleContext,
  next: () => Promise<PromptAssembly>,
): Promise<PromptAssembly> {
  if (probes.has(context)) return first
  if (rounds.get(first)?.push(share)) return next()
  const shares = [share]
  rounds.set(first, shares)
  const texts = textsOf(first)
  const assembly = await next()
  shares.sort((a, b) => b.depth - a.depth)

  const problems: Diagnostic[] = []
  const chosen = await choose(shares, assembly, texts, context, problems)
  const [whole, other] = [...chosen.section.values()].filter(({ section }) => section.complete)
  if (other && other.filling !== whole!.filling) {
    const message = `"${whole!.slot.name}" in another mounted folder is complete too. Keep one, or give them one name.`
    problems.push(error('multiple-complete', message, keySpan(other.section, 'complete')))
  }
  if (whole) chosen.section = new Map([[whole.slot.name, whole]])

  const variables: Values = { ...assembly.variables }
  const isOut = { section: new Set<string>(), context: new Set<string>() }
  for (const { snapshot } of shares)
    for (const name of snapshot.used)
      if (typeof snapshot.defaultOf(name) === 'string') variables[name] ??= snapshot.defaultOf(name)
  for (const kind of KINDS) {
    for (const { name, hostName, variable } of shares.flatMap(({ slots }) => slots[kind])) {
      variables[variable] = ''
      if (chosen[kind].has(name)) isOut[kind].add(name).add(hostName)
    }
    for (const { slot, section, filling } of chosen[kind].values()) {
      variables[slot.variable] = fill(section, filling)
      isOut[kind].delete(slot.hostName)
    }
  }
  throwIfErrors(problems)

  // From 0.2.3 on, a section that is left out stays in force, and only empty text withdraws it.
  const sections = assembly.sections.map(item =>
    (whole ? item.name !== whole.slot.hostName : isOut.section.has(item.name)) && !('retire' in item)
      ? { ...item, text: '' }
      : item,
  )
  // From 0.2 on, a context that stays gets its registered text again.
  const contexts = assembly.contexts.filter(({ name }) => !isOut.context.has(name))
  return { ...assembly, sections, contexts, variables }
}
